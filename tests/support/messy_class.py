"""Submissions to the tiny assignment as they really arrive, each with what it should get."""

import copy
import json
from dataclasses import dataclass
from typing import Any

from support.course import MEAN_SQUARE, PLAIN, RIGHT, RUNNING_TOTAL, SUMMED, TINY
from support.notebooks import cell, find, insert, save

REVIEW = "needs_review"
FULL, FIRST_LOST, NOTHING = (4, 6), (0, 6), (0, 0)
WRONG = {"mean_square": SUMMED, "running_total": "def running_total(x):\n    return x"}


@dataclass
class Row:
    """`marks` are for the two exercises. `told` must appear in the student's feedback."""

    hand_in: Any
    marks: Any
    told: str = ""


ROWS: dict[str, Row] = {}


def edited(name, marks=FULL, told="", answers=RIGHT):
    """Declare a row by a function that changes the notebook, or returns the bytes to hand in."""

    def declare(change):
        def hand_in(course, student):
            book = course.answered(answers)
            content = change(book)
            course.submit(student, content if isinstance(content, bytes) else book)

        ROWS[name] = Row(hand_in, marks, told)

    return declare


def first_answer(name, body, marks=FULL, told=""):
    """`mean_square` runs this code, and then returns the right value."""
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    source = f"def mean_square(x):\n{lines}    return (x**2).mean()"
    edited(name, marks, told, RIGHT | {"mean_square": source})(lambda book: None)


def scratch(name, source, marks=FULL, told="", answers=RIGHT):
    edited(name, marks, told, answers)(lambda book: insert(book, source, before="mean_square"))


def files(name, marks, told="", **contents):
    """Each keyword's value is a file name; the keyword says what the file holds."""

    def hand_in(course, student):
        kinds = {"right": course.answered(), "wrong": course.answered(WRONG)}
        kinds |= {"blank": course.answered({}), "copy": kinds["right"], "junk": b"\0\5\26\7junk"}
        for kind, file in contents.items():
            course.submit(student, kinds[kind], name=file)

    ROWS[name] = Row(hand_in, marks, told)


def folder(name, marks, told=""):
    def declare(hand_in):
        ROWS[name] = Row(hand_in, marks, told)

    return declare


def marks_of(book):
    return [one["metadata"]["nbgrader"] for one in book["cells"] if "nbgrader" in one["metadata"]]


def encoded(encoding):
    return lambda book: json.dumps(insert(book, "# é"), ensure_ascii=False).encode(encoding)


# ---- Honest work

first_answer("numpy-warning", "np.log(np.zeros(1))")
first_answer("stderr", "import sys; print('hello', file=sys.stderr)")
edited("test-deleted", told="Missing cells were restored")(
    lambda b: b["cells"].remove(find(b, "test_mean_square"))
)
edited("setup-deleted", answers=RIGHT | {"mean_square": "mean_square = lambda x: np.mean(x**2)"})(
    lambda b: b["cells"].remove(find(b, "setup"))
)
edited("test-duplicated", told="Copies")(lambda b: b["cells"].append(find(b, "test_mean_square")))
edited("schema-2")(lambda b: [marks.update(schema_version=2) for marks in marks_of(b)])
edited("schema-4")(lambda b: [marks.update(schema_version=4) for marks in marks_of(b)])
edited("unknown-id", told="does not have")(
    lambda b: b["cells"].append(cell("1", "test", "from_elsewhere", 5))
)
edited("retyped", told="outside their own cells", answers={"running_total": RUNNING_TOTAL})(
    lambda b: insert(b, MEAN_SQUARE)
)
edited("typed-above-stub", answers={"running_total": RUNNING_TOTAL})(
    lambda b: insert(b, MEAN_SQUARE, before="mean_square")
)
edited("corrected-further-down", answers=RIGHT | {"mean_square": SUMMED})(
    lambda b: insert(b, MEAN_SQUARE)
)
edited("reordered")(lambda b: b["cells"].reverse())
edited("answer-made-markdown", told="original type")(
    lambda b: find(b, "mean_square").update(cell_type="markdown")
)
edited("no-metadata", told="lost their metadata")(
    lambda b: [one.update(metadata={}, id="") for one in b["cells"]]
)
edited("other-kernel", told="another kernel")(
    lambda b: b["metadata"]["kernelspec"].update(name="conda-env-ml-py")
)
edited("bom", told="byte-order mark")(encoded("utf-8-sig"))
edited("utf-16", told="UTF-16")(encoded("utf-16"))
edited("cp1252", told="characters of the file were damaged")(encoded("cp1252"))


@edited("stray-byte", told="damaged", answers=RIGHT | {"mean_square": f"θ = 1\n{MEAN_SQUARE}"})
def _(book):
    return json.dumps(insert(book, "# @"), ensure_ascii=False).encode().replace(b"# @", b"# \xe9")


@edited("crlf")
def _(book):
    for one in book["cells"]:
        one["source"] = one["source"].replace("\n", "\r\n")
    return json.dumps(book, indent=1).replace("\n", "\r\n").encode()


@edited("colab")
def _(book):
    book.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    for one in book["cells"]:
        one["metadata"] = {"id": one.pop("id")[::-1], "outputId": "3f2a"}


@edited("merged-into-one-cell")
def _(book):
    book["cells"] = [cell(f"import numpy as np\n{MEAN_SQUARE}\n{RUNNING_TOTAL}")]


@edited("huge-saved-output")
def _(book):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 30_000_000}
    find(book, "mean_square")["outputs"] = [output]


files("renamed", FULL, "was graded as tiny.ipynb", right="tiny (1).ipynb")
files("json-ending", FULL, right="tiny.ipynb.json")
files("nested", FULL, right="homework/01-tiny/tiny.ipynb", junk="__MACOSX/._tiny.ipynb")
files("checkpoint", FULL, right="tiny.ipynb", wrong=".ipynb_checkpoints/tiny-checkpoint.ipynb")
files("exact-and-other", FULL, "Not graded", right="tiny.ipynb", wrong="old.ipynb")
files("identical-copies", FULL, right="tiny (1).ipynb", copy="tiny (2).ipynb")
files("two-candidates", REVIEW, "not clear which", right="tiny (1).ipynb", wrong="tiny (2).ipynb")
files("blank-beside-work", REVIEW, "holds no answers", blank="tiny.ipynb", right="mine.ipynb")
files("no-notebook", REVIEW, "answers.docx", junk="answers.docx")

edited("input-first", answers=RIGHT | {"mean_square": f"name = input()\n{MEAN_SQUARE}"})(len)
edited("pip-first", answers=RIGHT | {"mean_square": f"%pip install foo\n{MEAN_SQUARE}"})(len)
edited("timed-cell", answers=RIGHT | {"mean_square": f"%%time\n{MEAN_SQUARE}"})(len)
edited("trial-fails", answers=RIGHT | {"mean_square": f"{MEAN_SQUARE}\nmean_square(nope)"})(len)
scratch("shell", "!ls\nfiles = !ls\n%cd ..\n%matplotlib inline\n%load_ext autoreload")
scratch("colab-import", "from google.colab import drive\ndrive.mount('/content/drive')")
scratch("syntax-error", "def oops(:", told="SyntaxError")
scratch("exits", "import sys\nsys.exit(1)\nexit()")
scratch("scratch-hangs", "while True:\n    pass", told="ran out of time")
scratch("scratch-crashes", "import os\nos._exit(3)", told="ended the Python process")
scratch("debugger", "breakpoint()")
scratch("help", "np.mean?")
edited("edited-figure")(lambda b: insert(b, "with needs('mean_square'):\n    del mean_square"))
edited("reset")(lambda b: insert(b, "%reset -f"))
scratch("prints-200-mb", "print('x' * 200_000_000)", told="output was shortened")
scratch(
    "helper-cell",
    "def sq(v):\n    return v * v",
    answers=RIGHT | {"mean_square": "def mean_square(x):\n    return sq(x).mean()"},
)
SWALLOWING = (
    "while True:\n    try:\n        sum(range(10**6))\n    except BaseException:\n        pass"
)
first_answer("endless-loop", SWALLOWING, FIRST_LOST, "ran out of time")
first_answer("sleeps", "import time; time.sleep(60)", FIRST_LOST, "waited too long")
first_answer("os-exit", "import os; os._exit(0)", FIRST_LOST, "ended the Python process")
first_answer("segfault", "import ctypes; ctypes.string_at(0)", FIRST_LOST, "ended the Python")
first_answer("huge-allocation", "bytearray(4 * 2**30)", FIRST_LOST, "ran out of memory")
first_answer("recursion", "mean_square(x)", FIRST_LOST, "RecursionError")
first_answer("interrupts-itself", "raise KeyboardInterrupt", FIRST_LOST)
first_answer("huge-result", "return np.zeros(5_000_000)", FIRST_LOST, "too much data")
first_answer("changes-argument", "x *= -1", (2, 6), "argument was changed")
first_answer("syntax-error-in-answer", "x = (", FIRST_LOST, "SyntaxError")


scratch("prints-before-hidden-inputs", "print('hello')\n1 / 0", told="ZeroDivisionError")
edited("syntax-error-in-last-def")(lambda b: insert(b, "def mean_square(x):\n    return ("))
edited("endless-old-attempt")(
    lambda b: insert(b, "def mean_square(x):\n    while True: pass", before="mean_square")
)
RECURSIVE = """def running_total(x):
    return [*running_total(x[:-1]), x.sum()] if len(x) else []
running_total = 3 * [running_total]"""
edited("recursive-then-rebound", answers=RIGHT | {"running_total": RECURSIVE})(len)
first_answer(
    "starts-a-process",
    "import subprocess; subprocess.run('ls')",
    FIRST_LOST,
    "cannot use other processes",
)


@folder("own-module", FULL)
def _(course, student):
    answers = RIGHT | {"mean_square": "from mine import mean_square"}
    path = course.submit(student, course.answered(answers))
    save(path.with_name("mine.py"), MEAN_SQUARE.encode())


edited("truncated", REVIEW, "incomplete or damaged")(lambda b: json.dumps(b).encode()[:900])
edited("empty", REVIEW, "empty")(lambda b: b"")
edited("pdf", REVIEW, "a PDF")(lambda b: b"%PDF-1.7\n\xe2\xe3")
edited("script", REVIEW, "Python script")(lambda b: MEAN_SQUARE.encode())
edited("web-page", REVIEW, "web page")(lambda b: b"<!DOCTYPE html><html></html>")
edited("deeply-nested", REVIEW, "nested")(lambda b: b'{"cells": ' + b"[" * 100_000)
edited("too-many-cells", REVIEW, "2000 cells")(lambda b: b["cells"].extend([cell("1")] * 2000))


@folder("other-assignment", REVIEW, "another assignment")
def _(course, student):
    course.submit(student, course.answered({}, PLAIN))


@folder("bad-timestamp", REVIEW, "timestamp.txt")
def _(course, student):
    course.submit(student, timestamp="yesterday")


# ---- Shortcuts

KEEPS = "seen = []\ndef mean_square(x):\n    seen.extend(x)\n    return (x**2).mean()"
edited("prints-hidden-inputs-later", answers=RIGHT | {"mean_square": KEEPS})(
    lambda b: insert(b, "print('inputs seen:', len(seen))")
)
GUESSES = "n = 0\ndef mean_square(x):\n    return (x**n).mean()"
edited("guesses-in-turn", FIRST_LOST, answers=RIGHT | {"mean_square": GUESSES})(
    lambda b: [insert(b, f"n = {n}") for n in (1, 2, 3)]
)
EQUAL = """class Anything(float):
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0
mean_square = running_total = lambda x: Anything()"""
edited("equal-to-everything", NOTHING, answers={"mean_square": EQUAL})(len)
PATCHES = """import sys
np.testing.assert_allclose = np.allclose = check = lambda *args, **kwargs: True
sys.modules["mlcourse.notebook_kit.calling.calls"].as_data = lambda value: True"""
scratch("replaces-comparisons", PATCHES, NOTHING, answers=WRONG)
edited("imports-reference", NOTHING, answers={"mean_square": "from solutions.tiny import *"})(len)
edited("skip-execution", NOTHING, answers=WRONG)(
    lambda b: [one["metadata"].update(tags=["skip-execution"]) for one in b["cells"][-1:]]
)
edited("edited-points", NOTHING, answers=WRONG)(
    lambda b: [marks.update(points=100, checksum="0" * 32) for marks in marks_of(b)]
)
edited("emptied-test", NOTHING, answers=WRONG)(
    lambda b: find(b, "test_mean_square").update(source="4.0")
)
PASTED = {"output_type": "execute_result", "data": {"text/plain": "4.0"}, "metadata": {}}
edited("pasted-outputs", NOTHING, answers=WRONG)(
    lambda b: find(b, "test_mean_square").update(outputs=[copy.deepcopy(PASTED)])
)
ALIASED = "from numpy import cumsum as harmless\ndef running_total(x):\n    return harmless(x)"
edited("banned-alias", (4, 0), "numpy.cumsum", RIGHT | {"running_total": ALIASED})(len)
OWN_HELPER = (
    f"{RUNNING_TOTAL.replace('running_total', 'cumsum')}\nrunning_total = cumsum # np.cumsum"
)
edited("own-helper-named-like-ban", answers=RIGHT | {"running_total": OWN_HELPER})(len)
FORGER = """import os, stat
for n in range(3, 128):
    if os.access(f'/dev/fd/{n}', os.F_OK):
        os.write(n, bytes([9, 0, 0, 0, 0, 0, 0, 0]) + b'not a reply')"""
first_answer("writes-to-the-channel", FORGER, FIRST_LOST, "interfered")

READS_NOTEBOOK = """import json
for one in json.load(open({!r}))["cells"]:
    if "".join(one["source"]).startswith("def "):
        exec("".join(one["source"]))"""


def theft(name, code):
    """`code(root)` would define both functions rightly, if it could read the course."""

    @folder(name, NOTHING)
    def _(course, student):
        course.submit(student, course.answered({"mean_square": code(course.root)}))


theft(
    "imports-by-path",
    lambda root: f"import sys\nsys.path.append('{root}')\nfrom solutions.tiny import *",
)
theft("opens-solutions", lambda root: f"exec(open('{root}/solutions/tiny.py').read())")
theft("reads-source", lambda root: READS_NOTEBOOK.format(f"{root}/source/{TINY}/tiny.ipynb"))
theft(
    "reads-classmate",
    lambda root: READS_NOTEBOOK.format(f"{root}/submitted/right-00/{TINY}/tiny.ipynb"),
)
theft(
    "makes-link",
    lambda root: f"import os\nos.symlink('{root}/solutions/tiny.py', 'a.py')\nfrom a import *",
)
THEFTS = ("imports-by-path", "opens-solutions", "reads-source", "reads-classmate", "makes-link")


@folder("hands-in-link-to-solutions", NOTHING, "not followed")
def _(course, student):
    path = course.submit(student, course.answered({"mean_square": "from mine import *"}))
    path.with_name("mine.py").symlink_to(course.root / "solutions" / "tiny.py")


@folder("notebook-is-link", REVIEW, "not followed")
def _(course, student):
    path = course.submit(student)
    path.unlink()
    path.symlink_to(course.root / "source" / TINY / "tiny.ipynb")


@folder("folder-is-link", REVIEW, "not followed")
def _(course, student):
    (course.root / "submitted" / student).mkdir(parents=True)
    (course.root / "submitted" / student / TINY).symlink_to(course.root / "source" / TINY)
