"""A message names the command that comes next. A page names its own way in place of that."""

import re

_STEPS = {
    r"run `mlcourse freeze [^`]* --undo`": "stop freezing it on its page",
    r"run `mlcourse release [^`]* --due [^`]*`, or the same with UTC in place of the offset": (
        "check it on the assignment's page, and save"
    ),
    r"(?<=has not been released; )run `mlcourse release [^`]*`": "release it on its page",
    r", or by `mlcourse schedule`": "",
    r"with `mlcourse roster( FILE| --assignment)?`": "on the Students page",
    r"; [^;]*run `mlcourse grade`[^;]*$": "",
    r", or by --day-first or --month-first": "",
}


def on_page(words: str) -> str:
    for command, step in _STEPS.items():
        words = re.sub(command, step, words)
    return words
