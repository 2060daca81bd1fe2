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
