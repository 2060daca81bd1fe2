"""Times in `datetime-local` fields, which name no zone, and so are in doubt when clocks change."""

from datetime import UTC, datetime

from mlcourse.course.errors import CourseError
from mlcourse.course.times import possible_moments, zone_named


def field_text(moment: object, zone: str) -> str:
    """Empty for what is no time. One that the clocks repeat has its offset after a space."""
    if not isinstance(moment, datetime):
        return ""
    local = moment.replace(tzinfo=UTC).astimezone(zone_named(zone))
    text = local.replace(tzinfo=None).isoformat(timespec="minutes")
    return f"{text} {local:%z}" if repeats(text, zone) else text


def repeats(text: str, zone: str) -> dict[str, str]:
    """For a time that comes twice, each one's offset and its name."""
    try:
        local = datetime.fromisoformat(text).replace(tzinfo=zone_named(zone))
    except ValueError:
        return {}
    first, second = local, local.replace(fold=1)
    if first.timestamp() >= second.timestamp():
        return {}
    return {f"{first:%z}": f"The first ({first:%Z})", f"{second:%z}": f"The second ({second:%Z})"}


def moment_in(text: str, zone: str, label: str) -> datetime | None:
    """The reverse of `field_text`. `label` names the field in an error."""
    if not text:
        return None
    try:
        moment, *others = possible_moments(text, zone)
    except CourseError as error:
        raise CourseError(f"{label}: {error}") from error
    shown = text.replace("T", " ")
    if not 1970 <= moment.year < 9000:
        raise CourseError(f"{label}: check the year of {shown}")
    if others and repeats(text, zone):
        raise CourseError(f"{label}: the clocks go back, so {shown} comes twice; choose which")
    if others:
        raise CourseError(f"{label}: the clocks go forward, so there is no {shown} in {zone}")
    return moment
