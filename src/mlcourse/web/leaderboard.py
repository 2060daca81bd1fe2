"""Each student's best figure in each scored case, under a name that nobody else can place."""

import hmac
from dataclasses import dataclass

from mlcourse.course.folder import secret_from
from mlcourse.records.attempts import receipts
from mlcourse.web.receiving import Receiver

_COLOURS = "Amber Azure Coral Ebony Golden Indigo Ivory Jade Olive Russet Scarlet Silver"
_BIRDS = "Avocet Crane Curlew Egret Finch Gannet Heron Ibis Kestrel Lark Osprey Plover Swift Wren"


@dataclass(frozen=True)
class Place:
    place: int
    student: str
    pseudonym: str
    figure: float


def pseudonym(key: bytes, student: str) -> str:
    number = int.from_bytes(hmac.digest(key, student.encode(), "sha256"))
    words = []
    for choices in _COLOURS.split(), _BIRDS.split(), range(1000, 10_000):
        number, place = divmod(number, len(choices))
        words.append(str(choices[place]))
    return " ".join(words)


def boards(receiver: Receiver, name: str) -> dict[tuple[str, str], list[Place]]:
    """By exercise and case."""
    key = secret_from(receiver.served.seed, f"leaderboard {name}")
    best: dict[tuple[str, str], dict[str, tuple[float, float]]] = {}
    for student in (one.id for one in receiver.served.students()):
        results = filter(None, map(receiver.result, receipts(receiver.log.of(name, student))))
        for exercise, label, figure, share in (row for one in results for row in one.figures):
            board = best.setdefault((exercise, label), {})
            board[student] = max(board.get(student, (share, figure)), (share, figure))
    return {case: _ranked(key, board) for case, board in sorted(best.items())}


def _ranked(key: bytes, board: dict[str, tuple[float, float]]) -> list[Place]:
    shares = sorted((share for share, _ in board.values()), reverse=True)
    entries = [
        Place(shares.index(share) + 1, student, pseudonym(key, student), figure)
        for student, (share, figure) in board.items()
    ]
    # Ties go by pseudonym, since any other order would hint at who is who.
    return sorted(entries, key=lambda entry: (entry.place, entry.pseudonym))
