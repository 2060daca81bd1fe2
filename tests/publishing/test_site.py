"""`mlcourse site`, on the tiny course and on the real one."""

import io
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup

from mlcourse.authoring.scaffold import make_course
from mlcourse.exercises.loading import load_declared
from support.course import PLAIN, TINY, CourseFolder
from support.leaks import functions_of, leaked_code, text_of_notebook, text_of_page
from support.notebooks import cell, save
from support.real import ASSIGNMENTS, LOGISTIC


def page(course, path):
    return BeautifulSoup((course.root / "site" / path).read_text(), "html.parser")


def everything_in(folder):
    """The text of each file, and of each member of a zip."""
    for path in filter(lambda path: path.is_file(), sorted(folder.rglob("*"))):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from (archive.read(n).decode("latin-1") for n in archive.namelist())
        else:
            yield (
                text_of_notebook(path)
                if path.suffix == ".ipynb"
                else text_of_page(path.read_text())
            )


def test_a_lesson_has_its_prose_mathematics_and_figures_and_no_toolkit(illustrated):
    lesson = page(illustrated, f"{TINY}/tiny.html")
    assert lesson.title.text == "A tiny assignment"
    assert lesson.select_one("math mfrac") and lesson.select_one("details em").text == "never"
    assert [image["src"][:15] for image in lesson.select("img")] == ["data:image/png;"] * 2
    assert lesson.find("a", string="Far away") and not lesson.select("script")
    text = lesson.get_text()
    assert "n = 2, scale = 1\nMean square: 0.5 0" in text and "Still shown. inf" in text
    assert "raise NotImplementedError()" in text
    assert not any(word in text for word in ("_PACKED", "checks_for", "check_summary"))


def test_no_output_gives_an_answer_away(illustrated):
    text = "\n".join(everything_in(illustrated.root / "site"))
    secrets = ("secret_reference_name", "np.tril", "factor * n", "4321", "Because it is even")
    assert [secret for secret in secrets if secret in text] == []
    assert "cell show_traceback raises TypeError" in (illustrated.root / "site.txt").read_text()
    # The same search finds them in the worked solutions, which hold all but the hidden test.
    worked = "".join(text_of_notebook(p) for p in illustrated.root.glob("worked-*/*/*.ipynb"))
    assert [secret for secret in secrets if secret not in worked] == ["4321"]


def test_each_link_leads_somewhere_and_the_download_is_the_release(illustrated):
    site = illustrated.root / "site"
    assert page(illustrated, "index.html").h1.text == "Tiny <b>"
    for path in site.rglob("*.html"):
        targets = [a["href"] for a in page(illustrated, path).select("a")]
        files = [target for target in targets if not target.startswith(("#", "http", "data:"))]
        assert all((path.parent / target).is_file() for target in files)
    link = page(illustrated, f"{PLAIN}/plain.html").select_one("a[download]")["href"]
    with zipfile.ZipFile(io.BytesIO((site / PLAIN / link).read_bytes())) as archive:
        assert archive.read(f"{PLAIN}/plain.ipynb") == illustrated.released(PLAIN).read_bytes()
        assert archive.read(f"{PLAIN}/factor.txt") == b"2"


def test_a_second_site_replaces_the_first_and_keeps_other_files(illustrated, tmp_path):
    course = illustrated.copy_to(tmp_path / "course")
    save(course.root / "site" / "CNAME", b"lessons.example.org")
    printing = cell("print('The answer is', double(21))") | {"id": "prints"}
    course.edit_source(PLAIN, lambda book: book["cells"].append(printing))
    course.mlcourse("release", PLAIN)
    shutil.rmtree(course.root / "release" / TINY)
    assert f"Left out, as not open: {TINY}." in course.mlcourse("site")
    assert sorted(p.name for p in course.root.glob("site/[!.]*")) == [PLAIN, "CNAME", "index.html"]
    text = page(course, f"{PLAIN}/plain.html").get_text()
    assert "double(21)" in text and "The answer is 42" not in text


@pytest.mark.parametrize("command", ["site", "solutions"])
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--to", "source"], "source is not an empty folder"),
        (["--to", "nbgrader_config.py"], "is not an empty folder"),
        (["01-tinny"], "did you mean 01-tiny"),
        ([PLAIN], "02-plain has not been released"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(course, command, arguments, words):
    shutil.rmtree(course.root / "release" / PLAIN)
    before = sorted(course.root.glob("[!.]*"))
    assert words in course.mlcourse(command, *arguments, status=1)
    assert sorted(course.root.glob("[!.]*")) == before


def test_solutions_cannot_be_written_into_the_site(illustrated):
    assert "did not make it" in illustrated.mlcourse("solutions", "--to", "site", status=1)


@pytest.mark.parametrize(
    "names", [[LOGISTIC], pytest.param(ASSIGNMENTS, marks=pytest.mark.exhaustive)], ids=len
)
def test_the_courses_site_holds_no_reference_code_and_no_model_answer(names, tmp_path):
    make_course(tmp_path / "course", names)
    course = CourseFolder(tmp_path / "course")
    assert "warning" not in course.mlcourse("site", *names)
    for name in names:
        declared = load_declared(course.root, name)
        text = "\n".join(everything_in(course.root / "site" / name))
        references = [f for e in declared if e.kind != "written" for f in functions_of(e.reference)]
        source = text_of_notebook(next((course.root / "source" / name).glob("*.ipynb")))
        assert len(leaked_code(source, references)) >= len(references)
        # Which lines the release itself may share with a reference is tested with the content.
        assert leaked_code(text, references, text_of_notebook(course.released(name))) == []
        answers = [e.model_answer for e in declared if e.kind == "written"]
        assert [a for a in answers if " ".join(a.split()[:12]) in " ".join(text.split())] == []
        lesson = page(course, f"{name}/{course.released(name).stem}.html")
        assert len(lesson.select(".output img")) >= 3
        assert "$" not in "".join(p.get_text() for p in lesson.select("p, li, td, summary"))
