"""The released notebooks with answers of the course's own, as a submission."""

import json

from mlcourse.course.notebooks import Notebook, grade_id
from mlcourse.judging.assignment import AnswerTexts, Assignment
from mlcourse.judging.repair.decode import decode_notebook
from mlcourse.judging.repair.locate import Submission


def filled_in(template: Notebook, answers: dict[str, str]) -> Notebook:
    cells = [{**c, "source": answers.get(grade_id(c), c["source"])} for c in template["cells"]]
    return {**template, "cells": cells}


def submission_of(assignment: Assignment, answers: AnswerTexts, libraries: str = "") -> Submission:
    """These answers handed in, for the set of `libraries` with that name or the grader's own."""
    return Submission(
        {
            name: decode_notebook(
                json.dumps(filled_in(template, answers.get(name, {}))).encode(), assignment.limits
            )
            for name, template in assignment.templates.items()
        },
        libraries=libraries or assignment.libraries[0].name,
    )
