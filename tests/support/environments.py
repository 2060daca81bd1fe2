"""Virtual environments that hold only chosen packages, linked from ours so as to need no index."""

import os
import shutil
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from importlib.util import cache_from_source
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.course import REPOSITORY


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def requirements_of(name):
    """Ours are read from the checkout, which may have changed since it was installed."""
    if name == "mlcourse":
        return tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    return distribution(name).requires or ()


def with_dependencies(names):
    found, pending = set(), [(name, "") for name in names]
    while pending:
        name, extra = pending.pop()
        if (key := (canonicalize_name(name), extra)) not in found:
            found.add(key)
            for needed in map(Requirement, requirements_of(name)):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    pending += [(needed.name, wanted) for wanted in ("", *needed.extras)]
    return {name for name, _ in found}


def make_environment(folder, names):
    """Return the folder of its programs. mlcourse itself is left out, though not what it needs."""
    venv.create(folder, symlinks=True)
    packages = folder / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
    for name in with_dependencies(names) - {"mlcourse"}:
        for file in distribution(name).files:
            source, target = file.locate(), Path(os.path.normpath(packages / file))
            if target.exists() or not source.exists():
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.parent == folder / "bin":
                target.write_bytes(
                    source.read_bytes().replace(*map(os.fsencode, (sys.prefix, folder)))
                )
                target.chmod(0o755)
                continue
            link_or_copy(source, target)
            compiled = Path(cache_from_source(target)) if target.suffix == ".py" else None
            if compiled and not compiled.exists() and os.path.exists(cache_from_source(source)):
                compiled.parent.mkdir(exist_ok=True)
                link_or_copy(cache_from_source(source), compiled)
    return folder / "bin"
