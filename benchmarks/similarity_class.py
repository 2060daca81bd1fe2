"""A synthetic class whose honest students coincide, with disguised copies planted in it."""

import ast
import inspect
import random
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, count
from typing import TypeVar

from benchmarks import ASSIGNMENT, REPOSITORY
from benchmarks import similarity_rewrites as rewrites
from benchmarks.similarity_forms import COMMENTS, FURTHER_FORMS, NAMES, VERBS
from benchmarks.workload import SKILLS, Answers
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.loading import load_exercises

Item = TypeVar("Item")
HABITS = rewrites.UNDONE | rewrites.NOT_UNDONE
# How many students have each habit, and how often they follow it.
WITH_HABIT, CONSISTENCY = 0.15, 0.8
PARTIAL_EXERCISES = 4
# Each is a kind of disguise, and how many copy the one source.
PLANTED = [
    *[("verbatim", 1)] * 2,
    *[(kind, 1) for kind in ("renamed", "rearranged", "rewritten", "partial") for _ in range(4)],
    ("ring", 5),
]


def popular(items: Sequence[Item], rng: random.Random) -> Item:
    """By Zipf's law: the nth is 1/n as likely as the first."""
    return rng.choices(items, [1 / n for n in range(1, len(items) + 1)])[0]


class Forms:
    """The ways to answer one exercise, from the most popular down."""

    def __init__(self, exercise: JudgedExercise, rng: random.Random) -> None:
        self.name, self.is_symbolic = exercise.name, exercise.kind == "derivation"
        arguments = ", ".join(
            name if one.default is one.empty else f"{name}={one.default}"
            for name, one in inspect.signature(exercise.reference).parameters.items()
        )
        self.right = [exercise.as_answer(f) for f in (exercise.reference, *exercise.right_forms)]
        for body in FURTHER_FORMS[self.name]:
            code = f"def {self.name}({arguments}):\n{textwrap.indent(body, '    ')}"
            self.right.append(ast.unparse(ast.parse(code)))
        self.wrong = [exercise.as_answer(m.function, m.variants[0]) for m in exercise.mistakes]
        self.slips = list(rewrites.SLIPS)
        for items in (self.right, self.wrong, self.slips):
            rng.shuffle(items)

    def drawn(self, skill: float, rng: random.Random) -> str:
        if rng.random() < skill:
            return popular(self.right, rng)
        way = rng.random()
        if way < 0.6:
            return "" if way < 0.2 else popular(self.wrong, rng)
        code, places = popular(self.right, rng), count()
        place = popular(range(3), rng)
        return rewrites.rewritten(code, popular(self.slips, rng), lambda: next(places) == place)


class Style:
    """One student's habits of expression, naming and commenting."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.habits = rng, [name for name in HABITS if rng.random() < WITH_HABIT]
        self.temporaries, self.renaming = popular([0, 1, 2], rng), popular([0.3, 0.8, 0], rng)
        self.commenting, self.verb = popular([0, 0.2, 0.5], rng), popular(VERBS.split(", "), rng)
        self.converts, self.is_tight = rng.random() < WITH_HABIT, rng.random() < 0.3

    def written(self, code: str, is_symbolic: bool) -> str:
        rng = self.rng
        for rule in (rule for habit in self.habits for rule in HABITS[habit]):
            code = rewrites.rewritten(code, rule, lambda: rng.random() < CONSISTENCY)
        if self.converts and not is_symbolic:
            code = rewrites.prefaced(code, "{0} = np.asarray({0}, dtype=float)")
        for _ in range(rng.randint(0, self.temporaries)):
            code = rewrites.extracted(code, popular(NAMES.split(), rng), rng)
        return self.typed(self.with_names(code, self.renaming))

    def with_names(self, code: str, share: float) -> str:
        for old in rewrites.variables(code):
            if self.rng.random() < share and not re.search(rf"def .*\b{old}\b", code):
                free = [name for name in NAMES.split() if not re.search(rf"\b{name}\b", code)]
                code = rewrites.renamed(code, {old: popular(free, self.rng)})
        return code

    def typed(self, code: str) -> str:
        lines, topic = [], re.findall(r"def (\w+)", code)[-1].replace("_", " ")
        for line in code.split("\n"):
            if line.startswith(" ") and self.rng.random() < self.commenting:
                remark = popular([f"{self.verb} the {topic}", *COMMENTS.split(", ")], self.rng)
                lines.append(f"{line[: -len(line.lstrip())]}# {remark}")
            lines.append(re.sub(r" ([*/]+) ", r"\1", line) if self.is_tight else line)
        return "\n".join(lines)

    def disguised(self, code: str, kind: str) -> str:
        """Each kind includes the one before: renamed, rearranged, rewritten."""
        if kind == "verbatim":
            return code
        rng, code = self.rng, ast.unparse(ast.parse(code))
        rules = [*rewrites.NOT_UNDONE.values()] * (kind == "rewritten")
        rules += [*rewrites.UNDONE.values()] * (kind != "renamed")
        for rule in (rule for group in rules for rule in group):
            code = rewrites.rewritten(code, rule, lambda: rng.random() < 0.4)
        if kind == "rewritten" and rng.random() < 0.5:
            code = rewrites.extracted(code, f"helper_{rng.randrange(10**4)}", rng, as_helper=True)
        if kind != "renamed":
            code = rewrites.extracted(rewrites.reordered(rewrites.inlined(code)), "kept", rng)
            code = rewrites.prefaced(code, rng.choice(["unused = 0", "spare = [{0}]", "pass"]))
            code = "import numpy\n" + rewrites.renamed(code, {"np": "numpy"})
        return self.typed(self.with_names(code, 1))


@dataclass
class SyntheticClass:
    """`planted` gives the kind of each pair that is not honest."""

    students: dict[str, Answers] = field(default_factory=dict)
    planted: dict[frozenset[str], str] = field(default_factory=dict)


def synthetic_class(
    size: int, seed: int, planted: Sequence[tuple[str, int]] = PLANTED
) -> SyntheticClass:
    rng, made = random.Random(seed), SyntheticClass()
    forms = [Forms(exercise, rng) for exercise in load_exercises(REPOSITORY, ASSIGNMENT)]
    styles = {f"synthetic-{number:03}": Style(rng) for number in range(size)}
    for student, style in styles.items():
        (skill,) = rng.choices(list(SKILLS), list(SKILLS.values()))
        drawn = [(one, one.drawn(skill, rng)) for one in forms if skill]
        made.students[student] = {f.name: style.written(c, f.is_symbolic) for f, c in drawn if c}
    free = [student for student, answers in made.students.items() if answers]
    rng.shuffle(free)
    for kind, copies in planted:
        source, *copiers = group = [free.pop() for _ in range(copies + 1)]
        original = made.students[source]
        for number, copier in enumerate(copiers):
            taken = rng.sample(list(original), PARTIAL_EXERCISES) if kind == "partial" else original
            in_ring = ("renamed", "rearranged", "verbatim", "rewritten")[number % 4]
            disguise = {"partial": "rearranged", "ring": in_ring}.get(kind, kind)
            own = made.students[copier] if kind == "partial" else {}
            copied = {name: styles[copier].disguised(original[name], disguise) for name in taken}
            made.students[copier] = own | copied
        made.planted |= dict.fromkeys(map(frozenset, combinations(group, 2)), kind)
    return made
