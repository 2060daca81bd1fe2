"""The labs and the capstone are fair to sound methods, and hard on flawed ones, under any seed."""

from collections import defaultdict
from statistics import mean, stdev

import pytest

from mlcourse.exercises.base import quietly
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_declared, load_exercises
from support.course import REPOSITORY
from support.real import LABS

each_lab = pytest.mark.parametrize("lab", LABS)
LAB_4 = "lab-4-honest-claim"
SEEDS = range(100, 120)
CLEARLY_LESS, NEXT_TO_NONE = 0.7, 0.1


def is_scored(exercise):
    return not exercise.compares


@each_lab
def test_a_lab_is_mostly_automatic_and_asks_for_a_few_written_answers(lab):
    written = [e for e in load_declared(REPOSITORY, lab) if e.kind == "written"]
    judged = load_exercises(REPOSITORY, lab)
    assert sum(e.points for e in [*written, *judged]) == 100
    assert sum(e.points for e in judged) >= 75 and 2 <= len(written) <= 4
    assert sum(e.points for e in judged if is_scored(e)) >= 35
    assert [e.name for e in judged if len(e.right_forms) < 2 or len(e.mistakes) < 3] == []
    # Such a value is the same for everyone, so it could be passed round.
    assert [e.name for e in judged if e.is_value] == []


def share(key, verdicts):
    return sum(key.earned(verdicts)) / key.exercise.points


@pytest.mark.exhaustive
@each_lab
def test_sound_methods_get_all_and_flawed_ones_clearly_less(lab):
    """With `-s`, it prints the lowest and highest share of each answer."""
    problems = []
    for exercise in load_exercises(REPOSITORY, lab):
        shares = defaultdict(list)
        for seed in SEEDS:
            key = AnswerKey(exercise, seed)  # It refuses a reference that falls short.
            for form in exercise.right_forms:
                shares["sound", form.__name__].append(share(key, key.try_trusted(form)))
            for mistake, verdicts in key.mistake_verdicts:
                shares["flawed", mistake.name].append(share(key, verdicts))
                if exercise.diagnose(key, verdicts) != mistake.hint:
                    problems.append(f"{mistake.name} lacks its hint under seed {seed}")
            for answer in exercise.lazy_answers(key):
                with quietly():
                    verdicts = [[exercise.verdict(q, answer(q)) for q in c] for c in key.cases]
                shares["constant", "answers"].append(share(key, verdicts))
        for (kind, name), found in shares.items():
            print(f"{exercise.name:28} {kind:8} {name:28} {min(found):.2f} to {max(found):.2f}")
            fair = {
                "sound": min(found) > 1 - 1e-9,
                "flawed": max(found) < 1 - 1e-9,
                "constant": max(found) <= NEXT_TO_NONE,
            }
            if not fair[kind]:
                problems.append(f"{exercise.name}: {kind} {name}")
        clear = [
            k for k, found in shares.items() if k[0] == "flawed" and max(found) <= CLEARLY_LESS
        ]
        if is_scored(exercise) and len(clear) < 3:
            problems.append(f"{exercise.name}: only {len(clear)} flaws clearly lose marks")
    assert problems == []


@pytest.mark.exhaustive
def test_the_weakest_sound_pump_model_is_far_above_the_target_for_its_spread():
    exercise = next(e for e in load_exercises(REPOSITORY, LAB_4) if e.name == "pump_model")
    stumps = next(form for form in exercise.right_forms if form.__name__ == "boosted_stumps")
    figures = [AnswerKey(exercise, seed).try_trusted(stumps)[0][0].figure[0] for seed in SEEDS]
    assert mean(figures) - 3.5 * stdev(figures) > 0.765
