"""A small folder goes to the judge as its files, and a large one is read by the writer."""

import pickle
import shutil

from mlcourse.course.limits import Limits
from mlcourse.course.notebooks import read_notebook
from mlcourse.judging.judges.unread import MOST_SENT
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import read_submission
from support.course import MEAN_SQUARE, RIGHT

FROM_MODULE = RIGHT | {"mean_square": "from helper import mean_square"}


def test_work_gets_the_same_marks_on_either_side_of_the_limit(course):
    for student, size in [("small", 1), ("large", MOST_SENT)]:
        folder = course.submit(student, course.answered(FROM_MODULE)).parent
        (folder / "helper.py").write_text(MEAN_SQUARE)
        (folder / "data.bin").write_bytes(bytes(size))
    course.mlcourse("grade")
    assert course.scores() == {"small": 10, "large": 10}


def test_a_loaded_folder_needs_no_disk(course):
    path = course.submit("synthetic", course.answered(FROM_MODULE))
    (path.parent / "helper.py").write_text(MEAN_SQUARE)
    templates, folder = {path.stem: read_notebook(course.released())}, list_folder(path.parent)
    from_disk, digest = read_submission(folder, templates, Limits()), folder.digest(MOST_SENT)
    assert not folder.load(path.stat().st_size)
    assert folder.load(MOST_SENT)
    shutil.rmtree(path.parent)
    sent = pickle.loads(pickle.dumps(folder))
    assert read_submission(sent, templates, Limits()) == from_disk
    assert sent.digest(MOST_SENT) == digest
    assert from_disk.files == {"helper.py": MEAN_SQUARE.encode()}
