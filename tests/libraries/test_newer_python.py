"""Colab's Python allows f-strings that 3.11 cannot read."""

import subprocess
import sys

import pytest

from mlcourse.sandbox.runner.newer_python import readable_here

NAMES = {"row": {"a": 1.5, "it's": 2, "}:": 3}, "words": ["x", "y"], "width": 6}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('f"{row["a"]:.2f} and {row["it\'s"]}"', "1.50 and 2"),
        (r"""f'{'\n'.join(words)}'""", "x\ny"),
        ('f"{{{row["}:"]}}} {row["a"]:>{width}} {row["a"]!r}"', "{3}    1.5 1.5"),
        ('f"{f"{row["a"]:.0f}é"!r:>6}" "{x}"  # it\'s "', "  '2é'{x}"),
        (
            r'''rf"\d{row["a"]}" f"\N{BULLET}{words[0:1]} {"a" if width != 1 else "b"}"''',
            r"\d1.5•['x'] a",
        ),
    ],
)
def test_a_newer_f_string_gives_the_same_text(code, expected):
    assert eval(readable_here(code), dict(NAMES)) == expected


@pytest.mark.parametrize("code", ['x = "{"\nif"a": y = f"{x:#x}"  # \'', 'f"{row["a"', "'''"])
def test_other_code_is_left_as_it_is(code):
    assert readable_here(code) == code


def test_libraries_that_use_typing_extensions_load_after_the_newer_names():
    code = (
        "from mlcourse.sandbox.runner.newer_python import add_newer_names\n"
        "add_newer_names()\n"
        "import typing, typing_extensions as more\n"
        "more.ParamSpec('P'), more.TypeVar('T'), typing.TypeAliasType"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
