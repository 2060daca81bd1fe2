"""What the form "Dates and rules" shows of an assignment, and what its fields stand for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flask import request

from mlcourse.actions.scheduling import RULE_LABELS
from mlcourse.course.errors import CourseError
from mlcourse.course.rules import Rules
from mlcourse.records.schedule import DATES, EVERYONE, unregistered_row
from mlcourse.records.sections import section_key, section_keys, section_names
from mlcourse.web.context import parts
from mlcourse.web.edits import shown_in
from mlcourse.web.local_times import field_text, moment_in, repeats
from mlcourse.web.staff.settings import zone_options
from mlcourse.web.typed import amount_in, typed

# Each of these lists says what holds when the time beside it is empty.
_WORDS = {"closes": "closing", "regrades_until": "regrades"}
_COUNTS = ("attempts", "attempts_per_hour")
MOST_ATTEMPTS = 100_000


@dataclass(frozen=True)
class DatesForm:
    """`row` is one of `scheduled_rows`. A section's fields are named as `due:Section A`."""

    row: Any
    rules: Rules
    zone: str

    def fields(self, sections: list[str]) -> dict[str, str]:
        """The text of each, as things are."""
        own, rules = self.row.given.get(EVERYONE, {}), self.rules
        found = {word: field_text(own.get(word), self.zone) for word in DATES}
        found |= {name: str(getattr(rules, name) or "") for name in _COUNTS}
        found |= {
            "closing": own["closes"] if isinstance(own.get("closes"), str) else "",
            "regrades_until": field_text(rules.regrades_until, self.zone),
            "regrades": "never" if rules.regrades_until == "never" else "",
            "feedback": rules.feedback,
            "counts": rules.counts,
            "leaderboard": "yes" if rules.leaderboard else "",
        }
        dated = {section_key(section): own for section, own in self.row.given.items()}
        for section in sections:
            own = dated.get(section_key(section), {})
            found |= {f"{word}:{section}": field_text(own.get(word), self.zone) for word in DATES}
        return found

    def sent(self, fields: Mapping[str, str], zone: str) -> dict[str, str]:
        """Those of the `fields` that the request has, in the same form."""
        found = {field: typed(field) for field in fields if field in request.form}
        for field, text in found.items():
            if (offset := typed(f"offset:{field}")) and offset in repeats(text, zone):
                found[field] = f"{text} {offset}"
        return found


def sections_sent() -> list[str]:
    fields = (field.partition(":") for field in request.form)
    return sorted({section for word, _, section in fields if word in DATES and section})


def label_of(field: str) -> str:
    word, _, section = field.partition(":")
    label = RULE_LABELS[next((name for name in _WORDS if _WORDS[name] == word), word)]
    return f"{label} of the section {section}" if section else label


def new_values(
    edited: Mapping[str, str], now: Mapping[str, str], zone: str
) -> dict[str, dict[str, Any]]:
    """By section, what the `edited` fields stand for."""
    found: dict[str, dict[str, Any]] = {EVERYONE: {}}
    texts = {**now, **edited}
    for field, text in edited.items():
        word, _, section = field.partition(":")
        value: Any = text
        if word in (*DATES, "regrades_until"):
            value = moment_in(text, zone, label_of(field))
        elif word in _COUNTS:
            value = amount_in(text, label_of(field), MOST_ATTEMPTS, is_whole=True)
            if value == 0:
                raise CourseError(f"{label_of(field)} must be above 0, or empty for no limit")
        elif word == "leaderboard":
            value = bool(text)
        found.setdefault(section, {})[word] = value
    own = found[EVERYONE]
    for time, word in _WORDS.items():
        if own.pop(word, None) and texts[time]:
            raise CourseError(f"empty {RULE_LABELS[time]}, or leave the list beside it as it was")
        if (time in edited or word in edited) and not texts[time]:
            own[time] = texts[word] or None
    return found


def dates_context(name: str) -> dict[str, Any]:
    """For staff/dates.html."""
    served = parts().served
    course, schedule = served.course, served.term.schedules[name]
    row = served.class_list.scheduled.get(name) or unregistered_row(name)
    texts = Counter(one.section for one in served.students())
    offered = {section_key(one): one for one in (*row.given, *section_names(texts)) if one}
    sizes = Counter[str]()
    for text, size in texts.items():
        sizes.update(dict.fromkeys(section_keys(text), size))
    form = DatesForm(row, schedule.rules, course.timezone or "UTC")
    return {
        "schedule": schedule,
        "values": form.fields(list(offered.values())),
        "sections": {offered[key]: sizes[key] for key in sorted(offered)},
        "left_out": sum(n for text, n in texts.items() if not schedule.for_section(text).is_set),
        "fixed": served.fixed_rules(name),
        "defaults": served.default_rules(name),
        "zone": form.zone,
        "zones": None if course.chosen_zone else zone_options(course),
        "repeats": repeats,
        "shown": shown_in,
    }
