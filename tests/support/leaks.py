"""Find secret numbers and code in a page or notebook, however they are formatted there."""

import ast
import html
import json
import re
from decimal import Decimal

import numpy as np
from bs4 import BeautifulSoup

from mlcourse.exercises.sources import definition_of

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
# Chance will match neither one number to this many digits, nor a run of rougher ones.
DIGITS_ALONE, RUN, DIGITS_IN_A_RUN = 5, 4, 2


def text_of_page(page):
    """What a reader sees, and then the markup, which may hold more."""
    return BeautifulSoup(page, "html.parser").get_text() + "\n" + html.unescape(page)


def text_of_notebook(path):
    def texts(item):
        if isinstance(item, dict):
            item = [*item.values()]
        elif isinstance(item, list) and all(isinstance(line, str) for line in item):
            return "".join(item)
        return "\n".join(map(texts, item)) if isinstance(item, list) else str(item)

    return texts(json.loads(path.read_text()))


def numbers_in(text):
    return [Decimal(one) for one in re.findall(NUMBER, text)]


def leaked_numbers(text, hidden, public=()):
    """The numbers in `text` that are `hidden` ones, rounded or cut at the precision shown."""
    shown = numbers_in(text)
    hidden, public = np.abs(hidden), np.abs(np.array(public, float))

    def matches(number, values, digits):
        _, figures, exponent = number.as_tuple()
        margin = max(float(f"1e{exponent}"), 1e-15 * min(float(number), 1e300))
        return (np.abs(values - float(number)) < margin) & (len(figures) >= digits)

    found = [
        number
        for number in set(shown)
        if matches(number, hidden, DIGITS_ALONE).any()
        and not matches(number, public, DIGITS_ALONE).any()
    ]
    runs = np.zeros(len(hidden), int)
    for number in shown:
        runs = (np.r_[0, runs[:-1]] + 1) * matches(number, hidden, DIGITS_IN_A_RUN)
        if runs.max() >= RUN:
            found.append(number)
    return found


def _tokens(text):
    """Without spaces, quotes, brackets and commas, and with one spelling for each number."""
    found = re.findall(rf"([^\W\d]\w*)|({NUMBER})|([^\s\\'\"(),])", text)
    return f" {' '.join(name or sign or str(float(number)) for name, number, sign in found)} "


def functions_of(reference):
    """The syntax tree of a function, or of each method of a class."""
    node = definition_of(reference)
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return [one for one in members if isinstance(one, ast.FunctionDef)]


def leaked_code(text, definitions, public=""):
    """The statements of these functions that are in `text`, and not in the `public` text."""
    lines = [line for definition in definitions for line in definition.body[1:]]
    inner = [part for line in lines for part in ast.walk(line) if isinstance(part, ast.stmt)]
    # A short one from inside a loop, such as `break`, is also a word of English.
    lines += [part for part in inner if len(_tokens(ast.unparse(part)).split()) > 4]
    text, public = _tokens(text), _tokens(public)
    codes = set(map(ast.unparse, lines))
    return [code for code in codes if _tokens(code) in text and _tokens(code) not in public]
