"""TeX as MathML, spaced as TeX would space it, and in pieces that can wrap on a narrow screen."""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import escape

TAGS = {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"}
TAGS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
TAGS |= {"mphantom", "mpadded"}
ATTRIBUTES = {"display", "mathvariant", "stretchy", "accent", "linethickness", "width"}
ATTRIBUTES |= {"form", "lspace", "rspace"}
# Beside the name of a function, such as `log`.
_NAME_SPACE = "0.17em"
_BARS, _OPENING, _CLOSING = set("|‖"), set("([{"), set(")]}")
# A line may begin with one of these.
_RELATIONS, _SIGNS = set("=<>≤≥≈≠∝→⇒⟹⟺⇔"), set("+−±")
# A piece has at least so many symbols, so that a short formula stays whole.
_LEAST_SYMBOLS = 8


def mathml(latex: str, display: str) -> str:
    """`display` is "block" or "inline". What cannot be converted is shown as code."""
    try:
        tree = convert_to_element(latex.replace("{aligned}", "{align*}"), display=display)
        for row in tree.iter("mrow"):
            _space_as_tex(row)
        pieces = _pieces(tree[0])
        if display == "block":
            tree[:] = pieces  # The page's style lets them wrap.
            return _text(tree)
        return "".join(_text(_holding([piece], "math", **tree.attrib)) for piece in pieces)
    except Exception:  # It raises many kinds, and the text may be a student's.
        return f"<code>{escape(latex)}</code>"


def _text(tree: Element) -> str:
    # The library's own `convert` unescapes all text, where only its character references need that.
    return tostring(tree, encoding="unicode").replace("&amp;#x", "&#x")


def _holding(parts: list[Element], tag: str = "mrow", **attributes: str) -> Element:
    holder = Element(tag, attributes)
    holder.extend(parts)
    return holder


def _base(part: Element) -> Element:
    return part[0] if part.tag in ("msub", "msup", "msubsup") else part


def _operator(part: Element) -> str:
    base = _base(part)
    return html.unescape(base.text or "") if base.tag == "mo" else ""


def _nesting(parts: list[Element]) -> list[int]:
    """1 for each part that opens a bracket, and -1 for each that closes one. Bars alternate."""
    found: list[int] = []
    open_bars: set[str] = set()
    for sign in map(_operator, parts):
        if sign in _BARS:
            found.append(-1 if sign in open_bars else 1)
            open_bars ^= {sign}
        else:
            found.append((sign in _OPENING) - (sign in _CLOSING))
    return found


def _space_as_tex(row: Element) -> None:
    """Left alone, a browser spaces bars and the sign in `= -y` as operators, and joins `y ln p`."""
    parts = list(row)
    for bar in (_base(part) for part in parts if _operator(part) in _BARS):
        bar.attrib |= {"lspace": "0", "rspace": "0", "stretchy": bar.get("stretchy", "false")}
    for (before, step), (after, _) in pairwise(zip(parts, _nesting(parts), strict=True)):
        opens = before.tag == "mo" and step >= 0
        if opens and _operator(after) == "−":
            after.set("form", "prefix")
        if (_is_name(before) and after.tag != "mo") or (_is_name(after) and not opens):
            row.insert(list(row).index(after), Element("mspace", width=_NAME_SPACE))


def _is_name(part: Element) -> bool:
    base = _base(part)
    return base.tag == "mi" and bool(re.fullmatch("[a-z]{2,}", base.text or ""))


def _is_gap(part: Element) -> bool:
    """A wide space, or some words."""
    is_phrase = part.tag == "mtext" and len(html.unescape(part.text or "").split()) > 1
    return is_phrase or part.get("width") in ("1em", "2em")


def _pieces(row: Element) -> list[Element]:
    """Cut before a relation or a sign, or after a gap, but never inside brackets."""
    parts, depth = list(row), 0
    pieces: list[list[Element]] = [[]]
    for part, step in zip(parts, _nesting(parts), strict=True):
        last = pieces[-1]
        is_infix = part.tag == "mo" and _operator(part) in _RELATIONS | _SIGNS
        is_infix = is_infix and part.get("form") != "prefix"
        follows_gap = bool(last) and _is_gap(last[-1]) and not _is_gap(part)
        is_long = sum(len(one) == 0 for own in last for one in own.iter()) >= _LEAST_SYMBOLS
        if depth <= 0 and (follows_gap or (is_infix and is_long)):
            pieces.append([])
            if is_infix:
                part.set("form", "infix")
        pieces[-1].append(part)
        depth += step
    return [_holding(piece) for piece in pieces]
