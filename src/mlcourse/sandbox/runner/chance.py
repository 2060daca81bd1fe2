"""Make code that draws random numbers without a seed do the same in every run."""

import os
import random
import sys
from typing import Any

import numpy as np

from mlcourse.sandbox.runner.pytorch import seed_torch

_entropy = random.Random(0)
_seed = random.Random.seed


def fix_chance() -> None:
    """Seed every source of chance. Each generator that has no seed still gets its own stream."""
    _entropy.seed(0)
    # NumPy's generators and the `secrets` module draw from the second.
    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes
    random.Random.seed = _seed_repeatably  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    random.seed()
    np.random.seed()
    seed_torch()
    if sympy := sys.modules.get("sympy.core.random"):
        sympy.seed(0)


def _seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, _entropy.getrandbits(128) if a is None else a, version)
