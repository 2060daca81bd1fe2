"""Which declared exercises belong to an assignment."""

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.naming import declares, is_declared_text, module_of, numbered_module_name
from mlcourse.course.notebooks import read_notebook, role
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.data_files import data_files
from mlcourse.exercises.loading import load_declared


def declared_exercises(course: Course, name: str) -> list[BaseExercise]:
    """Its own exercises. `01-quiz` and `02-quiz` lead to one module, which may serve only one."""
    module, files = module_of(course.root, name), data_files(course.path("source", name))
    sharing = [other for other in course.assignments() if module_of(course.root, other) == module]
    if len(sharing) < 2 or not declares(course.root, name):
        return load_declared(course.root, name, files)
    paths = course.path("source", name).glob("*.ipynb")
    cells = [cell for path in paths for cell in read_notebook(path)["cells"]]
    if any(is_declared_text(cell["source"], name) for cell in cells):
        return load_declared(course.root, name, files)
    has_questions = any(role(cell) not in ("", "locked") for cell in cells)
    if has_questions and not any(is_declared_text(cell["source"]) for cell in cells):
        return []
    raise CourseError(
        f"{' and '.join(sharing)} would share grader_tests/{module}.py; "
        f"declare the exercises of {name} in grader_tests/{numbered_module_name(name)}.py"
    )
