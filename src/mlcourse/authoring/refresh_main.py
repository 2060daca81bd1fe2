"""Refresh one assignment in a process of its own, for nbgrader's Generate.

Its arguments are the assignment, a folder with copies of its notebooks, which it rewrites, and
the course's settings as JSON. The last line on standard error says why it failed.
"""

import json
import sys
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from mlcourse.authoring.release import refresh_source
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course

if __name__ == "__main__":
    name, drafts, settings = sys.argv[1:]
    try:
        config = Config(json.loads(settings))
        refresh_source(Course(config, CourseDirectory(config=config)), name, Path(drafts))
    except CourseError as error:
        sys.exit(" ".join(str(error).split()))
