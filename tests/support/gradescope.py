"""An autograder, unpacked as Gradescope does."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

from support.notebooks import save


class Autograder:
    def __init__(self, archive, folder):
        self.root = folder / "auto grader"
        self.source = self.root / "source"
        with zipfile.ZipFile(archive) as opened:
            for entry in opened.infolist():
                os.chmod(opened.extract(entry, self.source), entry.external_attr >> 16)
        shutil.copy(self.source / "run_autograder", self.root)

    def hide_landlock(self):
        (self.source / "grader/landlock.py").write_text("raise OSError('not implemented')")

    def run(self, work, script="run_autograder", python=sys.executable):
        save(self.root / "submission/my work.ipynb", work)
        environment = os.environ | {"MLCOURSE_PYTHON": python}
        subprocess.run([self.root / script], cwd="/", env=environment, timeout=600, check=False)
        return json.loads((self.root / "results/results.json").read_text())
