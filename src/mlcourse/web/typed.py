"""What a person typed into a form."""

from flask import request

from mlcourse.course.errors import CourseError


def typed(field: str) -> str:
    return as_typed(request.form.get(field, ""))


def as_typed(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def number_in(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").replace("−", "-")) if text else None
    except ValueError:
        number = float("nan")
    if number is not None and not abs(number) < 1e9:
        raise CourseError(f"{text[:40]!r} is not a number")
    return number


def amount_in(text: str, label: str, most: float, is_whole: bool = False) -> float | None:
    """A number from 0 to `most`, as an int if it is whole. `label` names its field in an error."""
    kind = "a whole number" if is_whole else "a number"
    wrong = CourseError(f"{label} must be {kind} from 0 to {most}, not {text[:40]!r}")
    try:
        number = number_in(text.removesuffix("%").strip() or text)
    except CourseError:
        raise wrong from None
    if number is not None and not (0 <= number <= most and (number.is_integer() or not is_whole)):
        raise wrong
    return int(number) if number is not None and number.is_integer() else number
