"""The MathML of a feedback page as LaTeX, since notebooks strip the one and typeset the other."""

import re

from bs4 import Tag

from mlcourse.reports.rendering import NAME_SPACE

_SPECIAL = {char: f"\\{char}" for char in "{}%#&_"} | {
    "\\": r"\backslash ",
    "$": r"\$",
    "<": r"\lt ",
    ">": r"\gt ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "‖": r"\| ",
    "·": r"\cdot ",
    "∑": r"\sum ",
    "∏": r"\prod ",
    "∫": r"\int ",
}
_ACCENTS = {"^": "hat", "¯": "bar", "―": "overline", "~": "tilde", "˙": "dot", "→": "vec"}
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "msub": "{%s}_{%s}",
    "munder": r"\mathop{%s}\limits_{%s}",
    "msup": "{%s}^{%s}",
    "mover": r"\mathop{%s}\limits^{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munderover": r"\mathop{%s}\limits_{%s}^{%s}",
}


def latex(element: Tag) -> str:
    children = [
        child
        for child in element.find_all(True, recursive=False)
        if child.get("width") != NAME_SPACE  # TeX puts that space in by itself.
    ]
    name, parts = element.name, [latex(child) for child in children]
    if name in ("mi", "mn", "mo", "mtext"):
        return _token(name, element.get_text())
    if name == "mover" and children[1:] and (accent := _ACCENTS.get(children[1].get_text())):
        return rf"\{accent}{{{parts[0]}}}"
    if name == "mfrac" and element.get("linethickness") == "0":
        return "{" + r" \atop ".join(parts) + "}"
    if name in _LAYOUTS and _LAYOUTS[name].count("%s") == len(parts):
        return _LAYOUTS[name] % tuple(parts)
    if name == "mroot" and len(parts) == 2:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    if name == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    joined = (" & " if name == "mtr" else " ").join(parts)
    return {"msqrt": rf"\sqrt{{{joined}}}", "mspace": r"\,", "mphantom": ""}.get(name, joined)


def _token(kind: str, text: str) -> str:
    if kind == "mtext" or re.fullmatch("[A-Za-z]{2,}", text):
        words = re.sub(r"[\\{}$%#&_^~<>`\s]", " ", text)
        return rf"\text{{{words}}}" if kind == "mtext" else rf"\operatorname{{{words}}}"
    return "".join(_SPECIAL.get(char, char) for char in " ".join(text.split()))
