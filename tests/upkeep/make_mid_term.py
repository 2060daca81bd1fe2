"""How mid-term.tar.xz was made: an edited course, released and graded by the release 7278b6d.

    PYTHONPATH=CHECKOUT_OF_7278b6d/src python tests/upkeep/make_mid_term.py NEW_FOLDER

The students are synthetic. The archive stands for what that release left, so do not remake it.
"""

import random
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from nbgrader.api import Gradebook

from mlcourse.authoring.synthetic import hand_in, synthetic_answers
from mlcourse.course.naming import module_name
from mlcourse.course.notebooks import notebook_text, read_notebook
from mlcourse.exercises.loading import load_exercises

SQUARES, DESCENT, LOGISTIC = "02-least-squares", "03-gradient-descent", "06-logistic-regression"
OWN = "12-spread"
SKILLS = {"synthetic-a": 1, "synthetic-b": 0.7, "synthetic-c": 0.4}
OWN_SOLUTION = '''import numpy as np


def spread(x):
    """The largest entry less the smallest."""
    return np.max(x) - np.min(x)
'''
OWN_TESTS = '''from mlcourse.exercises import Exercise
from solutions import spread as solutions
from solutions.given import regression_data

spread = Exercise(solutions.spread)
spread.example("two numbers", "spread(np.array([1.0, 4.0]))")


@spread.case(points=10)
def targets(rng):
    """Some of the rig's targets."""
    yield rng.choice(regression_data()[1], 9)
'''
EXTRA_CASE = '''

@sigmoid.case(points=1)
def our_own_logits(rng: Rng) -> Calls:
    """The logits of our own problem sheet."""
    yield rng.uniform(-3, 3, 5)
'''
root = Path(sys.argv[1]).absolute()


def run(*arguments):
    subprocess.run([sys.executable, "-m", "mlcourse", *arguments], cwd=root, check=True)


def edit(name, old, new):
    text = (root / name).read_text()
    assert old in text
    (root / name).write_text(text.replace(old, new, 1))


def markdown(name, text, **metadata):
    return {"id": name, "cell_type": "markdown", "metadata": metadata, "source": text}


def marks(name, **flags):
    off = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    return {"grade_id": name, "schema_version": 3, **off, **flags}


def edit_the_course():
    for name in {path.name for path in (root / "source").iterdir()} - {SQUARES, DESCENT, LOGISTIC}:
        for step in ("source", "release"):
            shutil.rmtree(root / step / name)
        for package in ("solutions", "grader_tests"):
            (root / package / f"{module_name(name)}.py").unlink()
    edit("nbgrader_config.py", 'timezone = "UTC"', 'timezone = "America/New_York"')
    edit("nbgrader_config.py", "percent_per_day = 0", "percent_per_day = 10")
    edit(".gitignore", "/demo/\n", "/demo/\n/my-notes/\n")
    edit(
        "solutions/least_squares.py",
        "np.column_stack([inputs, np.ones(len(inputs))])",
        "np.c_[inputs, np.ones(len(inputs))]",
    )
    edit(
        "grader_tests/logistic_regression.py", "\n\n@sigmoid.case", f"{EXTRA_CASE}\n\n@sigmoid.case"
    )

    book = read_notebook(path := root / "source" / SQUARES / "least_squares.ipynb")
    book["cells"].insert(1, markdown("hours", "Office hours are on Tuesdays."))
    essay = marks("essay", grade=True, solution=True, points=5)
    book["cells"].append(markdown("essay", "Squares are smooth.", nbgrader=essay))
    rig = next(cell for cell in book["cells"] if cell["source"].startswith("Our rig"))
    rig["source"] = rig["source"].replace("Our rig", "The rig in room 12")
    path.write_text(notebook_text(book))
    book = read_notebook(path := root / "source" / DESCENT / "gradient_descent.ipynb")
    book["cells"][0]["source"] += "\n\nRead chapter 3 first."
    path.write_text(notebook_text(book))

    (root / "solutions/spread.py").write_text(OWN_SOLUTION)
    (root / "grader_tests/spread.py").write_text(OWN_TESTS)
    setup = markdown("setup", "import numpy as np", nbgrader=marks("setup", locked=True))
    book["cells"] = [setup | {"cell_type": "code", "outputs": [], "execution_count": None}]
    (root / "source" / OWN).mkdir()
    (root / "source" / OWN / "spread.ipynb").write_text(notebook_text(book))


def teach():
    (root / "roster.csv").write_text("\n".join(["id", *SKILLS, "synthetic-absent\n"]))
    run("roster", "roster.csv")
    rng = random.Random(1)
    for name in (SQUARES, LOGISTIC, OWN):
        run("release", name, "--due", "2026-10-01 12:00 UTC")
        path = next((root / "release" / name).glob("*.ipynb"))
        for student, skill in SKILLS.items():
            answers = synthetic_answers(load_exercises(root, name), skill, rng)
            answers |= {"essay": "They punish big misses."} if name == SQUARES else {}
            folder = root / "submitted" / student / name
            hand_in(folder / path.name, read_notebook(path), answers)
            day = 1 if skill == 1 else 3
            (folder / "timestamp.txt").write_text(f"2026-10-0{day} 11:00:00 UTC")
    run("release", DESCENT, "--due", "2026-11-01 12:00 UTC")
    run("extend", SQUARES, "synthetic-b", "--days", "3")
    run("extend", DESCENT, "synthetic-c", "--days", "2")
    run("grade")
    with Gradebook(f"sqlite:///{root}/gradebook.db", "ml-foundations") as gradebook:
        given = [("essay", student, 4) for student in SKILLS]
        for cell, student, score in [*given, ("test_hat_matrix", "synthetic-c", 1.5)]:
            grade = gradebook.find_grade(cell, "least_squares", SQUARES, student)
            grade.manual_score, grade.needs_manual_grade = score, False
        comment = gradebook.find_comment("essay", "least_squares", SQUARES, "synthetic-b")
        comment.manual_comment = "Say why that is wanted."
        gradebook.db.commit()
    run("export", "--to", "exported.csv")


root.mkdir()
run("init", ".")
edit_the_course()
teach()
for made_again in (root / "upload", *(root / "autograded").glob("synthetic-*")):
    shutil.rmtree(made_again)
with tarfile.open(Path(__file__).with_name("mid-term.tar.xz"), "w:xz") as archive:
    archive.add(root, ".")
