"""Put a student's own plot beside its mark."""

from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.pictures import addresses_of
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import StudentSession
from mlcourse.notebook_kit.calling.snippets import Snippet

# Of one answer: how many figures are kept, and the characters of base64 for them all.
MOST_PICTURES, MOST_CHARACTERS = 4, 600_000
# Added for each plot to the time that feedback may take.
PICTURE_SECONDS = 5
_PNG_START = "iVBORw0KGgo"


def add_pictures(mark: Mark, exercise: JudgedExercise, session: StudentSession) -> None:
    """Those of the failing example, if it has one. `session` must not have seen hidden inputs."""
    snippet = Snippet("", mark.example.inputs) if mark.example else exercise.illustration()
    room = MOST_CHARACTERS
    kept: dict[str, dict[str, str]] = {}
    for picture in session.pictures(exercise, snippet)[:MOST_PICTURES] if snippet else ():
        if picture.startswith(_PNG_START) and (room := room - len(picture)) >= 0:
            kept[f"picture-{len(kept) + 1}"] = {"image/png": picture}
    mark.pictures = addresses_of(kept)
