"""The classes that nbgrader_config.py names, so that nbgrader and Formgrader use this grader."""

from mlcourse.hooks.autograde import AutogradeExporter
from mlcourse.hooks.export import CsvExport
from mlcourse.hooks.feedback import FeedbackExporter
from mlcourse.hooks.formgrader import EscapeNames
from mlcourse.hooks.generate import ReleaseExporter
from mlcourse.hooks.release_feedback import ReleaseFeedback
from mlcourse.records.late import LatePolicy

__all__ = [
    "AutogradeExporter",
    "CsvExport",
    "EscapeNames",
    "FeedbackExporter",
    "LatePolicy",
    "ReleaseExporter",
    "ReleaseFeedback",
]
