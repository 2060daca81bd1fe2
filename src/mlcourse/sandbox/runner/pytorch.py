"""Prepare PyTorch for a notebook that uses it, and never import it for one that does not."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def seed_torch() -> None:
    """Now if it is loaded, and otherwise as soon as it is."""
    if torch := sys.modules.get("torch"):
        _seed(torch)
    elif _SeedOnImport not in sys.meta_path:
        sys.meta_path.insert(0, _SeedOnImport)


def _seed(torch: Any) -> None:
    torch.manual_seed(0)
    torch.seed = torch.random.seed = lambda: torch.manual_seed(0).initial_seed()


class _SeedOnImport:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "torch" else None
        loader: Any = spec and spec.loader
        if loader:
            execute = loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                if hasattr(module, "manual_seed"):  # A student's own torch.py has none.
                    _seed(module)

            loader.exec_module = execute_and_seed
        return spec


def warm_torch() -> None:
    """The first optimiser imports PyTorch's compiler, which takes seconds of a student's time."""
    if torch := sys.modules.get("torch"):
        weight = torch.zeros(2, 2, requires_grad=True)
        weight.grad = torch.ones(2, 2) @ torch.ones(2, 2)
        optimiser = torch.optim.SGD([weight], lr=0.1)
        optimiser.step()
        optimiser.zero_grad()
