"""Functions and other objects. They can be arguments, and are never results."""

from typing import Any

from mlcourse.notebook_kit.values.base import Foreign, ValueType, wrong_type
from mlcourse.notebook_kit.values.writing import Writer


class Unknown(ValueType):
    classes = (object,)
    code = 3
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        return value if type(value) is Foreign else Foreign(type(value).__name__)

    def lost(self, data: Any) -> str:
        return data.type_name if isinstance(data, Foreign) else ""

    def send(self, data: Any) -> bytes:
        return data.type_name.encode(errors="replace")

    def receive(self, sent: Any) -> Any:
        return Foreign(str(sent[:80], errors="replace"))

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        raise wrong_type(got, expected)

    def describe(self, data: Any) -> str:
        return f"an object of type {self.lost(data) or type(data).__name__}"

    def source(self, value: Any, writer: Writer) -> str:
        return writer.routine(value)
