"""What an assignment's page shows of its groups."""

from typing import Any

from mlcourse.lms.group_files import in_order
from mlcourse.web.context import parts


def groups_context(name: str) -> dict[str, Any]:
    """Scores from outside have no groups."""
    served = parts().served
    known = served.class_list
    own = known.groups.on(name)
    groups = sorted(set(own.values()), key=lambda group: in_order(group.name))
    return {
        "takes_groups": name in served.course.assignments(),
        "groups": {one.name: [known.people[who] for who in one.members] for one in groups},
        "in_no_group": [one for one in served.students() if one.id not in own],
    }
