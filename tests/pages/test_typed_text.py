"""Comments and written answers reach the page with nothing lost."""

import pytest
from pages.graded_class import PIXEL
from pages.reading import parse, text, texts

from mlcourse.judging.pictures import NOT_SHOWN, addresses_of
from mlcourse.reports.rendering import as_typed, written_answer

FORMULAS = [
    "w**2 + b**2",
    "a*b*c",
    "f[0](x)",
    "__init__",
    "x_1 + y_1",
    "(a+b)*(c+d)*x[0]",
    "θ**-1 + λ**.5",
]
ADDRESS = f"data:image/png;base64,{PIXEL}"


@pytest.mark.parametrize(
    "comment",
    [
        *FORMULAS,
        "<b> &amp; </div> <!-- x",
        r"C:\new\_x \\ \* \$5 and \$6",
        "for i in x:\n    if i:\n\treturn  i",
        "# of rows\n1) one\n7. seven\n- dash\n> 0\n---\n\n\nx[0](y) ![a](b) **so**",
        "from $5 to $10, or 5$ and 6$, or 5 $ and 6 $",
        "one ` alone, and\nanother `",
        "```",
    ],
)
def test_a_comment_stays_as_typed(comment):
    page = parse(as_typed(comment))
    assert (page.get_text(), page.find()) == (comment, None)


def test_code_and_mathematics_in_a_comment():
    comment = "$a*b*c$, `$x$ <i>`, ``a`b``\n```python\nif $a$:\n  b\n```\n$$\\frac{1}{2}\n$$ $ y $"
    page = parse(as_typed(comment))
    assert texts(page, "code") == ["$x$ <i>", "a`b"]
    assert page.pre.get_text() == "if $a$:\n  b\n"
    assert [math["display"] for math in page.select("math")] == ["inline", "block", "inline"]
    assert not parse(as_typed(r"$\href{//example.org}{x} \text{<img src=x>}$")).select("[href],img")


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(
    "around", ["so {} holds", "`{}`", "```\n{}\n```", "    {}", "- a\n    - {}", "**see {} here**"]
)
def test_a_written_answer_keeps_its_formulas(formula, around):
    assert formula in text(parse(written_answer(around.format(formula), {})))


def test_a_written_answer_is_still_markdown():
    page = parse(written_answer("**Yes**, (*all* of it)-**so**: $a*b*c$ and _this_.", {}))
    assert (texts(page, "strong"), texts(page, "em")) == (["Yes", "so"], ["all", "this"])
    assert "\\" not in text(page)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("image.png", "![image.png](attachment:image.png)"),
        ("plot (1).png", "![plot (1).png](attachment:plot%20(1).png)"),
        ("größe 9.41\u202fAM.png", "![](attachment:größe 9.41\u202fAM.png)"),
        ("a b.png", '![](<attachment:a b.png> "A title")'),
        ("a.png", '<img width="300" src="attachment:a.png"/>'),
        ("", f"![image.png]({ADDRESS})"),
    ],
)
def test_a_picture_shows_in_its_place(name, source):
    attached = addresses_of({name: {"image/png": PIXEL}} if name else {})
    page = parse(written_answer(f"Above\n\n{source}\n\nBelow", attached))
    assert texts(page, "p") == ["Above", "", "Below"]
    assert [picture["src"] for picture in page.select("img")] == [ADDRESS]


def test_a_picture_shows_once_however_often_the_text_names_it():
    for source in ("", "![](attachment:a) " * 9 + "![](attachment:picture-1)"):
        assert len(parse(written_answer(source, {"a": ADDRESS})).select("img")) == 1


@pytest.mark.parametrize(
    "address",
    ["https://example.org/a.png", "a.png", "attachment:a", "data:image/svg+xml;base64,AA"],
)
def test_no_other_picture_is_loaded(address):
    page = parse(written_answer(f"![]({address})", {}))
    assert (text(page), page.select("img")) == (NOT_SHOWN, [])
