"""How assignments, modules and cells name one another."""

import re
from pathlib import Path

PACKAGES = ("solutions", "grader_tests")
TEST_PREFIX = "test_"
GIVEN_PREFIX = "given_"
# The last cell, and the function that it calls.
SUMMARY = "check_summary"
# Stands in the hidden region of each declared exercise's test cell, and of no other.
DECLARED_TEST = "grade_in_kernel("
# A line of the toolkit cell: an exercise's drawn checks or, with no name, the checking code.
PACKED_LINE = re.compile(r'^_PACKED\["(\w*)"\] = "([\w+/=]+)"$', re.MULTILINE)
# A cell that students may change, and that grading treats as a figure until they do.
EXPERIMENT_PREFIX = "show_"
SLIDERS = re.compile(r"^ *@sliders\(", re.MULTILINE)
# Where `mlcourse solutions` writes, and the class server looks.
WORKED_SOLUTIONS = "worked-solutions"
# Opens each worked notebook. Grading knows one by these words, so they must not change.
WORKED_NOTICE = (
    "**Worked solutions.** Each answer is one good way, and seldom the only one. "
    "This copy is for study, and cannot be handed in."
)
QUESTION_PREFIX = "question_"
# Opens the question of each declared written answer. Like the above, the assignment's name follows.
DECLARED_QUESTION = "<!-- Generated from the solutions of "


def module_name(assignment: str) -> str:
    """`06-logistic-regression` is declared in the module `logistic_regression`."""
    return re.sub(r"\W", "_", re.sub(r"^[\d\W_]+", "", assignment)).lower()


def numbered_module_name(assignment: str) -> str:
    """`02-quiz` is `quiz_02`, for a course that has a `01-quiz` too."""
    prefix = re.split(r"[^\d\W_]", assignment)[0]
    return "_".join([module_name(assignment), *re.findall(r"\d+", prefix)])


def module_names(assignment: str) -> list[str]:
    """Where its exercises are looked for, in order. `class_` is for a name that Python keeps."""
    numbered = numbered_module_name(assignment)
    return [f"{numbered}_", assignment, numbered, module_name(assignment)]


def module_of(root: Path, assignment: str) -> str:
    """The name under which this course declares the assignment's exercises."""
    names = module_names(assignment)
    declared = (name for name in names if "." not in name and declaration_files(root, name))
    return next(declared, module_name(assignment))


def declaration_files(root: Path, module: str) -> list[Path]:
    """A folder's modules, less the helpers that begin with `_`, or else the one module."""
    folder = root / "grader_tests" / module
    single = folder.with_name(f"{module}.py")
    several = sorted(folder.glob("[!_.]*.py")) if module else []
    return [*several, single] if single.is_file() else several


def declares(root: Path, assignment: str) -> bool:
    return bool(declaration_files(root, module_of(root, assignment)))


def is_declared_text(source: str, assignment: str = "") -> bool:
    """Whether a declaration generated this test or question, for that assignment if it is named."""
    name = f'"{assignment}"' if assignment else ""
    return DECLARED_TEST + name in source or source.startswith(DECLARED_QUESTION + name)


def question_subject(grade_id: str, source: str) -> str:
    """The written answer that this cell is the generated question of, if it is one."""
    return grade_id.removeprefix(QUESTION_PREFIX) if source.startswith(DECLARED_QUESTION) else ""


def is_setup(grade_id: str) -> bool:
    """Whether a locked cell runs before the student's code, instead of being an illustration."""
    return grade_id in ("setup", "toolkit") or grade_id.startswith(GIVEN_PREFIX)
