"""Drive a course folder through the real commands."""

import csv
import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import filelock
import sqlalchemy as sql

from mlcourse.records.schema import every_table
from mlcourse.records.snapshot import replace_rows
from support.commands import PATIENCE, mlcourse_here
from support.notebooks import cell, find, load, notebook, save
from support.postgresql import connect, lock_every_table

REPOSITORY = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
UNNEEDED = Path(__file__).with_name("unneeded")
TINY, PLAIN = "01-tiny", "02-plain"

# Answers to TINY, whose exercises are worth 4 and 6.
MEAN_SQUARE = "def mean_square(x):\n    return (x**2).sum() / len(x)"
RUNNING_TOTAL = "def running_total(x):\n    return [x[: i + 1].sum() for i in range(len(x))]"
SUMMED = "def mean_square(x):\n    return (x**2).sum()"
RIGHT = {"mean_square": MEAN_SQUARE, "running_total": RUNNING_TOTAL}
# Answers to PLAIN: 2 and 3 points for the tests, and 5 by hand for `essay`.
PLAIN_RIGHT = {
    "double": "def double(n):\n    return n + n",
    "halve": "def halve(n):\n    return n / 2",
}


class CourseFolder:
    def __init__(self, root, scripts=SCRIPTS):
        self.root, self.scripts, self.postgresql_url = Path(root), scripts, None

    @property
    def db_url(self):
        file = sql.URL.create("sqlite", database=str(self.root / "gradebook.db"))
        return self.postgresql_url or file.render_as_string()

    def copy_to(self, folder, database=None):
        """`database` is the fixture of that name. If it is PostgreSQL, the gradebook goes there."""
        assert not self.postgresql_url, "the copy would use the same database"
        shutil.copytree(self.root, folder, symlinks=True)
        copy = type(self)(folder, self.scripts)
        if database:
            copy.use_postgresql(database.new_gradebook(self))
            copy.restore_gradebook(self)
        return copy

    def use_postgresql(self, url):
        self.postgresql_url = url
        self.configure(f"c.CourseDirectory.db_url = {url!r}")
        (self.root / "gradebook.db").unlink(missing_ok=True)

    def restore_gradebook(self, original):
        """Make it the same as that of a course on SQLite."""
        path = original.root / "gradebook.db"
        if self.postgresql_url:
            with connect(self.db_url) as connection:
                replace_rows(path, connection)
        else:
            shutil.copy(path, self.root / "restored").replace(self.root / path.name)

    def environment(self):
        """Python's is not activated, and the user's own Jupyter settings are not read."""
        paths = [path for path in os.environ["PATH"].split(os.pathsep) if path != str(SCRIPTS)]
        home = str(self.root.parent / "jupyter")
        return {
            "PATH": os.pathsep.join(paths),
            "PYTHONPATH": str(UNNEEDED),
            **dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), home),
        }

    def start(self, program, *arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(
            [self.scripts / program, *map(str, arguments)],
            env=os.environ | self.environment() | options.pop("env", {}),
            **{"cwd": self.root, "text": True, **streams, **options},
        )

    def run(self, program, *arguments, status=0, kernels=False, fresh=False, **options):
        """Return all that the command printed, having checked its exit status.

        mlcourse runs in this process unless it is to be `fresh`, has options for `Popen`, or
        belongs to another installation. nbgrader's own `kernels` now and then print a traceback
        as they shut down.
        """
        if program == "mlcourse" and self.scripts == SCRIPTS and not (fresh or options):
            code, output = mlcourse_here(list(map(str, arguments)), self.root, self.environment())
        else:
            with self.start(program, *arguments, **options) as process:
                try:
                    output, _ = process.communicate(timeout=PATIENCE)
                finally:
                    process.kill()
            code = process.returncode
        assert code == status, output
        assert kernels or "Traceback" not in output, output
        return output

    def mlcourse(self, *arguments, **options):
        return self.run("mlcourse", *arguments, **options)

    def nbgrader(self, *arguments, **options):
        return self.run("nbgrader", *arguments, **options)

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write("\n".join(lines) + "\n")

    def edit(self, relative, old, new):
        path = self.root / relative
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def edit_source(self, assignment, change):
        path = next((self.root / "source" / assignment).glob("*.ipynb"))
        change(book := load(path))
        save(path, book)

    def released(self, assignment=TINY):
        return next((self.root / "release" / assignment).glob("*.ipynb"))

    def answered(self, answers=RIGHT, assignment=TINY):
        """The released notebook with these answers, by grade id."""
        book = load(self.released(assignment))
        for name, source in answers.items():
            find(book, name)["source"] = source
        return book

    def submit(self, student, content=None, assignment=TINY, name=None, timestamp=None):
        """`content` is a notebook or bytes. Without it, right work is handed in."""
        folder = self.root / "submitted" / student / assignment
        if timestamp:
            save(folder / "timestamp.txt", timestamp.encode())
        content = self.answered() if content is None else content
        return save(folder / (name or self.released(assignment).name), content)

    def export(self, assignment=TINY):
        """The rows of `mlcourse export`, by student."""
        self.mlcourse("export", assignment, "--to", "grades.csv")
        return {row["student_id"]: row for row in read_csv(self.root / "grades.csv")}

    def scores(self, assignment=TINY):
        """By student: the final score, `missing`, or the reason why the export leaves it empty."""
        output = self.mlcourse("export", "--to", "grades.csv")
        lines = re.findall(rf"needs_review.*?: {assignment}, (.+?): (.*)", output)
        reasons = {student: reason for ids, reason in lines for student in ids.split(", ")}
        found = {}
        for row in read_csv(self.root / "grades.csv"):
            if row["assignment"] == assignment:
                student, status = row["student_id"], row["status"]
                assert (status == "needs_review") == (row["score"] == "") == (student in reasons)
                final = float(row["score"]) if status == "graded" else status
                found[student] = reasons.get(student, final)
        return found

    def feedback(self, student, assignment=TINY):
        return next((self.root / "feedback" / student / assignment).glob("*.html")).read_text()

    def query(self, statement):
        with connect(self.db_url) as connection:
            found = connection.execution_options(no_parameters=True).exec_driver_sql(statement)
            return list(map(tuple, found)) if found.returns_rows else []

    def rows(self):
        """Those of every table, in a form that is the same in both databases."""
        with connect(self.db_url) as connection:
            return {
                table.name: sorted(map(repr, connection.execute(table.select())))
                for table in every_table()
            }

    @contextmanager
    def locked_gradebook(self):
        """Against readers too."""
        with connect(self.db_url) as connection:
            if self.postgresql_url:
                lock_every_table(connection)
            else:
                connection.exec_driver_sql("BEGIN EXCLUSIVE")
                (self.root / "gradebook.db").touch()
            yield

    def locked(self):
        """As while a command is at work, when the server takes attempts and grades none."""
        return filelock.FileLock(self.root / ".mlcourse" / "lock")

    def marks(self, assignment=TINY):
        """Automatic scores as {student: {test cell: score}}, read straight from the gradebook."""
        found = {}
        for student, name, score in self.query(
            f"""SELECT s.student_id, c.name, g.auto_score FROM grade g
            JOIN base_cell c ON c.id = g.cell_id
            JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id
            JOIN assignment a ON a.id = s.assignment_id WHERE a.name = '{assignment}'"""
        ):
            found.setdefault(student, {})[name] = score
        return found

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(self.db_url, "ml-foundations")

    def mark_by_hand(self, student, test, assignment=TINY, **fields):
        """What Formgrader does. The fields are `manual_score` and `extra_credit`."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(test, self.released(assignment).stem, assignment, student)
            for key, value in {**fields, "needs_manual_grade": False}.items():
                setattr(grade, key, value)
            gradebook.db.commit()

    def comment(self, student, answer, text, assignment=TINY):
        with self.gradebook() as gradebook:
            stem = self.released(assignment).stem
            gradebook.find_comment(answer, stem, assignment, student).manual_comment = text
            gradebook.db.commit()


def unpacked(number, folder):
    """The stored course of this format."""
    with zipfile.ZipFile(REPOSITORY / "tests" / "stored" / f"format-{number}.zip") as archive:
        archive.extractall(folder)
    return CourseFolder(folder)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _solution(header, body):
    return f"{header}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def write_tiny_course(root):
    """One declared assignment and one ordinary nbgrader assignment, not yet released."""
    clutter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "tests" / "tiny_course", root, ignore=clutter)
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    course = CourseFolder(root)
    course.configure(
        'c.Grader.preload = ["numpy"]',
        'c.Grader.libraries = {"colab": None}',
        "c.Grader.cell_seconds = c.Grader.exercise_seconds = c.Grader.wall_seconds = 2",
    )
    tiny = notebook(
        cell("# A tiny assignment", kind="markdown"), cell("import numpy as np", "locked", "setup")
    )
    save(root / "source" / TINY / "tiny.ipynb", tiny)
    hidden = "### BEGIN HIDDEN TESTS\nassert double(-4321) == -8642\n### END HIDDEN TESTS"
    plain = notebook(
        cell("factor = int(open('factor.txt').read())", "locked", "data"),
        cell(_solution("def double(n):", "return factor * n"), "answer", "double"),
        cell(f"assert double(1) == 2\n{hidden}", "test", "test_double", 2),
        cell(_solution("def halve(n):", "return n / factor"), "answer", "halve"),
        cell("assert halve(4) == 2\n3 if halve(1) == 0.5 else 1", "test", "test_halve", 3),
        cell("Because it is even.", "manual", "essay", 5, kind="markdown"),
    )
    save(root / "source" / PLAIN / "plain.ipynb", plain)
    save(root / "source" / PLAIN / "factor.txt", b"2")
    return course
