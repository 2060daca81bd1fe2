"""What passes between student code and the judge: how it is sent, compared and printed."""

from mlcourse.values.compare import (
    close,
    conform,
    count_not_finite,
    describe,
    holds_floats,
    near,
    numeric,
    rebuilt,
    same_data,
    within,
)
from mlcourse.values.data import Foreign, Formula, as_data, snapshot, unknown_type
from mlcourse.values.text import literal, show

__all__ = [
    "Foreign",
    "Formula",
    "as_data",
    "close",
    "conform",
    "count_not_finite",
    "describe",
    "holds_floats",
    "literal",
    "near",
    "numeric",
    "rebuilt",
    "same_data",
    "show",
    "snapshot",
    "unknown_type",
    "within",
]
