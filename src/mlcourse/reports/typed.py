"""Find the code and mathematics in what people type, and keep Markdown off their formulas."""

import re

# Jupyter typesets these too: `$$` around several lines, `$ x $`, and bare environments.
DISPLAYED = (
    r"\$\$(?P<dollars>[\s\S]{1,2000}?)\$\$"
    r"|(?P<environment>\\begin\{(?P<its_name>[a-z]+\*?)\}[\s\S]{0,2000}?\\end\{(?P=its_name)\})"
)
SPACED = r"\$ (?P<spaced>[^$\n]{1,500}) \$"
# The look-arounds leave prices alone, as in "from $5 to $10, or 5$".
_INLINE = (
    r"(?<!\d)\$(?![\s$]|[\d.,]+ [a-z]{2,} )(?P<inline>(?:[^$`\\\n]|\\.){1,500}+)(?<!\s)\$(?!\d)"
)
_CODE = (
    r"^ {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?P<block>[\s\S]*?)(?:^ {0,3}(?P=fence) *$\n?|\Z)"
    r"|(?<!`)(?P<ticks>`++)(?P<span>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)"
)
# A match with no group is an escaped character, which opens nothing.
CODE_OR_MATHS = re.compile(
    rf"{_CODE}|{DISPLAYED}|(?<!\d)(?<!\d ){SPACED}|{_INLINE}|\\[\\$`]", re.MULTILINE
)

_OPERAND = r"A-Za-z0-9\u0370-\u03ff"  # With the Greek letters.
_OPERATOR = (
    rf"(?<=[{_OPERAND})\]])\*\*?(?=[{_OPERAND}(]|[-.]\d)|\b__[a-z]++__\b"
    rf"|(?<=[{_OPERAND}])\[(?=\w{{1,20}}\]\()"
)
# Looser mathematics, indented code and blocks of HTML would show a backslash as it is.
_OPERATOR_IN_PROSE = re.compile(
    rf"{CODE_OR_MATHS.pattern}|^(?: {{4}}|\t)(?![ \t]*+(?:[-*+]|\d+\.) ).*|^<(?:p|pre|ul|ol)>.*"
    rf"|\$[^$`\n]{{1,500}}+\$|(?P<operator>{_OPERATOR})",
    re.MULTILINE,
)


def keep_operators(markdown: str) -> str:
    """Markdown would see emphasis in `w**2 + b**2` or `__init__`, and a link in `f[0](x)`."""
    return _OPERATOR_IN_PROSE.sub(
        lambda found: re.sub(r"[*_[]", r"\\\g<0>", found[0]) if found["operator"] else found[0],
        markdown,
    )
