"""The loop inside the student's process: run what the judge sends, and reply."""

import os
import pickle
import socket
import sys
import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from mlcourse.notebook_kit.calling.arguments import UnreadableArgument
from mlcourse.notebook_kit.calling.bans import CALCULUS, refuse_tracing_changes, watching
from mlcourse.notebook_kit.calling.calls import Outcome, invoke
from mlcourse.notebook_kit.calling.definitions import Definitions
from mlcourse.notebook_kit.calling.snippets import Snippet, run_snippet
from mlcourse.notebook_kit.plots.checking import pictures_for
from mlcourse.notebook_kit.plots.reading import plot_data
from mlcourse.sandbox.runner.editing import Editor
from mlcourse.sandbox.runner.shell import Shell, close_figures
from mlcourse.sandbox.runner.statements import RunOptions
from mlcourse.sandbox.runner.wire import HEADER, encode, framed
from mlcourse.sandbox.runner.withheld import watch_withheld
from mlcourse.sandbox.scratch import write_files

_PLAINLY = RunOptions()
# Characters of a text for an example, and bytes of a result under an edit.
MOST_SHOWN, MOST_EDITED = 4000, 8000


class Server:
    def __init__(self, channel: socket.socket, shell: Shell) -> None:
        self.channel, self.shell = channel, shell
        self.number = 0
        self.kept: dict[int, Any] = {}
        self.editors: dict[str, Editor] = {}
        self.begin({}, {})

    def reply(self, kind: str, content: Any = None) -> None:
        self.channel.sendall(framed(encode([self.number, kind, content])))

    def serve(self) -> None:
        refuse_tracing_changes()
        sys.path.insert(0, os.getcwd())
        requests = self.channel.makefile("rb")
        self.reply("ready")
        while header := requests.read(HEADER.size):
            self.number, action, arguments = pickle.loads(requests.read(*HEADER.unpack(header)))
            try:
                self.reply("done", getattr(self, action)(**arguments))
            except UnreadableArgument:
                self.reply("unreadable")
                self.reply("done")

    def begin(
        self, files: Mapping[str, bytes], exercises: Mapping[str, bool], plots: Collection[str] = ()
    ) -> None:
        """`plots` are the exercises whose result is what they draw."""
        write_files(files)
        self.plots = plots
        self.definitions = Definitions(self.shell.user_ns, exercises)

    def watch(self, names: Collection[str], own_code: Collection[str]) -> None:
        """From now on, report each of these files that the student's code opens."""
        watch_withheld(names, own_code, lambda name: self.reply("opened", name))

    def cell(
        self,
        index: int,
        source: str,
        options: RunOptions = _PLAINLY,
        skip: Collection[int] = (),
        keep: bool = False,
    ) -> list[Any] | str:
        self.kept.clear()
        self.editors.clear()
        close_figures()
        outputs = self.shell.outputs
        outputs.begin(keep, index if options.test else None, new_streams=not options.as_kernel)
        try:
            errors = self.shell.run_statements(
                index,
                source,
                options,
                skip,
                before=lambda number: self.reply("at", number),
                after=lambda statement: self.definitions.notice(statement, options.answer_to),
            )
        except MemoryError:
            self.shell.user_ns.clear()
            return "memory"
        flags = outputs.test_wrote_to_stderr, outputs.used
        return [outputs.items, errors[:20], *flags, *self.definitions.end_cell()]

    def calls(self, name: str, banned: Sequence[str], requests: Sequence[bytes]) -> None:
        """Whatever the answer prints is dropped, since these inputs may be hidden."""
        self.shell.outputs.begin(keep=False)
        if name not in self.definitions.latest:
            self.reply("untouched")
            return
        with self.definitions.restored(name) as function:
            if CALCULUS in banned and self.shell.calculus and self.shell.calculus.reaches(name):
                self.reply("banned", CALCULUS)
            with watching(banned, lambda routine: self.reply("banned", routine)):
                answer = self._as_judged(name, function)
                outcomes = [invoke(answer, packed, self.kept) for packed in requests]
            self.reply("case", outcomes)

    def _as_judged(self, name: str, answer: Any) -> Any:
        return partial(plot_data, answer) if name in self.plots else answer

    def snippet(self, name: str, snippet: Snippet, is_value: bool) -> list[Any]:
        """Run an example, and give its outcome and what a kernel would show."""
        self.shell.outputs.begin(keep=False)
        with self.definitions.restored(name) as answer:
            judged = self._as_judged(name, answer)
            ran = run_snippet(snippet, self.shell.user_ns, name, judged, is_value)
        try:
            return [ran.outcome, [text[:MOST_SHOWN] for text in ran.shown()]]
        except Exception:
            return []  # The result's own `__repr__` fails.

    def pictures(self, name: str, snippet: Snippet) -> list[str]:
        """What an example draws."""
        self.shell.outputs.begin(keep=False)
        with self.definitions.restored(name) as answer:
            return pictures_for(snippet, name, answer, self.shell.user_ns)

    def edits(
        self, name: str, cells: Collection[int], numbers: Collection[int], requests: Sequence[bytes]
    ) -> list[Any]:
        """The outcomes under each of these edits to the student's own cells."""
        self.shell.outputs.begin(keep=False)
        with self.definitions.restored(name) as answer, warnings.catch_warnings(action="ignore"):
            if name not in self.editors:
                self.editors[name] = Editor(answer, self.shell.user_ns, cells)

            def ask() -> list[Outcome]:
                close_figures()
                outcomes = [invoke(answer, packed, self.kept) for packed in requests]
                # An edit can make a result huge, and no such one is right on a public input.
                return outcomes if len(encode(outcomes)) <= MOST_EDITED * len(requests) else []

            return list(self.editors[name].tried(numbers, ask))
