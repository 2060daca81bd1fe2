"""A small working exercise of each kind, as text to put into a course under another name."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).with_name("starter")
_OWN_SOLUTIONS = "from mlcourse.authoring.starter import solutions\n"
_NUMPY, _ARRAY = "import numpy as np", "from mlcourse.exercises import Array"
_MEAN_ERROR = r"""## How far off are the predictions?

A model predicts $\hat y_i$ where the truth is $y_i$. The **mean absolute error** is the average
size of its errors, in the units of $y$:

$$\mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} |y_i - \hat y_i|$$

Implement it."""


@dataclass(frozen=True)
class Starter:
    """`name` is its reference's in starter/solutions.py, and `file` holds its declaration.

    The set-up cell needs its `imports`. The solutions need those, and the `annotations` too.
    """

    name: str
    file: str
    prose: str
    imports: tuple[str, ...] = (_NUMPY,)
    annotations: tuple[str, ...] = (_ARRAY,)

    def reference(self, name: str) -> str:
        text = (_FOLDER / "solutions.py").read_text()
        (node,) = (n for n in ast.parse(text).body if getattr(n, "name", "") == self.name)
        return self._renamed(f"{ast.get_source_segment(text, node)}\n", name)

    def declaration(self, name: str, module: str) -> str:
        """It imports the course's solutions in place of its own."""
        before, after = (_FOLDER / self.file).read_text().split(_OWN_SOLUTIONS)
        before, after = self._renamed(before, name), self._renamed(after, name)
        return before + after.replace("\n", f"\nfrom solutions import {module} as solutions\n", 1)

    def other_names(self) -> set[str]:
        """Those that its code uses for something else."""
        tree = ast.parse("\n".join([self.reference(self.name), self.declaration(self.name, "_")]))
        names = {getattr(node, field, "") for node in ast.walk(tree) for field in ("id", "name")}
        return names - {self.name}

    def _renamed(self, text: str, name: str) -> str:
        return re.sub(rf"\b{self.name}\b", name, text)


STARTERS = {
    "function": Starter("mean_absolute_error", "function.py", _MEAN_ERROR),
    "class": Starter(
        "MeanRemover",
        "model.py",
        "## Centring the columns\n\nLearn each column's mean from the training data, and "
        "subtract the same means from any later rows.",
    ),
    "scored": Starter(
        "predict_new_rows",
        "scored.py",
        "## A prediction\n\nUse any method. It is scored on data that you have not seen.",
        imports=(_NUMPY, "from sklearn.linear_model import LinearRegression"),
    ),
    "variable": Starter(
        "standard_error",
        "variable.py",
        "## How precise is a mean?\n\nUse the sample standard deviation, which divides by $n - 1$.",
        annotations=(),
    ),
    "derivation": Starter(
        "best_weight",
        "derivation.py",
        "## The best weight\n\nDifferentiate by hand, and type each step as a formula.",
        imports=("import sympy as sp",),
        annotations=("from mlcourse.exercises import Steps",),
    ),
    "plot": Starter(
        "plot_losses",
        "plot.py",
        "## A learning curve\n\nA logarithmic axis shows small losses as clearly as large ones.",
        imports=("import matplotlib.pyplot as plt", _NUMPY),
    ),
    "choice": Starter(
        "effects_of_a_penalty", "choice.py", "## What a penalty does", imports=(), annotations=()
    ),
    "written": Starter("why_a_test_set", "written.py", "## Explain", imports=(), annotations=()),
}
