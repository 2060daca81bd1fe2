"""Script from a student must not run. Each marker only sets a variable named after its place."""

import base64
import shutil

import pytest
from browser.driving import jupyterlab
from pages.graded_class import PIXEL

from support.course import PLAIN, PLAIN_RIGHT, TINY, CourseFolder
from support.notebooks import find, insert, save

# Follows script links as a reader might, then waits for the handlers of pictures to have run.
MARKERS_SET = """async () => {
    for (const link of document.querySelectorAll("a")) if (link.protocol == "javascript:")
        (0, eval)(decodeURIComponent(link.href.slice("javascript:".length)));
    await Promise.allSettled([...document.images].map(picture => picture.decode()));
    await new Promise(done => setTimeout(done));
    return Object.keys(window).filter(key => key.startsWith("ran_")).map(key => key.slice(4));
}"""


def marker(place):
    return f"<img src=x onerror='ran_{place}=1'>"


def svg(place):
    return f'<svg xmlns="http://www.w3.org/2000/svg" onload="ran_{place}=1"></svg>'


MARKDOWN = "\n\n".join(
    [
        marker("markdown"),
        "<script>ran_script=1</script>",
        svg("inline_svg"),
        "[a link](javascript:ran_link=1) and [another][1]",
        "[1]: javascript:ran_reference=1",
        f"$\\text{{{marker('math')}}}$ $\\href{{javascript:ran_href=1}}{{x}}$",
        f"# {marker('heading').replace('<', '&lt;')}",
        f'```">{marker("fence")}\nx\n```',
        "![](attachment:fine.png) ![](attachment:bad.png) ![](attachment:bad.svg)",
        "![](/students-picture.png)",
        "So w**2 + b**2 is a*b*c.",
    ]
)
ATTACHMENTS = {
    "fine.png": {"image/png": PIXEL},
    "bad.png": {"image/png": f'">{marker("attachment")}'},
    "bad.svg": {"image/svg+xml": base64.b64encode(svg("attached_svg").encode()).decode()},
}
OUTPUTS = [
    {"text/html": marker("html") + '<img src="/students-picture.png">'},
    {"application/javascript": "window.ran_javascript=1"},
    {"image/svg+xml": svg("svg")},
    {"text/markdown": marker("markdown_output")},
    {"text/latex": marker("latex") + "$\\href{javascript:ran_latex_href=1}{x}$"},
    {"text/plain": marker("text")},
    {"image/png": f'">{marker("png")}'},
]
# nbconvert refuses a whole notebook for a picture that is not attached.
UNATTACHED = "![](attachment:none)"


def with_markers(book, function):
    """The outputs are both saved in the notebook and made again when it runs."""
    find(book, function)["source"] = (
        f"def {function}(x):\n    raise ValueError({'</pre>' + marker('error')!r})"
        f"  # {marker('code')}"
    )
    toolkit = next((one["source"] for one in book["cells"] if "_PACKED" in one["source"]), "")
    insert(book, f"{toolkit}\n_ = '''$$\n\n{marker('toolkit')}\n\n[a](javascript:ran_fold=1)$$'''")
    insert(book, MARKDOWN, kind="markdown")["cells"][-1]["attachments"] = ATTACHMENTS
    shown = [*OUTPUTS, {"text/markdown": UNATTACHED}]
    insert(book, f"for data in {shown!r}:\n    display(data, raw=True)")["cells"][-1]["outputs"] = [
        {"output_type": "display_data", "data": data, "metadata": {}} for data in OUTPUTS
    ]
    insert(
        book, f"print({marker('print')!r})\nraise type({marker('error_name')!r}, (OSError,), {{}})"
    )
    insert(book, f"#`{marker('note')}\nraise ValueError({marker('cell_error')!r})")
    return insert(book, marker("raw"), kind="raw")


def make_class(released_course, folder):
    course = released_course.copy_to(folder / "course")
    with course.gradebook() as gradebook:
        for student in ("mal", "nel"):
            names = {name: f"\"'>{marker(name)}" for name in ("first_name", "last_name")}
            gradebook.add_student(student, **names, email=marker("email"))
    name = f"`{marker('file_name')}{UNATTACHED}.ipynb"
    course.submit("mal", with_markers(course.answered(), "mean_square"), name=name)
    course.submit("nel", b"%PDF-1.4", name=name)
    plain = with_markers(course.answered({**PLAIN_RIGHT, "essay": MARKDOWN}, PLAIN), "double")
    find(plain, "essay")["attachments"] = ATTACHMENTS
    course.submit("mal", plain, PLAIN)
    course.mlcourse("grade", "--jobs", 1)
    course.nbgrader("generate_feedback", "*")
    shutil.move(course.root / "feedback", folder / "from_nbgrader")
    course.mlcourse("feedback")
    shutil.copytree(course.root / "feedback", folder / "from_mlcourse")
    course.mlcourse("report")


@pytest.fixture(scope="module")
def marked(chromium_path, made_once, released_course):
    folder = made_once("markers", lambda folder: make_class(released_course, folder))
    return CourseFolder(folder / "course")


def markers_set(page):
    return {name for frame in page.frames for name in frame.evaluate(MARKERS_SET)}


def test_control_markers_run_in_an_unprotected_page(window, tmp_path):
    html = f"{marker('tag')}{svg('svg')}<a href='javascript:ran_link=1'>a</a>"
    page = window().visit(save(tmp_path / "bare.html", html.encode()))
    assert markers_set(page) == {"tag", "svg", "link"}


@pytest.mark.parametrize("command", ["mlcourse", "nbgrader"])
def test_feedback(window, marked, command):
    """The page's content security policy is a second guard, so it is switched off here."""
    view, shown, pictures = window(bypass_csp=True), "", []
    for path in marked.root.parent.glob(f"from_{command}/*/*/*.html"):
        assert markers_set(view.visit(path)) == set(), path
        pictures += view.page.evaluate("[...document.images].map(one => [one.src, one.width])")
        shown += view.page.locator("body").text_content()
    assert pictures == [[f"data:image/png;base64,{PIXEL}", 1]]
    for place in ("markdown", "code", "error", "file_name", "first_name", "last_name"):
        assert marker(place) in shown


def test_report(window, marked):
    page = window(bypass_csp=True).visit(marked.root / "report.html")
    assert markers_set(page) == set()
    assert marker("last_name") in page.inner_text("body")


def test_feedback_refuses_script_that_did_get_in(window, marked, tmp_path):
    html = marked.feedback("mal").replace("<body>", f"<body>{marker('tag')}")
    assert markers_set(window().visit(save(tmp_path / "page.html", html.encode()))) == set()


def test_formgrader(window, marked, tmp_path):
    course = marked.copy_to(tmp_path / "course")
    course.submit(marker("folder"))
    with course.gradebook() as gradebook:
        mal, essay, nel = (
            f"/formgrader/submissions/{gradebook.find_submission_notebook(*key).id}/"
            for key in [("tiny", TINY, "mal"), ("plain", PLAIN, "mal"), ("tiny", TINY, "nel")]
        )
    lists = {
        "manage_students": marker("first_name"),
        "manage_students/mal": TINY,
        f"manage_students/mal/{TINY}": "tiny",
        f"manage_submissions/{TINY}": marker("folder"),
        f"gradebook/{TINY}/tiny": marker("last_name"),
    }
    with jupyterlab(course, "mlcourse", "lab") as server:
        view, requested, folded = window(server), [], []
        view.page.on("request", lambda request: requested.append(request.url))
        for place, text in lists.items():
            page = view.visit(f"/formgrader/{place}")
            page.locator(".dataTables_wrapper #main-table", has_text=text).wait_for()
            assert markers_set(page) == set(), place
        for place in (nel, mal, essay):
            page = view.visit(place)
            assert marker("last_name") in page.text_content("body")
            assert markers_set(page) == set(), place
            folded += page.locator(".folded").all_text_contents()
        assert sum(marker("toolkit") in one for one in folded) == 1
        assert page.locator(f"img[src$='{PIXEL}']").count() == 2
        assert page.inner_text("body").count("So w**2 + b**2 is a*b*c.") == 2
        assert page.locator(".output_html, .output_markdown, .output_latex").count() == 4
        # A picture's address would be requested with the instructor's login.
        assert not [url for url in requested if "students-picture" in url]

        # The control: the same page, given the notebook as it was handed in.
        handed_in = course.root / "submitted" / "mal" / PLAIN / "plain.ipynb"
        shutil.copyfile(handed_in, course.root / "autograded" / "mal" / PLAIN / "plain.ipynb")
        assert markers_set(view.visit(essay)) >= {
            *("markdown", "script", "inline_svg", "link", "reference"),
            *("html", "javascript", "markdown_output"),
        }
