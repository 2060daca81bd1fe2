"""What the Settings page has set. It is kept as data, and laid over nbgrader_config.py.

Each value holds only while the config says what it said then. So the later word counts.
"""

import json
from pathlib import Path
from typing import Any, TypedDict

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically

SETTINGS_FILE = "settings-page.json"
ZONE, ADDRESS = "Exchange.timezone", "Server.url"
GROUPS, LETTERS = "FinalGrade.groups", "FinalGrade.letters"
# All that the page can set, with its name in a sentence.
LABELS = {
    ZONE: "the time zone",
    ADDRESS: "the address",
    "LatePolicy.grace_minutes": "the minutes of grace",
    "LatePolicy.percent_per_day": "the percentage lost each day",
    "LatePolicy.zero_after_days": "the days after which work scores 0",
    "LatePolicy.slip_days": "the slip days",
    "LatePolicy.slip_days_at_once": "the most slip days for one assignment",
    GROUPS: "the final grade's groups",
    LETTERS: "the letters",
    "Marking.anonymous": "anonymous marking",
    "Marking.markers": "the markers",
}


class SetOnPage(TypedDict):
    value: Any
    config_said: Any


PageSettings = dict[str, SetOnPage]


def read_page_settings(root: Path) -> PageSettings:
    try:
        found = json.loads((root / SETTINGS_FILE).read_bytes())
        return {
            name: SetOnPage(value=one["value"], config_said=one["config_said"])
            for name, one in found.items()
            if LABELS[name]
        }
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{root / SETTINGS_FILE} is damaged ({type(error).__name__}: {error}); restore it, "
            "or delete it and fill in the Settings page again"
        ) from error


def write_page_settings(root: Path, settings: PageSettings) -> None:
    write_atomically(root / SETTINGS_FILE, json.dumps(settings, indent=2) + "\n")


def said_by(config: Config, name: str) -> Any:
    """Its value as JSON would keep it, or None."""
    section, key = name.split(".")
    value = config.get(section, {}).get(key)
    return json.loads(json.dumps(value, default=_as_data, skipkeys=True))


def _as_data(value: Any) -> Any:
    if isinstance(value, LazyConfigValue):
        return value.to_dict()
    return sorted(map(str, value)) if isinstance(value, set | frozenset) else str(value)


def in_force(config: Config, settings: PageSettings) -> PageSettings:
    return {n: one for n, one in settings.items() if one["config_said"] == said_by(config, n)}


def laid_over(config: Config, settings: PageSettings) -> Config:
    """`config` itself stays as it is."""
    merged = Config(config) if settings else config
    for name, one in settings.items():
        section, key = name.split(".")
        merged[section] = Config({**merged.get(section, {}), key: one["value"]})
    return merged
