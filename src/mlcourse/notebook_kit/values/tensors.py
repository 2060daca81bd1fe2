"""PyTorch's tensors, and any other object with `__array__`. As results, they are plain arrays."""

import copy
import sys
from typing import Any

import numpy as np

from mlcourse.notebook_kit.values.base import Unwritable
from mlcourse.notebook_kit.values.numbers import Array, as_array, is_tensor, nested
from mlcourse.notebook_kit.values.writing import Writer, enclosed


class OtherArray(Array):
    code = 0

    def recognises(self, cls: type) -> bool:
        return hasattr(cls, "__array__")

    def reduce(self, value: Any, depth: int) -> Any:
        return super().reduce(as_array(value), depth)

    def snapshot(self, value: Any) -> Any:
        """A gradient that is left on a tensor is no change to it."""
        return super().snapshot(as_array(value)) if is_tensor(value) else id(value)

    def size(self, value: Any) -> int:
        return as_array(value).size

    def source(self, value: Any, writer: Writer) -> str:
        if not is_tensor(value) or value.is_complex() or value.is_sparse:
            raise Unwritable(type(value).__name__)
        array, more = as_array(value), []
        if array.dtype.kind == "f":
            # By way of text, since a float32 has many more digits once it is a float64.
            array = writer.floats(array.astype(str).astype(float))
        if str(value.dtype) not in ("torch.float32", "torch.int64", "torch.bool") or not array.size:
            more.append(f"dtype={value.dtype}")
        if value.requires_grad and value.is_leaf:
            more.append("requires_grad=True")
        if not array.size:
            return enclosed(writer.name("torch.zeros("), [str(array.shape), *more], ")")
        text = enclosed(writer.name("torch.tensor("), [nested(array, writer), *more], ")")
        if type(value).__name__ == "Parameter" and value.requires_grad:
            return enclosed("torch.nn.Parameter(", [text], ")")
        return text


def fresh_copy(value: Any) -> Any:
    """A deep copy. PyTorch makes none of a tensor that was computed with gradients."""
    copies: dict[int, Any] = {}
    seen, pending = {id(value)}, [value] if "torch" in sys.modules else []
    for one in pending:
        if is_tensor(one) and not one.is_leaf:
            copies[id(one)] = one.detach().clone()
        elif isinstance(one, dict | list | tuple):
            inside = one.values() if isinstance(one, dict) else one
            pending += [item for item in inside if id(item) not in seen]
            seen.update(map(id, inside))
    return copy.deepcopy(value, copies)


def is_single_precision(numbers: np.ndarray) -> bool:
    """Whether these floats all fit into a float32, and several of them need most of its bits."""
    finite = numbers[np.isfinite(numbers)]
    fraction = np.frexp(finite[finite % 1 != 0])[0]
    return bool(not (fraction * 2**24 % 1).any() and np.count_nonzero(fraction * 2**18 % 1) > 1)
