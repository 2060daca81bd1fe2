"""The pictures in a student's Markdown, however their editor put them there."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from mlcourse.judging.sanitising import PICTURE_TYPES, sanitised_bundle

NOT_SHOWN = "(A picture here cannot be shown.)"
PLAIN_NAME = r"picture-\d+"
_ADDRESS = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_PICTURE = re.compile(
    r"!\[[^\[\]\n]*+\]\(<?(?P<linked>(?:attachment|data):(?:[^()<>\"\n]|\([^()\n]*+\))*+)"
    r">? *(?:\"[^\"\n]{0,200}\")?\)"
    r"|<img\s[^<>]{0,300}?\bsrc=[\"'](?P<tagged>(?:attachment|data):[^\"'<>]*+)[\"'][^<>]{0,300}+>"
)


def addresses_of(attachments: dict[str, Any]) -> dict[str, str]:
    """A cell's attached pictures as data addresses, by name."""
    return {
        name: f"data:{form};base64,{''.join(content.split())}"
        for name, bundle in attachments.items()
        for form, content in sanitised_bundle(bundle).items()
        if form in PICTURE_TYPES
    }


def gather_pictures(text: str, attached: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Rewrite each picture that the cell holds as `![](attachment:picture-1)` and so on.

    Jupyter attaches a picture under any name, and Colab writes it into the text. Each is shown
    once, so that a page cannot be larger than the notebook. Any that the text omits comes last.
    """
    waiting = {unquote(name): address for name, address in attached.items()}
    pictures: dict[str, str] = {}

    def place(address: str) -> str:
        if not _ADDRESS.fullmatch(address):
            return NOT_SHOWN
        pictures[name := f"picture-{len(pictures) + 1}"] = address
        return f"![](attachment:{name})"

    def rewrite(found: re.Match[str]) -> str:
        target = (found["linked"] or found["tagged"]).strip()
        return place(waiting.pop(unquote(target.removeprefix("attachment:")), target))

    text = _PICTURE.sub(rewrite, text)
    return "\n\n".join([text, *map(place, waiting.values())]), pictures


def as_attachments(pictures: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The form in which a notebook stores them."""
    parts = {name: url.removeprefix("data:").split(";base64,") for name, url in pictures.items()}
    return {name: {form: content} for name, (form, content) in parts.items()}
