"""Show a step of a derivation as mathematics."""

import re
from contextlib import suppress
from typing import Any

from mlcourse.notebook_kit.checking.report import show_rich


def typeset_step(name: str, step: Any) -> None:
    """Nothing, for what is no expression. The check says what it is."""
    import sympy

    with suppress(Exception):
        step = (
            sympy.Matrix(step)
            if isinstance(step, list | tuple)
            else sympy.sympify(step, strict=True)
        )
        symbols = {symbol: _typeset(str(symbol)) for symbol in step.free_symbols}
        latex = f"$\\displaystyle {_typeset(name)} = {sympy.latex(step, symbol_names=symbols)}$"
        show_rich({"text/latex": latex, "text/plain": f"{name} = {step}"})


def _typeset(name: str) -> str:
    import sympy

    if slope := re.fullmatch(r"d([a-z]+\d?)_d([a-z])", name):
        return rf"\frac{{\partial\,{_typeset(slope[1])}}}{{\partial {slope[2]}}}"
    spelt = {"lam": "lambda", "chi2": "chi^2"}.get(name, name.replace("_hat", "hat"))
    latex = sympy.latex(sympy.Symbol(spelt))
    is_word = not latex.startswith("\\") and len(name.split("_")[0]) > 1
    return rf"\,\textsf{{{name.replace('_', ' ')}}}" if is_word else latex
