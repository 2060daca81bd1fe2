"""Write each lab's data files from its simulator. Then run `mlcourse release`.

python tests/content/make_lab_data.py
"""

from pathlib import Path

from mlcourse.course.naming import module_of
from mlcourse.exercises.course_code import course_code

ROOT = Path(__file__).parents[2]


def tables_of(lab):
    """By the path of each file."""
    handout = course_code(ROOT, {}).module(f"grader_tests.{module_of(ROOT, lab)}._handout")
    return {ROOT / "source" / lab / name: table for name, table in handout.tables().items()}


if __name__ == "__main__":
    for folder in sorted(ROOT.glob("source/lab-*")):
        for path, table in tables_of(folder.name).items():
            # With no time in it, the same table gives the same bytes.
            packing = {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
            table.to_csv(path, index=False, compression=packing)
