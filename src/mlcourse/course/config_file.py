"""Read nbgrader_config.py, and refuse by its line whatever nbgrader would pass over in silence."""

import ast
import re
import traceback
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, Configurable, PyFileConfigLoader

from mlcourse.course.errors import CourseError

CONFIG_FILE = "nbgrader_config.py"
# How alike, from 0 to 1, a section's name must be to a known one to be taken for a misspelling.
_ALIKE, _ALIKE_WITH_ITS_SETTING = 0.9, 0.5


def read_config(folder: Path, sections: Mapping[str, Collection[str]]) -> Config:
    """From where nbgrader would. `sections` has the settings of those whose spelling is checked."""
    config = Config({"CourseDirectory": {"root": str(folder)}})
    for place in [*map(Path, reversed(jupyter_config_path())), folder]:
        if (path := place / CONFIG_FILE).is_file():
            found = run_config(path, path.read_bytes())
            _check_names(path, found, sections)
            if place == folder:
                _check_whole(path, found)
            config.merge(found)
    return config


def settings_of(kind: type[Configurable]) -> set[str]:
    """The settings that its section may hold, which include those of its subclasses."""
    return set(kind.class_trait_names(config=True)).union(*map(settings_of, kind.__subclasses__()))


def run_config(path: Path, content: bytes) -> Config:
    """What the file at `path` sets, if it holds this."""
    loader = PyFileConfigLoader(path.name, str(path.parent))
    config = loader.config
    names = {"c": config, "get_config": lambda: config, "load_subconfig": loader.load_subconfig}
    namespace: dict[str, Any] = {"__file__": str(path), **names}
    try:
        tree = ast.parse(content, path)
        exec(compile(tree, path, "exec"), namespace)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # `sys.exit()` would end a server's thread with no reply.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}," for frame in frames if frame.filename == str(path)]
        place = f"{path}{lines[-1]}" if lines else str(path)
        raise CourseError(f"{place} fails: {type(error).__name__}: {error}") from error
    is_rebound = isinstance(namespace.get("c"), Config) and namespace["c"] is not config
    for statement in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
        place = f"{path}, line {statement.lineno}"
        if _sets_nothing(statement):
            raise CourseError(f"{place}: it sets nothing; write c.Section.setting = VALUE")
        if is_rebound and re.match(r"c = (?!get_config\(\)$)", ast.unparse(statement)):
            raise CourseError(f"{place}: what is set on this `c` is lost; write c = get_config()")
    return config


def _sets_nothing(node: ast.stmt) -> bool:
    """Such as `c.Server.ope`, `c.Server.opens == "never"` and `c.Server.opens: "never"`."""
    is_idle = isinstance(node, ast.Expr) and isinstance(node.value, ast.Attribute | ast.Compare)
    is_annotation = isinstance(node, ast.AnnAssign) and not node.value
    return (is_idle or is_annotation) and ast.unparse(node).startswith("c.")


def _check_whole(path: Path, config: Config) -> None:
    """Refuse an empty file, and one that begins as ours does but stops before the hooks."""
    text = path.read_text(errors="replace")
    if not any(config.values()):
        raise CourseError(f"{path} sets nothing; restore it, or copy a new course's")
    if "both nbgrader and mlcourse" in text.partition("\n")[0] and "mlcourse.hooks" not in text:
        raise CourseError(
            f"{path} ends at line {len(text.splitlines())}, before the lines that name "
            "mlcourse.hooks; save it again, or restore it"
        )


def _check_names(path: Path, config: Config, sections: Mapping[str, Collection[str]]) -> None:
    for section, settings in config.items():
        if not isinstance(settings, Config) or _is_misspelt(section, config, sections):
            guess = _guess(section, sections, cutoff=_ALIKE_WITH_ITS_SETTING)
            raise CourseError(f"{place_of(path, section)}: there is no section c.{section}{guess}")
        # Another exchange than nbgrader's has settings that we cannot know.
        is_replaced = section == "Exchange" and "ExchangeFactory.exchange" in config
        if section in sections and not is_replaced:
            check_settings(path, section, settings, sections[section])


def check_settings(path: Path, section: str, settings: Config, known: Collection[str]) -> None:
    """Refuse unknown settings, but not an inner section such as `c.Exchange.Authenticator`."""
    for name in settings:
        if name not in known and not _is_loaded_class(name):
            raise CourseError(
                f"{place_of(path, section, name)}: "
                f"there is no setting c.{section}.{name}{_guess(name, known)}"
            )


def _is_misspelt(section: str, config: Config, sections: Mapping[str, Collection[str]]) -> bool:
    """Whether it is like a known section, and not that of a class or of a plugin in use."""
    if section in sections or _is_loaded_class(section) or f".{section}'" in repr(config):
        return False
    return any(
        SequenceMatcher(None, section.lower(), known.lower()).ratio()
        >= (_ALIKE if config[section].keys().isdisjoint(settings) else _ALIKE_WITH_ITS_SETTING)
        for known, settings in sections.items()
    )


def _is_loaded_class(name: str, base: type[Configurable] = Configurable) -> bool:
    return base.__name__ == name or any(_is_loaded_class(name, k) for k in base.__subclasses__())


def _guess(name: str, known: Collection[str], cutoff: float = 0.6) -> str:
    spellings = {one.lower(): one for one in known}
    close = get_close_matches(name.lower(), spellings, 1, cutoff)
    return f"; did you mean {spellings[close[0]]}?" if close else ""


def place_of(path: Path, *names: str) -> str:
    """The file, and the last line that uses `c.Section.setting` if one plainly does."""
    lines = path.read_text(errors="replace").split("\n") if path.is_file() else []
    use = re.compile(rf"[^#]*\bc\.{re.escape('.'.join(names))}\b")
    numbers = [number for number, line in enumerate(lines, 1) if use.match(line)]
    return f"{path}, line {numbers[-1]}" if numbers else str(path)
