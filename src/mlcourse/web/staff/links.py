"""Issue and withdraw personal links. Each is in one reply, and is stored and logged nowhere."""

import io
from collections.abc import Collection

import flask
from nbgrader import api
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Account, Role, issue_tokens, revoke_tokens, token_holders
from mlcourse.records.change_log import log_change
from mlcourse.reports.grades_csv import csv_text
from mlcourse.web import links
from mlcourse.web.context import account, page, parts
from mlcourse.web.forms import form_action, operation, requester
from mlcourse.web.staff import roster
from mlcourse.web.staff import student as student_page
from mlcourse.web.typed import typed

routes = flask.Blueprint("links", __name__, url_prefix="/staff")
_WORDS = {
    "issue": "Issue a link for {}",
    "reissue": "Replace the links of {}",
    "withdraw": "Withdraw the links of {}",
}


@routes.post("/links/class")
@form_action(roster.home)
def for_class() -> Response:
    served = parts().served
    with operation() as (course, gradebook):
        known = parts().sign_ins.students(served, gradebook) if typed("who") != "all" else set()
        holders = {Account(Role.STUDENT, p.id): p for p in served.students() if p.id not in known}
        if not holders:
            raise CourseError("every student has signed in" if known else "the roster is empty")
        step = "reissue" if typed("reissue") else "issue"
        _, tokens = _change_links(gradebook, holders, step, f"{len(holders)} of the students")
    rows = [links.COLUMNS, *links.link_rows(holders, tokens, links.address_of(course))]
    # Without the mark at its start, Excel misreads accents.
    content = io.BytesIO(csv_text(rows).encode("utf-8-sig"))
    return flask.send_file(content, "text/csv", as_attachment=True, download_name="links.csv")


@routes.post("/links/staff")
@form_action(roster.home)
def for_staff() -> str | Response:
    if not (name := typed("name")) or typed("role") not in (Role.STAFF, Role.MARKER):
        raise CourseError("give a name and a role")
    return _for_one(Account(Role(typed("role")), name), flask.url_for("roster.home"))


@routes.post("/students/<student>/link")
@form_action(student_page.home)
def for_student(student: str) -> str | Response:
    return _for_one(Account(Role.STUDENT, student), flask.url_for("student.home", student=student))


def _for_one(who: Account, back: str) -> str | Response:
    if (step := typed("do")) not in _WORDS:
        raise CourseError("that form is incomplete; fill it in again")
    with operation() as (course, gradebook):
        roles = Role.STUDENT, Role.STAFF, Role.MARKER
        named = ([who.name] if who.role == role else [] for role in roles)
        holders = links.chosen_holders(course, gradebook, *named)
        if step == "issue" and who.role != Role.STUDENT:
            _require_same_role(gradebook, who)
        withdrawn, tokens = _change_links(gradebook, holders, step, f"{who.name} ({who.role})")
    if not tokens:
        if withdrawn and who == account() and flask.session["token"]:
            flask.flash("Your own links are withdrawn, so you are signed out.")
            flask.session.pop("who")
            return flask.redirect(flask.url_for("sessions.form"), 303)
        done = f"Done: the links of {who.name} no longer work."
        return done if withdrawn else f"Nothing has changed, because {who.name} has no link."
    if who == account() and withdrawn and flask.session["token"]:
        # They stay signed in, so a link that they fail to save does not shut them out at once.
        flask.session["token"] = sha256(tokens[who])
    address = links.address_of(course)
    shown = {"link": links.personal_link(address, tokens[who]), "withdrawn": withdrawn}
    place = {"address": address, "is_local": links.is_local(address), "back": back}
    return flask.make_response(page("staff/link", holder=who, **shown, **place))


def _require_same_role(gradebook: api.Gradebook, who: Account) -> None:
    """A link for another role would end the links of somebody who has the same name."""
    for other in token_holders(gradebook).values():
        if other.name == who.name and other.role not in (who.role, Role.STUDENT):
            raise CourseError(
                f"{who.name} has a {other.role} link, and a person has one role; "
                "withdraw that link first, or give another name"
            )


def _change_links(
    gradebook: api.Gradebook, holders: Collection[Account], step: str, whom: str
) -> tuple[int, dict[Account, str]]:
    """Return how many were withdrawn, and the new tokens."""
    had_staff = _has_staff(gradebook)
    withdrawn = revoke_tokens(gradebook, holders) if step != "issue" else 0
    tokens = issue_tokens(gradebook, holders) if step != "withdraw" else {}
    if had_staff and not _has_staff(gradebook):
        raise CourseError(
            "no other member of staff has a link, so this would shut the staff out; "
            "replace the link, or first name somebody else as staff"
        )
    if withdrawn or tokens:
        first, *others = holders
        student = first.name if first.role == Role.STUDENT and not others else ""
        log_change(gradebook, requester().author, _WORDS[step].format(whom), {}, student_id=student)
    gradebook.db.commit()
    return withdrawn, tokens


def _has_staff(gradebook: api.Gradebook) -> bool:
    return any(who.role == Role.STAFF for who in token_holders(gradebook).values())
