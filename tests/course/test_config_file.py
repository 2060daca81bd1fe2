"""No mistake in nbgrader_config.py passes in silence."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from traitlets.config import Configurable

import mlcourse.reports.scheme  # noqa: F401
import mlcourse.web.served_course  # noqa: F401
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.settings import SECTIONS
from mlcourse.web.watching import Watched, stamp_of
from support.course import REPOSITORY

SHIPPED = (REPOSITORY / CONFIG_FILE).read_text()
NEXT_LINE = SHIPPED.count("\n") + 1


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))

    def opened(text):
        (tmp_path / CONFIG_FILE).write_text(text)
        return Course.open(tmp_path)

    return opened


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("c.server.opens = 'never'", "no section c.server; did you mean Server?"),
        ("c.Latepolicy.percent_per_day = 10", "did you mean LatePolicy?"),
        ("c.LatePenalty.percent_per_day = 10", "did you mean LatePolicy?"),
        ("c.FinalGrades.leters = {}", "did you mean FinalGrade?"),
        ("c.Coursedirectory.course_id = 'x'", "did you mean CourseDirectory?"),
        ("c.EXCHANGE.timezone = 'UTC'", "did you mean Exchange?"),
        ("c.percent_per_day = 10", "no section c.percent_per_day"),
        ("c.Server.open = 'never'", "no setting c.Server.open; did you mean opens?"),
        ("c.Server.Opens = 'never'", "'Opens'"),
        ("c.Server.Opens.hw1 = 'never'", "did you mean opens?"),
        ("c.Marking.marker = {}", "did you mean markers?"),
        ("c.Grader.withhold.append('key')", "did you mean withheld?"),
        ("c.Exchange.timeZone = 'UTC'", "did you mean timezone?"),
        ("c.CourseDirectory.timezone = 'UTC'", "no setting c.CourseDirectory.timezone"),
        ("c.CourseDirectory.student_id_exclude = ['s1', 's2']", "expected a unicode string"),
        ("c.Grader.memory_mb = 'lots'", "expected an int"),
        ("c.Server.opens == 'never'", "it sets nothing"),
        ("c.Server.opens: 'never'", "it sets nothing"),
        ("c.Server.opens", "it sets nothing"),
        ("c.Server.opens = {'*': 'nev", "SyntaxError"),
        ("c = type(c)()\nc.Server.opens = 'never'", "write c = get_config()"),
        ("import sys; sys.exit()", "SystemExit"),
        ("raise GeneratorExit", "GeneratorExit"),
    ],
)
def test_a_mistake_is_an_error_that_names_its_line(opened, line, words):
    with pytest.raises(CourseError, match=rf"{CONFIG_FILE}, line {NEXT_LINE}\b") as caught:
        opened(f"{SHIPPED}{line}\n")
    assert words in str(caught.value)


@pytest.mark.parametrize("text", ["", "\n", "# c.Server.opens = 1\nc = get_config()\n", "\0" * 99])
def test_an_emptied_file_is_refused(opened, text):
    with pytest.raises(CourseError, match="sets nothing|null bytes"):
        opened(text)


def test_a_file_that_is_cut_off_anywhere_before_the_hooks_is_refused(opened):
    for end in range(0, SHIPPED.index("mlcourse.hooks"), 23):
        with pytest.raises(CourseError):
            opened(SHIPPED[:end])


def test_the_users_own_jupyter_settings_are_checked_too(opened, tmp_path):
    (tmp_path / "jupyter").mkdir()
    (tmp_path / "jupyter" / CONFIG_FILE).write_text("")
    opened(SHIPPED)
    (tmp_path / "jupyter" / CONFIG_FILE).write_text("c.exchange.timezone = 'CET'")
    with pytest.raises(CourseError, match=f"jupyter/{CONFIG_FILE}, line 1"):
        opened(SHIPPED)


@pytest.mark.parametrize(
    "lines",
    [
        "c.CourseDirectory.db_students = []\nc.Exchange.course_id = 'x'",
        "c.NbGrader.log_level = 10\nc.ServerApp.port = 1\nc.ExchangeCollect.update = True",
        "c.Exchange.update = True\nc.Exchange.Authenticator.plugin_class = 'a.B'",
        "c.CourseDirectory.ignore.append('x')\nc.ClearSolutions.code_stub = {'python': '...'}",
        "c.ExchangeFactory.exchange = 'other.Exchange'\nc.Exchange.base_service_url = 'x'",
        "c.AssignLatePenalties.plugin_class = 'my.LatePolicy2'\nc.LatePolicy2.percent_per_day = 1",
        "c.MyExporter.url = 'x'\nc.MyGrader.strict = True",
        "for c in 'ab':\n    pass",
    ],
)
def test_a_stock_course_and_the_instructors_own_plugins_open(opened, lines):
    course = opened(f"c = get_config()\nc.CourseDirectory.course_id = 'stock'\n{lines}\n")
    assert course.directory.course_id == "stock"


def test_another_file_can_be_loaded(opened, tmp_path):
    (tmp_path / "more.py").write_text("c.Grader.jobs = 3")
    assert opened("load_subconfig('more.py')").settings.jobs == 3


@pytest.mark.parametrize("ids", ["s1,s2", "s1, s2", " s2 ;s1"])
def test_spaces_between_excluded_students_do_not_matter(opened, ids):
    course = opened(f"c.CourseDirectory.student_id_exclude = {ids!r}")
    assert (course.excluded, course.directory.student_id_exclude) == ({"s1", "s2"}, "s1,s2")


@pytest.mark.parametrize("text", ["", f"{SHIPPED}raise SystemExit", f"{SHIPPED}c.grader.jobs = 1"])
def test_a_servers_thread_keeps_the_last_good_settings(opened, text):
    root = opened(f"{SHIPPED}c.Grader.jobs = 3").root
    watched = Watched(lambda: stamp_of(root / CONFIG_FILE), lambda: Course.open(root))
    watched.get()
    (root / CONFIG_FILE).write_text(text)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(watched.get).result().settings.jobs == 3
    assert CONFIG_FILE in watched.problem


def test_an_interrupt_is_no_fault_of_the_file(opened):
    with pytest.raises(KeyboardInterrupt):
        opened("raise KeyboardInterrupt")


def test_the_names_that_are_checked_are_those_of_our_settings_classes():
    kinds = [Configurable]
    for kind in kinds:
        kinds += kind.__subclasses__()
    ours = {
        kind.__name__: set(kind.class_trait_names(config=True))
        for kind in kinds
        if kind.__module__.startswith("mlcourse.")
    }
    for name in SECTIONS.keys() - {"CourseDirectory", "Exchange"}:
        assert SECTIONS[name] == ours[name]
