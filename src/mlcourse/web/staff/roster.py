"""The Students page: the roster, who needs attention, and how students get onto it."""

from collections import Counter

import flask
from flask import request

from mlcourse.actions.enrolling import (
    DETAILS,
    RosterFile,
    add_student,
    import_roster,
    preview_roster,
)
from mlcourse.course.errors import CourseError
from mlcourse.course.times import zone_of_file
from mlcourse.judging.provenance import sha256
from mlcourse.lms.roster.headings import WORKSHEET
from mlcourse.records.access import Role
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.people import STUDENT_FIELDS, Person
from mlcourse.records.schema import ACCOUNT_FIELDS
from mlcourse.records.sections import section_key, section_keys, section_names
from mlcourse.reports import behind
from mlcourse.web.context import page, parts
from mlcourse.web.forms import (
    LOCKED_SECONDS,
    ask_first,
    form_action,
    operation,
    outcome_of,
    requester,
    uploaded_file,
)
from mlcourse.web.links import address_of, is_local
from mlcourse.web.staff.file_options import naming_fields, worded_for_page
from mlcourse.web.staff.searching import fits
from mlcourse.web.typed import as_typed, typed

routes = flask.Blueprint("roster", __name__, url_prefix="/staff")


@routes.get("/students")
def home() -> str:
    served = parts().served
    known, enrolled = served.class_list, served.students()
    with open_gradebook(served.course, LOCKED_SECONDS) as gradebook:
        signed_in = parts().sign_ins.students(served, gradebook)
    weak = behind.falling_behind(parts().grades.of_term())
    ids = {one.id for one in enrolled}
    subsets = {"": ids, "new": ids - signed_in, "behind": ids & weak.keys()}
    asked = {key: as_typed(request.args.get(key, "")) for key in ("search", "section", "show")}
    found = [one for one in known.people.values() if fits(one, asked["search"], asked["section"])]
    sections = [one.section for one in enrolled]
    sizes = Counter(key for one in sections for key in section_keys(one))
    holders = Counter(known.tokens.values())
    return page(
        "staff/roster",
        asked=asked,
        subsets=subsets,
        shown=[one for one in found if one.id in subsets.get(asked["show"], ids)],
        others=[one for one in found if one.id not in ids and not asked["show"]],
        sections=[(one, sizes[section_key(one)]) for one in section_names(sections)],
        weak=weak,
        rule=behind,
        linked={who.name for who in holders if who.role == Role.STUDENT},
        staff=sorted(item for item in holders.items() if item[0].role != Role.STUDENT),
        address=(address := address_of(served.course)),
        is_local=is_local(address),
        has_lms=bool(served.settings.platforms),
        assignments=list(known.scheduled),
    )


@routes.post("/class/import")
@form_action(home)
def import_file() -> str | flask.Response:
    """It imports only what its sender has been shown."""
    path, name, zone = uploaded_file(), typed("assignment"), typed("timezone")
    with naming_fields(path), operation() as (course, gradebook):
        name = course.assignments([name])[0] if name else ""
        zone = zone_of_file(zone, course.chosen_zone) if zone or name else ""
        source = RosterFile(path, typed("id_column"), typed("sheet"), typed("encoding"), name, zone)
        listed, changes = preview_roster(gradebook, source)
        if typed("previewed") == (digest := sha256(ascii(changes))[:16]):
            return outcome_of(import_roster(course, gradebook, requester(), source)[2])
    notes, people = [*listed.notes, *changes.notes], parts().served.class_list.people
    if excusals := sum(len(entry.excused) for entry in listed.entries):
        notes.append(f"excusals in the file, which will count here too: {excusals}")
    if listed.kind == WORKSHEET and not name:
        notes.append("its extensions and hand-in times are kept only if you choose its assignment")
    return ask_first(
        "roster_preview",
        flask.url_for(".home"),
        source=source,
        listed=listed,
        changes=changes,
        digest=digest,
        notes=list(map(worded_for_page, notes)),
        absent=[people.get(one) or Person(one) for one in changes.absent],
        details=(*STUDENT_FIELDS, *ACCOUNT_FIELDS),
    )


@routes.post("/class/add")
@form_action(home)
def add() -> str:
    if not typed("id"):
        raise CourseError("give the student's id")
    details = {field: typed(field) for field in DETAILS}
    with operation() as (course, gradebook):
        return outcome_of(add_student(course, gradebook, requester(), typed("id"), details))
