"""Write values as the code that a student would type to make them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mlcourse.notebook_kit.values.base import Unwritable, type_of

WIDTH = 64
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "sparse": "from scipy import sparse",
    "torch": "import torch",
    "datetime": "import datetime",
}


class Writer:
    """Floats are exact, unless `digits` is set. `above` holds statements that must come first."""

    def __init__(self, digits: int | None = None) -> None:
        self.digits = digits
        self.above: list[str] = []

    def __call__(self, value: Any) -> str:
        return type_of(value).source(value, self)

    def exactly(self, label: Any) -> str:
        exact = Writer()
        exact.above = self.above
        return exact(label)

    def need(self, statement: str) -> None:
        if statement not in self.above:
            self.above.append(statement)

    def name(self, dotted: str) -> str:
        """Such as `np.array`, with its import noted."""
        self.need(IMPORTS[dotted.partition(".")[0]])
        return dotted

    def floats(self, array: np.ndarray) -> np.ndarray:
        """What to write in place of these floats, which belong together."""
        return array if self.digits is None else rounded(array, self.digits)

    def routine(self, value: Any) -> str:
        """A function, a class or an estimator."""
        raise Unwritable(type(value).__name__)


def rounded(array: np.ndarray, digits: int) -> np.ndarray:
    entries = [float(f"{entry:.{digits}g}") for entry in array.ravel().tolist()]
    return np.reshape(entries, array.shape)


def enclosed(opening: str, items: Iterable[str], closing: str) -> str:
    """The items with commas between, broken into lines that start under the first."""
    lines = [""]
    for item in items:
        if lines[-1] and ("\n" in lines[-1] + item or len(lines[-1]) + len(item) > WIDTH):
            lines[-1] += ","
            lines.append("")
        lines[-1] += f", {item}" if lines[-1] else item
    return prefixed(opening, "\n".join(lines)) + closing


def prefixed(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))
