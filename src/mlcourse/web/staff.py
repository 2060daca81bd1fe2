"""The pages that only staff see."""

from collections import Counter

import flask
from werkzeug.wrappers import Response

from mlcourse.web.context import page, parts, visible_assignment
from mlcourse.web.live import picture_of
from mlcourse.web.sessions import require_staff
from mlcourse.web.views import AssignmentView

routes = flask.Blueprint("staff", __name__, url_prefix="/staff")
routes.before_request(require_staff)


def _problems() -> list[str]:
    return [*parts().desk.problems, *parts().passback.problems]


@routes.get("")
def home() -> str:
    term, attempts = parts().term, parts().desk.attempts
    rows = [(h, term.window(h.name, ""), attempts.at(h.name)) for h in term.handouts()]
    return page(
        "staff",
        rows=rows,
        students=len(term.students()),
        problems=_problems(),
        lms=parts().passback.roster_note if term.settings.platforms else None,
    )


@routes.get("/assignments/<name>")
def live(name: str) -> str:
    handout, window = visible_assignment(name)
    term, attempts = parts().term, parts().desk.attempts.at(name)
    latest_first = sorted(attempts, key=lambda who: attempts[who][-1].received, reverse=True)
    elsewhere = set(term.course.submitters(name)) - set(attempts)
    return page(
        "live",
        handout=handout,
        window=window,
        views=[AssignmentView(handout, who, term.window(name, who)) for who in latest_first],
        absent=[one for one in term.students() if one.id not in attempts],
        elsewhere=elsewhere,
        statuses=Counter(one.status for own in attempts.values() for one in own),
        picture=picture_of(attempts.values()),
        finals=parts().grades.recent(name) if window.rules.published else {},
        problems=_problems(),
    )


@routes.post("/roster")
def fetch_roster() -> Response:
    parts().passback.fetch_rosters()
    return flask.redirect(flask.url_for(".home"), 303)
