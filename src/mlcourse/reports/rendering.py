"""Templates, and Markdown with mathematics that needs neither script nor network."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
import mistune
import nh3
from markupsafe import Markup, escape

from mlcourse.judging.pictures import NOT_SHOWN, PLAIN_NAME, gather_pictures
from mlcourse.reports.mathematics import ATTRIBUTES, TAGS, mathml
from mlcourse.reports.page_words import on_page
from mlcourse.reports.typed import CODE_OR_MATHS, DISPLAYED, SPACED, keep_operators

_HAS_LONG_FORMULA = r"(?=(?:(?!</p>).)*?<math(?:(?!</math>).){300})"
_MAY_SCROLL = re.compile(
    rf'<(?:pre|table|math(?=[^<>]*display="block")|p\b{_HAS_LONG_FORMULA})\b', re.DOTALL
)
# No picture's address passes this. `written_answer` puts in the student's own afterwards.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | TAGS,
    attributes={"a": {"href"}, "img": {"alt"}, **dict.fromkeys(TAGS, ATTRIBUTES)},
)


class _Renderer(mistune.HTMLRenderer):
    def inline_math(self, text: str) -> str:
        return mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return mathml(text, "block")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        own = re.fullmatch(f"attachment:({PLAIN_NAME})", url)
        return f'<img alt="{own[1]}">' if own else NOT_SHOWN


def _jupyter_math(md: mistune.Markdown) -> None:
    def parse(inline: Any, found: re.Match[str], state: Any) -> int:
        kind = "inline_math" if found["spaced"] else "block_math"
        latex = found["spaced"] or found["dollars"] or found["environment"]
        state.append_token({"type": kind, "raw": latex})
        return found.end()

    md.inline.register("jupyter_math", f"{DISPLAYED}|{SPACED}", parse, before="escape")


_to_html = mistune.create_markdown(
    renderer=_Renderer(escape=True), plugins=["math", "table", _jupyter_math]
)


class _LessonRenderer(_Renderer):
    image = mistune.HTMLRenderer.image

    def safe_url(self, url: str) -> str:
        return str(escape(url))  # The cleaner decides.

    def block_code(self, code: str, info: str | None = None) -> str:
        return (
            str(highlighted(code)) if info in ("python", "py") else super().block_code(code, info)
        )


_lesson_to_html = mistune.create_markdown(
    renderer=_LessonRenderer(escape=False),
    plugins=["math", "table", "strikethrough", _jupyter_math],
)
_LESSON_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | TAGS,
    attributes={
        "a": {"href"},
        "img": {"alt", "src", "width"},
        "span": {"class"},
        "ol": {"start"},
        **dict.fromkeys(("td", "th"), {"style", "colspan", "rowspan"}),
        **dict.fromkeys(TAGS, ATTRIBUTES | {"columnalign", "displaystyle"}),
    },
    url_schemes={"http", "https", "mailto", "attachment", "data"},
    filter_style_properties={"text-align"},
)


def lesson_html(html: str) -> Markup:
    return Markup(_LESSON_CLEANER.clean(html))


def lesson_markdown(text: str) -> Markup:
    """For the course's own prose, which may hold HTML and pictures as in Jupyter."""
    return lesson_html(str(_lesson_to_html(text)))


def highlighted(code: str) -> Markup:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    marked = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup(f"<pre>{marked}</pre>" if code.strip() else "")


def _encodable(text: str) -> str:
    """Half of a surrogate pair in one student's text must not stop the pages of all."""
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def markdown(text: str) -> Markup:
    try:
        return Markup(_CLEANER.clean(str(_to_html(keep_operators(_encodable(text))))))
    except RecursionError:
        return Markup("<pre>{}</pre>").format(text)


def written_answer(text: str, attached: Mapping[str, str]) -> Markup:
    """With the pictures that the cell itself holds. No other is ever loaded."""
    text, pictures = gather_pictures(text, attached)

    def picture(found: re.Match[str]) -> str:
        address = pictures.pop(found[1], "")
        return f'<img alt="Your picture" src="{address}">' if address else NOT_SHOWN

    return Markup(re.sub(f'<img alt="({PLAIN_NAME})">', picture, markdown(text)))


def as_typed(text: str) -> Markup:
    """A comment is typed into a plain box with no preview, so only code and mathematics change."""
    text = _encodable(text).replace("\r\n", "\n").strip("\n")
    parts, position = [], 0
    for found in CODE_OR_MATHS.finditer(text):
        parts += [text[position : found.start()], _code_or_maths(found)]
        position = found.end()
    return Markup().join([*parts, text[position:]])


def _code_or_maths(found: re.Match[str]) -> str:
    if found["fence"]:
        return Markup("<pre>{}</pre>").format(found["block"]) if found["block"] else found[0]
    if found["span"]:
        return Markup("<code>{}</code>").format(found["span"])
    displayed = found["dollars"] or found["environment"]
    if latex := displayed or found["spaced"] or found["inline"]:
        return Markup(_CLEANER.clean(mathml(latex, "block" if displayed else "inline")))
    return found[0]


def inline_markdown(text: str) -> Markup:
    html = markdown(text).strip()
    return html.removeprefix("<p>").removesuffix("</p>") if html.count("<p>") == 1 else html


def code_spans(text: str) -> Markup:
    """For our own messages, which quote file names that are not Markdown."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def identifier(name: str) -> Markup:
    """On a narrow screen it breaks after an underscore."""
    return Markup("<code>{}</code>").format(Markup("_<wbr>").join(name.split("_")))


def scrollable(html: Markup) -> Markup:
    """Let a keyboard reach what may scroll sideways. No quotes, as it may match in an attribute."""
    return Markup(_MAY_SCROLL.sub(r"\g<0> tabindex=0", str(html)))


def sentence(text: str) -> str:
    end = "" if text.endswith((".", "?", "!")) else "."
    is_name = re.match(r"[\w-]*[._][a-z]", text, re.IGNORECASE)
    return (text if is_name else text[:1].upper() + text[1:]) + end


def percent(share: float) -> str:
    """Between 0 and 100, since it is also the width of a bar."""
    return f"{100 * min(max(share, 0), 1):.0f}%"


def points(number: float) -> str:
    return f"{round(number, 2):g}"


def duration(seconds: float) -> str:
    minutes = -int(-seconds // 60)
    parts = {"d": minutes // 1440, "h": minutes // 60 % 24, "min": minutes % 60}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlcourse.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters.update(
    markdown=markdown,
    inline=inline_markdown,
    written_answer=written_answer,
    as_typed=as_typed,
    code_spans=code_spans,
    identifier=identifier,
    scrollable=scrollable,
    sentence=sentence,
    on_page=on_page,
    percent=percent,
    points=points,
    duration=duration,
)


def render(template: str, **context: Any) -> str:
    return _encodable(_TEMPLATES.get_template(template).render(context))
