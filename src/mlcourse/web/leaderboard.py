"""Each student's or group's best figure in each scored case, under a name that no other knows."""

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
    students: tuple[str, ...]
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
    best: dict[tuple[str, str], dict[tuple[str, ...], tuple[float, float]]] = {}
    groups = receiver.served.class_list.groups
    for members in {groups.members(name, one.id) for one in receiver.served.students()}:
        attempts = [attempt for who in members for attempt in receiver.log.of(name, who)]
        results = filter(None, map(receiver.result, receipts(attempts)))
        for exercise, label, figure, share in (row for one in results for row in one.figures):
            board = best.setdefault((exercise, label), {})
            board[members] = max(board.get(members, (share, figure)), (share, figure))
    return {case: _ranked(key, board) for case, board in sorted(best.items())}


def _ranked(key: bytes, board: dict[tuple[str, ...], tuple[float, float]]) -> list[Place]:
    shares = sorted((share for share, _ in board.values()), reverse=True)
    entries = [
        Place(shares.index(share) + 1, members, pseudonym(key, "/".join(members)), figure)
        for members, (share, figure) in board.items()
    ]
    # Ties go by pseudonym, since any other order would hint at who is who.
    return sorted(entries, key=lambda entry: (entry.place, entry.pseudonym))
