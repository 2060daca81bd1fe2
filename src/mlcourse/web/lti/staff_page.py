"""The staff's page for the LMS: where each column's scores come from, and who is a student."""

import flask
from flask import request
from werkzeug.exceptions import Conflict, NotFound
from werkzeug.wrappers import Response

from mlcourse.records import schema
from mlcourse.records.gradebook import put, rows_of
from mlcourse.web.context import account, page, parts
from mlcourse.web.lti.activities import activities
from mlcourse.web.lti.problems import lms_problems
from mlcourse.web.lti.roster import Enrolment
from mlcourse.web.lti.stored import changing_lti_records
from mlcourse.web.watching import log

routes = flask.Blueprint("lms", __name__, url_prefix="/staff")
BY_ITS_LINK = "/"


@routes.get("/lms")
def home() -> str:
    passback = parts().passback
    known = passback.known.get()
    return page(
        "lms",
        problems=lms_problems(),
        courses=[(one, passback.columns(known, one.row.id)) for _, one in passback.courses()],
        earlier=[row for _, row in passback.allowed() if row.is_earlier],
        known=known,
        handouts=activities(parts().served).values(),
        rules=parts().served.rules,
        by_its_link=BY_ITS_LINK,
    )


@routes.post("/roster")
def fetch() -> Response:
    parts().passback.ask_for_a_round(wait=True)
    return flask.redirect(flask.url_for(".home"), 303)


@routes.post("/lms/column")
def choose_assignment() -> Response:
    served, url, name = parts().served, request.form["url"], request.form["assignment"]
    with changing_lti_records(served.course) as gradebook:
        is_known = name in ("", BY_ITS_LINK) or name in activities(served)
        if not (is_known and rows_of(gradebook, schema.lms_columns, url=url)):
            raise NotFound("There is no such column or assignment.")
        put(gradebook, schema.lms_columns, url=url, chosen=None if name == BY_ITS_LINK else name)
    log.info("%s chose %r for the LMS's column %s", account().name, name, url)
    return fetch()


@routes.post("/lms/person")
def decide_on_person() -> Response:
    """Whether somebody whom the LMS calls a learner is a student."""
    course, key = parts().served.course, {one: request.form[one] for one in ("course", "user_id")}
    with changing_lti_records(course) as gradebook:
        for row in rows_of(gradebook, schema.lms_students, **key):
            if "is_student" in request.form:
                gradebook.db.execute(schema.lms_students.delete().filter_by(**key, student_id=""))
            elif not Enrolment(course, gradebook, row.course, row.issuer).keep_out(row.user_id):
                raise Conflict(f"{row.label} has work or an allowance, and so stays in the class.")
    return fetch()


@routes.post("/lms/course")
def use_again() -> Response:
    with changing_lti_records(parts().served.course) as gradebook:
        update = schema.lms_courses.update().filter_by(id=request.form["course"])
        gradebook.db.execute(update.values(is_earlier=None))
    return fetch()
