"""What passes between student code and the judge: how it is sent, compared and written as code.

A new type of value is one `ValueType` in the table below.
"""

from mlcourse.notebook_kit.values import (
    containers,
    numbers,
    objects,
    sparse,
    symbolic,
    tables,
    tensors,
    times,
)
from mlcourse.notebook_kit.values.base import (
    TYPES,
    Foreign,
    Unwritable,
    as_data,
    brief,
    close,
    conform,
    count_not_finite,
    describe,
    difference,
    holds_floats,
    is_plain,
    rebuilt,
    same_labels,
    size,
    snapshot,
    unknown_type,
)
from mlcourse.notebook_kit.values.numbers import (
    as_array,
    is_tensor,
    near,
    numeric,
    same_data,
    within,
)
from mlcourse.notebook_kit.values.symbolic import Formula
from mlcourse.notebook_kit.values.tensors import fresh_copy
from mlcourse.notebook_kit.values.writing import Writer

TYPES += [
    containers.Nothing(),
    times.Missing(),
    times.Time(),
    times.Interval(),
    numbers.Array(),
    symbolic.Symbolic(),
    numbers.Number(),
    containers.Text(),
    tables.Frame(),
    tables.Labels(),
    sparse.Sparse(),
    numbers.OtherTable(),
    containers.Dict(),
    containers.Set(),
    tensors.OtherArray(),
    containers.Sequence(),
    objects.Unknown(),
]

__all__ = [
    "Foreign",
    "Formula",
    "Unwritable",
    "Writer",
    "as_array",
    "as_data",
    "brief",
    "close",
    "conform",
    "count_not_finite",
    "describe",
    "difference",
    "fresh_copy",
    "holds_floats",
    "is_plain",
    "is_tensor",
    "near",
    "numeric",
    "rebuilt",
    "same_data",
    "same_labels",
    "size",
    "snapshot",
    "unknown_type",
    "within",
]
