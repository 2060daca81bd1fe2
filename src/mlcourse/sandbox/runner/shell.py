"""An IPython shell that runs a cell one statement at a time."""

import __future__

import ast
import asyncio
import builtins
import inspect
import linecache
import sys
from collections.abc import Callable, Collection
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mlcourse.notebook_kit.calling.calls import CELL_PREFIX, Outcome, describe_error
from mlcourse.sandbox.runner.calculus_tracking import CalculusTracker
from mlcourse.sandbox.runner.newer_python import readable_here
from mlcourse.sandbox.runner.outputs import Outputs
from mlcourse.sandbox.runner.statements import RunOptions, one_import_each


class NotAvailable(RuntimeError):
    """Something that works in the student's own Jupyter but not in grading."""


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        shell: Any = self.shell
        shell.outputs.display("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        """Earlier output stays, for the instructor to see."""


class _Hook(DisplayHook):
    def __call__(self, result: Any = None) -> None:
        shell: Any = self.shell
        shell.show_result(result)


class Shell(InteractiveShell):
    outputs: Outputs
    calculus: CalculusTracker | None = None
    confined = True
    display_formatter: Any
    history_manager: Any
    _options = RunOptions()
    _errors: list[Outcome]

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Publisher, displayhook_class=_Hook)
        shell.outputs = Outputs(0)
        shell.builtin_trap.activate()
        shell.display_formatter.active_types = shell.display_formatter.format_types
        builtins.input = _no_input
        return shell

    def system(self, cmd: str) -> None:
        self._require_shell(cmd)
        print(*super().getoutput(cmd, depth=1), sep="\n")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self._require_shell(cmd)
        return super().getoutput(cmd, split, depth + 1)

    def _require_shell(self, command: str) -> None:
        if self.confined or not self._options.every_magic:
            what = "package installs" if " install " in command else "shell commands"
            raise NotAvailable(f"{what} do not run in grading")

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """Run a magic, but not a `%reset`, which would wipe out the answers above it."""
        if magic_name in ("reset", "reset_selective") and not self._options.every_magic:
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def transform_cell(self, raw_cell: str) -> str:
        """Turn magics and newer syntax into this Python's. `%%time` and the like call this too."""
        try:
            ast.parse(code := super().transform_cell(raw_cell))
        except SyntaxError:
            if (readable := readable_here(raw_cell)) != raw_cell:
                self.compile.flags |= __future__.annotations.compiler_flag
            return super().transform_cell(readable)
        return code

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        """Record an error that a magic such as `%%capture` reports and does not raise."""
        self._errors.append(describe_error(evalue))

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to start."""

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """Figures are always inline, whichever backend the notebook asks for."""
        return None, "inline"

    def ask_exit(self) -> None:
        raise NotAvailable("exit() does not end grading")

    def show_result(self, result: Any) -> None:
        if result is None:
            return
        self.outputs.used = True
        if self._options.as_kernel:
            self.displayhook.update_user_ns(result)
        else:
            self.user_ns["_"] = result
        wanted = self.outputs.room > 0 or self._options.test
        if wanted and (data := self.display_formatter.format(result)[0]):
            self.outputs.display("execute_result", data)

    def run_statements(
        self,
        index: int,
        source: str,
        options: RunOptions,
        skip: Collection[int] = (),
        before: Callable[[int], None] = lambda number: None,
        after: Callable[[ast.stmt], None] = lambda statement: None,
    ) -> list[Outcome]:
        """Return the errors. `before` is told of each statement, in case it never returns."""
        filename = f"{CELL_PREFIX}{index}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        self._options, self._errors = options, []
        try:
            if options.as_kernel and not options.only_new:
                self._add_to_history(source)
            code, statements = self._parse(source, filename)
            statements = one_import_each(statements)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return [describe_error(error)]
        for number, statement in enumerate(statements):
            if number in skip:
                if options.keep_going:
                    continue
                break
            if options.leaves_out(statement, self.user_ns):
                continue
            before(number)
            shown = statement is statements[-1] and not _is_silenced(code)
            try:
                self._execute(statement, filename, shown)
            except MemoryError:
                raise
            except BaseException as error:
                self._errors.append(describe_error(error))
                if not options.keep_going and not _is_about_the_environment(error):
                    break
            finally:
                after(statement)
        try:
            _flush_figures()
        except Exception as error:
            self._errors.append(describe_error(error))
        return self._errors

    def _add_to_history(self, source: str) -> None:
        number = self.execution_count
        self.execution_count += 1
        self.history_manager.store_inputs(number, self.transform_cell(source), source)

    def _parse(self, source: str, filename: str) -> tuple[str, list[ast.stmt]]:
        """The cell as Python, and its statements."""
        try:
            return source, ast.parse(source, filename).body
        except SyntaxError:
            # Magics are not Python. IPython drops leading blank lines, which would shift ours.
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            with self.builtin_trap:
                code = "\n" * blank_lines + self.transform_cell(source)
            return code, ast.parse(code, filename).body

    def _execute(self, statement: ast.stmt, filename: str, shown: bool) -> None:
        tree: Any = ast.Module([statement], [])
        if isinstance(statement, ast.Expr):
            tree = ast.Expression(statement.value)
        mode = "eval" if isinstance(statement, ast.Expr) else "exec"
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.compile(tree, filename, mode)

        def run() -> Any:
            result = eval(code, self.user_ns)
            return asyncio.run(result) if code.co_flags & inspect.CO_COROUTINE else result

        result = self.calculus.follow(statement, run) if self.calculus else run()
        if shown:
            self.show_result(result)


def _is_silenced(code: str) -> bool:
    return ";" in code and bool(DisplayHook.semicolon_at_end_of_expression(code))


def _no_input(prompt: object = "", /) -> str:
    raise NotAvailable("input() has nobody to ask in grading")


def _is_about_the_environment(error: BaseException) -> bool:
    colab = isinstance(error, ImportError) and (error.name or "").startswith("google")
    return colab or isinstance(error, NotAvailable | UsageError)


def _flush_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        outputs = Shell.instance().outputs
        outputs.used = True
        if outputs.room > 0:
            pyplot.show()
        pyplot.close("all")


def close_figures() -> None:
    """Close those that an answer has left open, which the next cell would otherwise draw."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
