"""Make what a student wrote safe for pages that show a notebook as it is, such as Formgrader."""

import re
from typing import Any

import nh3

_BARE_TAGS = "b|i|u|em|strong|sub|sup|br|hr|p|code|pre|ul|ol|li|details|summary"
_TAG_OPENING = re.compile(rf"<(?!/?(?:{_BARE_TAGS})>|br ?/>)(?=[A-Za-z/!?%])")
# Any address, even a picture's, would be requested with the instructor's login.
_LINK = re.compile(r"\](?=[(:])")
_LINK_UNLESS_ATTACHED = re.compile(r"\](?=[(:])(?!\(attachment:[\w.%-]+\))")
_HTML = nh3.Cleaner(tags=nh3.ALLOWED_TAGS - {"a", "area", "img"})
_TEX_HTML = re.compile(r"\\(?=href|url|style|class|cssId|unicode|require|mmlToken|csname|def|let)")
_FENCE = re.compile(r"(`{3,}|~{3,})[^\n`]*(`?)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def sanitised_markdown(text: str, attachments: bool = False) -> str:
    """A space after `<` or `]` undoes a tag or link, and leaves code and mathematics readable."""
    text = _FENCE.sub(_without_odd_language, _TEX_HTML.sub(r"\\ ", text))
    link = _LINK_UNLESS_ATTACHED if attachments else _LINK
    return link.sub("] ", _TAG_OPENING.sub("< ", text))


def _without_odd_language(fence: re.Match[str]) -> str:
    """Drop a code block's language if it could break out of the attribute that it ends up in."""
    return fence[1] if not fence[2] and set(fence[0]) & set("\"'&=") else fence[0]


def sanitised_bundle(data: Any) -> dict[str, str]:
    """Keep the formats of an output or attachment that cannot carry script."""
    kept = {}
    for name, content in data.items() if isinstance(data, dict) else ():
        if isinstance(content, list) and all(isinstance(line, str) for line in content):
            content = "".join(content)
        if not isinstance(content, str):
            continue
        if name == "text/plain" or (name in PICTURE_TYPES and _BASE64.fullmatch(content)):
            kept[name] = content
        elif name in ("text/markdown", "text/latex"):
            kept[name] = sanitised_markdown(content)
        elif name == "text/html":
            kept[name] = _HTML.clean(
                sanitised_markdown(_HTML.clean(content)) if "\\" in content else content
            )
    return kept
