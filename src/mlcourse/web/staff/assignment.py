"""One assignment's page."""

from collections import Counter

import flask

from mlcourse.records.attempts import receipts
from mlcourse.web.context import page, parts, visible_assignment
from mlcourse.web.live import picture_of
from mlcourse.web.staff.course import _problems
from mlcourse.web.views import AssignmentView

routes = flask.Blueprint("assignment", __name__, url_prefix="/staff")


@routes.get("/assignments/<name>")
def home(name: str) -> str:
    (handout, row), served = visible_assignment(name), parts().served
    here = [who for who in list(served.log.by_student) if receipts(served.log.of(name, who))]
    views = [AssignmentView(handout, served.standings(who)[name]) for who in here]
    return page(
        "staff/assignment",
        handout=handout,
        window=row.window,
        views=sorted(views, key=lambda view: view.attempts[-1].attempt.order, reverse=True),
        absent=[one for one in served.students() if not receipts(served.log.of(name, one.id))],
        elsewhere=set(served.course.submitters(name)),
        statuses=Counter(seen.status for view in views for seen in view.attempts),
        picture=picture_of(name, views),
        finals=parts().grades.of_class(name) if row.window.rules.published else {},
        problems=_problems(),
    )
