"""Names of NumPy 1.26 and SciPy 1.13, as in Anaconda 2024, that no shipped set of libraries has.

Only those that compute something are here.
"""

import ctypes
import gc
import importlib
import math
import sys
from typing import Any

import numpy as np

_EXCEPTIONS = ("RankWarning", "ComplexWarning", "VisibleDeprecationWarning", "AxisError")
_NUMPY: dict[str, Any] = {
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **dict.fromkeys(("NaN", "NAN"), np.nan),
    **dict.fromkeys(("complex_", "cfloat"), np.complex128),
    "NINF": -np.inf,
    "PZERO": 0.0,
    "NZERO": -0.0,
    "float_": np.float64,
    "longfloat": np.longdouble,
    "string_": np.bytes_,
    "unicode_": np.str_,
    "alltrue": np.all,
    "sometrue": np.any,
    "product": np.prod,
    "cumproduct": np.cumprod,
    "round_": np.round,
    "mat": np.asmatrix,
    "math": math,
    **{name: value for name, value in vars(np.exceptions).items() if name in _EXCEPTIONS},
    "asfarray": lambda a, dtype=float: np.asarray(
        a, dtype if np.issubdtype(dtype, np.inexact) else float
    ),
    "msort": lambda a: np.sort(a, axis=0),
}
# `from numpy import *` must not take these from a student who has them from elsewhere.
_NOT_FOR_STAR = ("product", "mat", "math")
_INTEGRATE = {"trapz": "trapezoid", "cumtrapz": "cumulative_trapezoid", "simps": "simpson"}


def restore_old_names() -> None:
    """Call once the libraries are loaded. SciPy's names come back only if it is among them."""
    missing = {name: value for name, value in _NUMPY.items() if name not in vars(np)}
    vars(np).update(missing)
    vars(np)["__all__"] += [name for name in missing if name not in _NOT_FOR_STAR]
    _add_methods(np.ndarray, ptp=np.ptp)
    if "scipy" in sys.modules:
        integrate = vars(importlib.import_module("scipy.integrate"))
        for old, new in _INTEGRATE.items():
            integrate.setdefault(old, integrate[new])


def _add_methods(cls: type, **methods: Any) -> None:
    """Add methods to a compiled class, for which Python has no other way."""
    (members,) = gc.get_referents(vars(cls))
    members.update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))
