"""Put text of each kind into a notebook's Markdown, or into a text file, so that it shows as is."""

import re
from collections.abc import Callable, Mapping

from mlcourse.judging.pictures import NOT_SHOWN, PLAIN_NAME, gather_pictures
from mlcourse.reports.typed import CODE_OR_MATHS, keep_operators

# What Markdown would act on: these anywhere, and the others where a line begins.
_MARKUP = re.compile(r"[`*_\[\]<>&|~#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.MULTILINE)


class PlainText:
    def text(self, text: str) -> str:
        """A sentence of ours, which may quote `code` and students' file names."""
        return text

    def comment(self, text: str) -> str:
        """From a plain box, so only its code and mathematics are set specially."""
        return text

    def prose(self, markdown: str) -> str:
        return markdown

    def answer(self, markdown: str, attached: Mapping[str, str]) -> str:
        markdown, _ = gather_pictures(markdown, attached)
        return re.sub(rf"!\[\]\(attachment:{PLAIN_NAME}\)", "(a picture)", markdown)


class Markdown(PlainText):
    def text(self, text: str) -> str:
        return _outside(re.compile(r"(?<!`)`(?P<span>[^`\n]+)`(?!`)"), _escaped, text)

    def comment(self, text: str) -> str:
        def with_layout(part: str) -> str:
            part = re.sub(r"(?<=\n) +", lambda gap: "\xa0" * len(gap[0]), part.expandtabs(4))
            return _escaped(part).replace("\n", "  \n")

        return _outside(CODE_OR_MATHS, with_layout, text)

    def prose(self, markdown: str) -> str:
        """A space switches off each tag and picture, since either could load from the web."""

        def harmless(part: str) -> str:
            return re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)", r"\g<0> ", part)

        return _outside(CODE_OR_MATHS, harmless, keep_operators(markdown))

    def answer(self, markdown: str, attached: Mapping[str, str]) -> str:
        def picture(found: re.Match[str]) -> str:
            address = pictures.pop(found[1], "")
            return f"![Your picture]({address})" if address else NOT_SHOWN

        markdown, pictures = gather_pictures(markdown, attached)
        return re.sub(rf"! \[\]\(attachment:({PLAIN_NAME})\)", picture, self.prose(markdown))


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence, code.strip("\n"), fence])


def _outside(kept: re.Pattern[str], change: Callable[[str], str], text: str) -> str:
    """Change all but the matches of `kept` that have a group."""
    parts, position = [], 0
    for found in (found for found in kept.finditer(text) if found.lastindex):
        parts += [change(text[position : found.start()]), found[0]]
        position = found.end()
    return "".join([*parts, change(text[position:])])


def _escaped(text: str) -> str:
    # Mathematics is looked for after Markdown's escapes are undone, but never across tags.
    pieces = re.split(r"([$\\])", text)
    return "".join(
        f"<span>&#{ord(piece)};</span>" if index % 2 else _MARKUP.sub(r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )
