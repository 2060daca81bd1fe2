"""What the autograder takes into Gradescope's container, and how it fits there."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from mlcourse.course.limits import MB, Limits
from mlcourse.judging.assignment import Assignment
from mlcourse.lms import gradescope
from mlcourse.lms.gradescope.container import Container
from mlcourse.lms.gradescope.manifest import MANIFEST, Manifest

ASSIGNMENT = Assignment("hw", Path("here"), {"hw": {"cells": []}}, {"hw": {}}, "a", "b", 2**100)


@dataclass(frozen=True)
class Richer(Assignment):
    word: str = "é"
    flag: bool = True
    names: tuple[str, ...] = ("a", "b")
    pairs: tuple[tuple[str, bytes], ...] = (("a", b"\xff"),)
    secrets: dict[str, bytes] = field(default_factory=lambda: {"a/b": b"\x00\xff"})


@dataclass(frozen=True)
class RicherManifest(Manifest):
    assignment: Richer


def test_the_manifest_carries_fields_that_it_does_not_know(tmp_path):
    assignment = Richer(**vars(ASSIGNMENT) | {"root": tmp_path / "course", "files": {"x": b"\x80"}})
    manifest = RicherManifest(assignment, ["numpy"], "visible", False, Container(2048, 20))
    (tmp_path / MANIFEST).write_text(manifest.to_json())
    assert RicherManifest.read(tmp_path) == manifest


def test_limits_are_lowered_to_fit_and_never_raised():
    patient = replace(ASSIGNMENT, limits=Limits(exercise_seconds=200), ordinary_cell_seconds=300)
    fitted = Container().fit(patient)
    assert (fitted.limits.memory_mb, fitted.limits.cell_seconds) == (320, 10)
    assert fitted.limits.exercise_seconds == fitted.ordinary_cell_seconds == 30
    assert Container(6144, 40).fit(ASSIGNMENT) == ASSIGNMENT


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("memory.max", 600 * MB, 600),
        ("memory.max", "max", 768),
        ("memory/memory.limit_in_bytes", 512 * MB, 512),
        ("memory/memory.limit_in_bytes", 2**63 - 4096, 768),
    ],
)
def test_a_smaller_container_is_noticed(tmp_path, name, text, found):
    (tmp_path / "memory").mkdir()
    (tmp_path / name).write_text(f"{text}\n")
    assert Container().as_found(tmp_path).memory_mb == found


@pytest.mark.parametrize(
    ("installer", "said"),
    [
        ("apt-get", "install -y ca-certificates libseccomp2 python3-venv"),
        ("dnf", "install -y ca-certificates libseccomp python3 python3-pip"),
        ("microdnf", "install -y ca-certificates libseccomp python3 python3-pip"),
        ("apk", "has neither apt nor dnf"),
    ],
)
def test_setup_asks_the_images_own_installer_for_python(tmp_path, installer, said):
    """The installer only prints its arguments, so the script stops where it first needs Python."""
    for name, program in {"dirname": "dirname", installer: "echo"}.items():
        (tmp_path / name).write_text(f'#!/bin/sh\nexec {shutil.which(program)} "$@"\n')
        (tmp_path / name).chmod(0o755)
    done = subprocess.run(
        [shutil.which("bash"), Path(gradescope.__file__).with_name("setup.sh")],
        env={"PATH": os.fspath(tmp_path), "AUTOGRADER_ROOT": os.fspath(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert said in done.stdout + done.stderr
    assert done.returncode != 0
