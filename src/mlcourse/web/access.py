"""Who may call each route. One that is not in the table is refused to all."""

import flask
from flask import request, session
from werkzeug.exceptions import Forbidden, Unauthorized

from mlcourse.records.access import Role

STUDENTS, STAFF = frozenset({Role.STUDENT}), frozenset({Role.STAFF})
MARKERS = STAFF | {Role.MARKER}
SIGNED_IN = STUDENTS | MARKERS
# These need no session, and check what they are sent themselves.
ANYONE = None

# A student's route also checks that the work is their own, and a marker's that it is their share.
WHO_MAY = {
    "static": ANYONE,
    "deployment.identity": ANYONE,
    "sessions.form": ANYONE,
    "sessions.sign_in": ANYONE,
    "sessions.sign_out": ANYONE,
    "lti.keys": ANYONE,
    "lti.login": ANYONE,
    "lti.launch": ANYONE,
    "lti.choose": ANYONE,
    "api.hand_in": STUDENTS,
    "api.attempt": SIGNED_IN,
    "students.home": SIGNED_IN,
    "students.assignment": STUDENTS | STAFF,
    "students.download": STUDENTS | STAFF,
    "students.hand_in": STUDENTS,
    "students.choose": STUDENTS,
    "students.late_cost": STUDENTS,
    "students.attempt": STUDENTS | STAFF,
    "students.status": STUDENTS | STAFF,
    "students.attempt_download": STUDENTS | STAFF,
    "students.grade": STUDENTS,
    "students.solutions": STUDENTS | STAFF,
    "students.solution_page": STUDENTS | STAFF,
    "students.leaderboard": STUDENTS | STAFF,
    "regrades.ask": STUDENTS,
    "regrades.queue": MARKERS,
    "marking.home": MARKERS,
    "marking.question": MARKERS,
    "marking.forget_comment": MARKERS,
    "marking.rubric": STAFF,
    "answers.next_answer": MARKERS,
    "answers.answer": MARKERS,
    "answers.save": MARKERS,
    "answers.notebook": MARKERS,
    "lms.home": STAFF,
    "lms.fetch": STAFF,
    "lms.choose_assignment": STAFF,
    "lms.decide_on_person": STAFF,
    "lms.use_again": STAFF,
    "course.home": STAFF,
    "course.check_again": STAFF,
    "course.back_up": STAFF,
    "course.changes": STAFF,
    "course.undo_change": STAFF,
    "assignment.home": STAFF,
    "long_work.release": STAFF,
    "long_work.make_preview": STAFF,
    "long_work.preview": STAFF,
    "long_work.take": STAFF,
    "long_work.grade_again": STAFF,
    "long_work.make_solutions": STAFF,
    "long_work.make_report": STAFF,
    "long_work.find_similar": STAFF,
    "long_work.report": STAFF,
    "long_work.similar": STAFF,
    "assignment.live": STAFF,
    "assignment.publish": STAFF,
    "assignment.withdraw": STAFF,
    "assignment.freeze": STAFF,
    "groups.download": STAFF,
    "groups.import_file": STAFF,
    "groups.move_student": STAFF,
    "groups.end": STAFF,
    "imports.extensions": STAFF,
    "imports.collect": STAFF,
    "roster.home": STAFF,
    "roster.import_file": STAFF,
    "roster.add": STAFF,
    "links.for_class": STAFF,
    "links.for_staff": STAFF,
    "links.for_student": STAFF,
    "student.home": STAFF,
    "student.attempt_files": STAFF,
    "student.edit": STAFF,
    "student.extend": STAFF,
    "student.accommodate": STAFF,
    "student.excuse": STAFF,
    "student.choose": STAFF,
    "student_work.hand_in": STAFF,
    "student_work.mend": STAFF,
    "student_work.correct_time": STAFF,
    "student_view.as_student": STAFF,
    "student_view.feedback": STAFF,
    "leaving.drop": STAFF,
    "leaving.rename": STAFF,
    "grades.home": STAFF,
    "grades.export": STAFF,
    "grades.take_scores": STAFF,
    "grades.remove": STAFF,
    "dates.save": STAFF,
    "dates.import_term": STAFF,
    "dates.download": STAFF,
    "settings.home": STAFF,
    "settings.save": STAFF,
}
_REFUSALS = {
    STUDENTS: "Only a student can do that.",
    STAFF: "This page is for staff.",
    MARKERS: "This page is for staff and markers.",
}


def require_role() -> None:
    if not request.endpoint or (roles := WHO_MAY.get(request.endpoint, frozenset())) is ANYONE:
        return
    if not flask.g.account:
        raise Unauthorized("Your session has ended." if "who" in session else "")
    if flask.g.account.role not in roles:
        raise Forbidden(_REFUSALS.get(roles, "This page is not for your role."))
