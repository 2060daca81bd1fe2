"""Start an assignment's long work from its page, and show what that has made."""

from typing import Any

import flask
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response

from mlcourse.authoring.publishing.solutions import KEPT, has_own_solutions, lacks_solutions
from mlcourse.course.errors import CourseError
from mlcourse.records.accepted import digest_sources
from mlcourse.web.context import page, parts
from mlcourse.web.forms import SHOWN_MOVES, form_action, requester
from mlcourse.web.jobs.job import Job, Kind
from mlcourse.web.staff import assignment
from mlcourse.web.staff.job_list import current_preview, start_job
from mlcourse.web.typed import typed

routes = flask.Blueprint("long_work", __name__, url_prefix="/staff/assignments/<name>")


def _require_source(name: str, is_released: bool = True) -> None:
    served = parts().served
    if name not in served.term.schedules:
        raise NotFound("No assignment has that name.")
    if name not in served.course.assignments():
        raise CourseError(f"{name} is not in source/")
    if is_released and not served.handout(name):
        raise CourseError(f"{name} is not released")


def _require_unfrozen(name: str) -> None:
    if parts().served.term.schedules[name].is_frozen:
        raise CourseError(f"{name} is frozen; first stop freezing it")


def _started(kind: Kind, name: str, words: str, **given: Any) -> str:
    if start_job(kind, name, **given):
        return f"Started: {words}. You can leave this page."
    return f"This is being done already: {words}."


def _back_to(name: str, words: str) -> Response:
    flask.flash(words)
    return flask.redirect(flask.url_for("assignment.home", name=name), 303)


@routes.post("/release")
@form_action(assignment.home)
def release(name: str) -> str:
    _require_source(name, is_released=False)
    if parts().served.handout(name):
        return f"{name} is released already."
    _require_unfrozen(name)
    return _started(Kind.RELEASE, name, f"the release of {name}")


@routes.post("/preview")
@form_action(assignment.home)
def make_preview(name: str) -> str:
    _require_source(name)
    _require_unfrozen(name)
    return _started(Kind.PREVIEW, name, "a preview, which changes no mark")


@routes.get("/tests")
def preview(name: str) -> Any:
    """When its form is refused it is drawn even if it is out of date, to keep what was typed."""
    job = parts().jobs.last(Kind.PREVIEW, name) if "problem" in flask.g else current_preview(name)
    if not (job and job.has_succeeded):
        if "problem" in flask.g:
            return assignment.home(name)
        return _back_to(name, "There is no preview of the files as they are now.")
    served = parts().served
    return page(
        "staff/preview",
        name=name,
        job=job,
        person=served.person,
        is_published=served.rules(name).published,
        most=SHOWN_MOVES,
    )


@routes.post("/tests")
@form_action(preview)
def take(name: str) -> Response:
    _require_source(name)
    last, shown = (parts().jobs.last(kind, name) for kind in (Kind.TAKE, Kind.PREVIEW))
    if last and not last.problem and last.given["preview"] == typed("preview"):
        return _back_to(name, f"That change {'was' if last.ended else 'is being'} taken already.")
    _require_unfrozen(name)
    if not (shown and shown.has_succeeded and str(shown.asked) == typed("preview")):
        raise CourseError("that preview is out of date; read the newest one")
    if shown.found["sources"] != digest_sources(parts().served.course, name):
        raise CourseError("the files have changed again since that preview; make a new preview")
    if not (why := requester().author.why):
        raise CourseError("say why, so that the log can tell it")
    given = {"why": why, "preview": typed("preview")}
    given |= {key: shown.found[key] for key in ("draft", "moves")}
    return _back_to(name, _started(Kind.TAKE, name, f"taking the changed tests of {name}", **given))


@routes.post("/grading")
@form_action(assignment.home)
def grade_again(name: str) -> str:
    _require_source(name)
    parts().receiver.grader.try_again(name)
    return "The server tries again to grade the work that waits."


@routes.post("/solutions")
@form_action(assignment.home)
def make_solutions(name: str) -> str:
    _require_source(name)
    if has_own_solutions(parts().served.course, name):
        raise CourseError(KEPT.format(name))
    if not lacks_solutions(parts().served.course, name):
        return "The worked solutions are up to date already."
    return _started(Kind.SOLUTIONS, name, "the worked solutions")


@routes.post("/report")
@form_action(assignment.home)
def make_report(name: str) -> str:
    if name not in parts().served.class_list.scheduled:
        raise CourseError(f"{name} is not released")
    return _started(Kind.REPORT, name, "the report", students=flask.url_for("roster.home"))


@routes.post("/similar")
@form_action(assignment.home)
def find_similar(name: str) -> str:
    _require_source(name)
    words = "the search for similar pairs"
    return _started(Kind.SIMILAR, name, words, students=flask.url_for("roster.home"))


@routes.get("/report")
def report(name: str) -> Any:
    return _made_page(name, parts().jobs.last(Kind.REPORT, name))


@routes.get("/similar")
def similar(name: str) -> Any:
    return _made_page(name, parts().jobs.last(Kind.SIMILAR, name))


def _made_page(name: str, job: Job | None) -> Any:
    """As the job wrote it, with a line on top that says when."""
    course = parts().served.course
    if not (job and job.has_succeeded and job.path(course, "html").is_file()):
        return _back_to(name, "That page has not been made yet.")
    line = page("staff/made", name=name, job=job)
    return job.path(course, "html").read_text("utf-8").replace("<body>", f"<body>{line}", 1)
