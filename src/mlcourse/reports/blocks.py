"""The cells of a notebook as blocks of a page that needs neither script nor network."""

import base64
import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup
from markupsafe import Markup

from mlcourse.course.notebooks import Cell
from mlcourse.judging.pictures import addresses_of
from mlcourse.reports.rendering import highlighted, lesson_html, lesson_markdown

PICTURES = ("image/png", "image/jpeg", "image/svg+xml")


@dataclass(frozen=True)
class Block:
    """With a `fold`, the body is hidden under those words. The outputs always show."""

    body: Markup
    style: str = ""
    fold: str = ""
    outputs: Sequence[Markup] = ()


def prose_block(cell: Cell, files: Mapping[str, bytes], style: str = "") -> Block:
    """Pictures are put into the page. One from elsewhere becomes a link."""
    soup = BeautifulSoup(lesson_markdown(cell["source"]), "html.parser")
    attached = addresses_of(cell.get("attachments", {}))
    for picture in soup.find_all("img"):
        target = unquote(source := str(picture.get("src", ""))).removeprefix("./")
        if target in files:
            picture["src"] = _address(mimetypes.guess_type(target)[0] or "", files[target])
        elif address := attached.get(target.removeprefix("attachment:")):
            picture["src"] = address
        elif not target.startswith("data:"):
            link = soup.new_tag("a", href=source, string=str(picture.get("alt") or "A picture"))
            picture.replace_with(link)
    return Block(Markup(soup), style)


def code_block(cell: Cell, style: str = "", fold: str = "", outputs: Sequence[Any] = ()) -> Block:
    shown = [html for html in map(_output_html, outputs) if html]
    return Block(highlighted(cell["source"]), f"code {style}".strip(), fold, shown)


def is_picture(output: Any) -> bool:
    return any(form in output.get("data", ()) for form in PICTURES)


def _output_html(output: Any) -> Markup:
    data = output.get("data", {})
    for form in (form for form in PICTURES if form in data):
        content = data[form].encode() if "svg" in form else base64.b64decode(data[form])
        return Markup('<img alt="What the code draws" src="{}">').format(_address(form, content))
    if "text/html" in data:
        return lesson_html(data["text/html"])
    if text := data.get("text/markdown") or data.get("text/latex"):
        return lesson_markdown(text)
    if output["output_type"] == "error":
        return Markup("<pre>{}: {}</pre>").format(output["ename"], output["evalue"])
    text = data.get("text/plain") or output.get("text", "")
    return Markup("<pre>{}</pre>").format(text.rstrip()) if text.strip() else Markup()


def _address(form: str, content: bytes) -> str:
    return f"data:{form};base64,{base64.b64encode(content).decode()}"


@dataclass
class Outline:
    title: str
    opening: Markup
    sections: list[tuple[str, str]]


def outlined(blocks: list[Block], untitled: str) -> tuple[list[Block], Outline]:
    """The blocks with an anchor on each section, and what a list of contents needs."""
    outline, anchored = Outline("", Markup(), []), []
    for block in blocks:
        soup = BeautifulSoup("" if "code" in block.style else block.body, "html.parser")
        if not outline.title and soup.h1:
            first = soup.h1.find_next_sibling("p")
            outline.title, outline.opening = soup.h1.get_text(), Markup(first or "")
        for heading in soup.find_all("h2"):
            heading["id"] = f"section-{len(outline.sections) + 1}"
            outline.sections.append((str(heading["id"]), heading.get_text()))
        anchored.append(Block(Markup(soup), block.style, block.fold) if soup.h2 else block)
    outline.title = outline.title or untitled
    return anchored, outline
