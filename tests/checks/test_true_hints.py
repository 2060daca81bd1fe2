"""Hints, messages and marks say only what is true of the answer at hand."""

import numpy as np
import pandas as pd
import pytest
from IPython.lib.pretty import pretty

from mlcourse.authoring.audit import audit_exercise
from mlcourse.course.limits import Limits
from mlcourse.exercises import Choice, Exercise
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.misreadings import misreading_in
from mlcourse.judging.exercise_marks import mark_exercise
from mlcourse.judging.judged_answers import JudgedAnswer
from mlcourse.judging.results import NotebookResult
from mlcourse.judging.student_session import Answers
from mlcourse.notebook_kit.calling.snippets import Shown, Snippet, run_snippet
from mlcourse.notebook_kit.checking.drawn import DrawnCheck
from mlcourse.notebook_kit.checking.likeness import ONLY_ORDINARY, resembled
from mlcourse.notebook_kit.checking.rule import Comparison, Rule
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import as_data
from mlcourse.records.results import NO_PICKS, invalid_choices
from mlcourse.web.practice import as_shown
from support.course import REPOSITORY, CourseFolder
from support.notebooks import load
from support.real import Judged
from support.toolkit import Checking

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DESCENT, LIKELIHOOD = "03-gradient-descent", "05-likelihood"
RAW = "def weights_in_raw_units(w, means, spreads):\n    {}"
HYDROGEL = """def fit_hydrogel(stretch, stress, sigma):
    g = 2 * (stretch**3 - 1) / stretch**2 / sigma
    c1 = g @ (stress / sigma) / (g @ g)
    return c1, {}, stress / sigma - c1 * g"""


def hints(source, assignment):
    """In feedback, and in the released notebook."""
    judged = Judged(source, assignment)
    book = load(CourseFolder(REPOSITORY).released(assignment))
    out = Checking(book).check(judged.key.exercise.name, source).out
    return [judged.hint, out.partition("Hint: ")[2].strip()]


def hint_for(exercise, answer):
    key = AnswerKey(exercise, 0)
    verdicts = key.try_trusted(answer)
    return exercise.diagnose(key, verdicts) or exercise.clues(key, verdicts)


def test_an_expected_result_shows_no_negative_zero():
    wanted = "import numpy as np\nnp.array([-0.0, -0.05, 1.0]), -0.0"
    check = DrawnCheck("", Snippet("", "f()"), wanted)
    example = check.example(Comparison(Fault.TYPE, None), Shown("f()", "1"), Rule(0, 0), {})
    assert example.expected == "(array([ 0.  , -0.05,  1.  ]), 0.0)"


@pytest.mark.parametrize(("first", "second"), [("W", "b"), (1, (2, 3))])
def test_a_dict_is_shown_in_the_students_order_with_its_first_wrong_entry(first, second):
    wanted = f"import numpy as np\n{{{first!r}: np.eye(2), {second!r}: np.ones(2)}}"
    check, rule = DrawnCheck("", Snippet("", "f()"), wanted), Rule(0, 0)
    result = {second: np.array([1.0, 5.0]), first: np.zeros((2, 2))}
    ran = run_snippet(check.snippet, {}, "f", lambda: result, False)
    found = check.compare(ran.outcome, rule, "f", {})
    example = check.example(found, ran.shown(), rule, {}, ran.outcome.value)
    assert example.problem == f"in {second!r}, at [1] yours is 5, not 1"
    assert example.got == pretty(result)
    assert example.expected == pretty({second: np.ones(2), first: np.eye(2)})


def centred(x):
    """The mean, and the deviations from it."""
    return x.mean(), x - x.mean()


def declared(**tolerances):
    exercise = Exercise(centred, **tolerances)

    @exercise.case(points=1)
    def samples(rng):
        """Samples of several sizes."""
        yield from (rng.normal(3, size=n) for n in (20, 25, 30, 35))

    return exercise


# ---- A declared mistake


@pytest.mark.parametrize("slopes", ["w[:-1] * spreads + means", "w[:-1] * spreads", "-w[:-1]"])
def test_wrong_slopes_are_not_called_right(slopes):
    for hint in hints(RAW.format(f"return np.append({slopes}, w[-1])"), DESCENT):
        assert "slopes are right" not in hint


def test_right_slopes_are_called_right():
    for hint in hints(RAW.format("return np.append(w[:-1] / spreads, w[-1])"), DESCENT):
        assert hint.startswith("Your slopes are right") and ONLY_ORDINARY not in hint


def test_a_hint_that_holds_only_on_ordinary_inputs_says_so():
    judged = Judged(RAW.format("v = w.copy(); v[:-1] = w[:-1] / spreads; return v"), DESCENT)
    assert judged.hint.startswith("Your slopes are right") and judged.hint.endswith(ONLY_ORDINARY)


@pytest.mark.parametrize(
    ("mistake", "answer"),
    [
        (lambda x: (x.mean(), x - x[0]), lambda x: (x.max(), x - x[0])),
        (lambda x: (x[0], x - x[0]), lambda x: (x.mean(), x - x[0])),
    ],
)
def test_a_long_part_that_fits_a_mistake_does_not_hide_a_short_one_that_does_not(mistake, answer):
    exercise, mistake.__doc__ = declared(), "The declared hint."
    exercise.mistake(mistake)
    assert hint_for(exercise, mistake) == "The declared hint."
    assert "The declared hint." not in hint_for(exercise, answer)


def doubled(x):
    """Twice each entry."""
    return 2 * x


def broken(value, entries=slice(0, 8), lengths=range(20, 30)):
    def answer(x):
        result = 2 * x
        if len(x) in lengths:
            result[entries] = value
        return result

    return answer


@pytest.mark.parametrize("has_judge", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        *map(broken, [np.nan, -np.inf, 7.0, [np.inf] * 7 + [np.nan]]),
        *(broken(np.inf, entries) for entries in (slice(1, 9), slice(0, 9))),
        *(broken(np.inf, lengths=range(20, end)) for end in (29, 31)),
    ],
)
def test_results_that_are_not_finite_in_another_way_match_no_mistake(answer, has_judge):
    exercise, mistake = Exercise(doubled), broken(np.inf)
    mistake.__doc__ = "It overflows."
    exercise.mistake(mistake)
    if has_judge:
        exercise.judge(lambda got, expected, x: np.allclose(got, expected))

    @exercise.case(points=1)
    def ordinary(rng):
        """Short samples."""
        yield from (rng.normal(size=n) for n in (10, 11))

    @exercise.corner(points=1)
    def large(rng):
        """Large numbers."""
        yield from (1e6 * rng.normal(size=n) for n in range(20, 31))

    key = AnswerKey(exercise, 0)
    assert resembled(key.seen(key.try_trusted(mistake)), key.mistake_sketches) == "It overflows."
    assert "It overflows." not in hint_for(exercise, answer)


def test_a_misreading_gives_the_reference_only_finite_arguments():
    given = []

    def total(x):
        """The sum."""
        given.append(x)
        return x.sum()

    exercise = Exercise(total)

    @exercise.case(points=1)
    def samples(rng):
        """Both signs, and a zero."""
        yield from (np.r_[0, -1, rng.normal(size=n)] for n in range(3, 9))

    key = AnswerKey(exercise, 0)
    assert misreading_in(key, key.try_trusted(lambda x: np.cos(x).sum())) == ""
    assert all(np.isfinite(x).all() for x in given)
    assert "`abs(x)`" in misreading_in(key, key.try_trusted(lambda x: abs(x).sum()))


# ---- The exercise's own tolerance


def test_only_the_standard_error_is_blamed():
    hint = "On the inputs tried, only part 2 of your result went wrong."
    assert hints(HYDROGEL.format("(g @ g) ** -0.4"), LIKELIHOOD) == [hint, hint]


@pytest.mark.parametrize("by_judge", [False, True])
def test_a_part_that_the_exercise_accepts_is_not_blamed(by_judge):
    exercise = declared() if by_judge else declared(rtol=0.05)
    if by_judge:
        exercise.judge(lambda got, ours, x: all(map(np.allclose, got, ours, [0.05, 0.05])))
    hint = hint_for(exercise, lambda x: (1.01 * x.mean(), x.mean() - x))
    assert hint == "Part 2 of your result has the right size and the opposite sign."


def test_a_part_just_outside_a_tight_tolerance_is_not_cleared():
    exercise = declared(rtol=1e-12, atol=1e-12)
    assert "only part 2" in hint_for(exercise, lambda x: (x.mean(), x - x[0]))
    assert hint_for(exercise, lambda x: (x.mean() + 1e-8, x - x[0])) == ""


def test_entries_within_the_tolerance_do_not_hide_the_wrong_one():
    def answer(x):
        return x.mean(), np.append(1.01 * (x - x.mean())[:-1], 99)

    assert "wrong only in its last entry" in hint_for(declared(rtol=0.05), answer)


# ---- Parts and the whole

PARTS = "2 parts: an array of shape (2,) and a number"


@pytest.mark.parametrize(
    ("got", "expected", "detail"),
    [
        (np.ones(2), (np.ones(2), 1.0), f"it is an array of shape (2,), not {PARTS}"),
        (np.ones(3), (np.ones(2), 1.0), f"it is an array of shape (3,), not {PARTS}"),
        (pd.Series([1, 2]), (np.ones(2), 1.0), f"it is a Series of length 2, not {PARTS}"),
        ((1.0, np.ones(2)), (np.ones(2), 1.0), "in part 1, its shape is (), not (2,)"),
        ((1.0, None), (1.0, 1.0), "in part 2, it is None, not a number"),
        ({"w": [1.0]}, {"w": [1.0, 2.0]}, "in 'w', it has 1 part, not 2"),
        (np.ones(2), (1.0, 1.0), ""),
    ],
)
def test_a_message_says_whether_it_is_about_a_part_or_the_whole(got, expected, detail):
    found = Rule(0, 0).compare(as_data(got), as_data(expected))
    assert found.detail == detail and bool(found.fault) == bool(detail)


def test_joined_parts_are_not_taken_for_a_misread_argument():
    hint = hint_for(declared(), lambda x: np.append(*centred(x)))
    assert hint == "The docstring asks you to return 2 values together."


# ---- Choices


def quiz(key="BAB"):
    def picks():
        """Pick A, B or C for each."""
        return dict(zip("xyz", key, strict=True))

    choice = Choice(picks, options=["A", "B", "C"])
    for name in "xyz":
        choice.question(name, 2, f"Question {name}.")
    choice.wrong_picks("third", "Not the third.", {"x": "C"})
    return choice


def marked(answer):
    key = AnswerKey(quiz(), 0)
    verdicts = key.try_trusted(answer)
    judged = JudgedAnswer(Answers(), verdicts, key.credit(verdicts))
    return NotebookResult("quiz", [mark_exercise(key, judged, [], Limits())])


@pytest.mark.parametrize(("picks", "score"), [("BBB", 4), ("BCB", 4), ("AAA", 2), ("CCC", 0)])
def test_each_question_is_marked_by_itself(picks, score):
    assert marked(lambda: dict(zip("xyz", picks, strict=True))).marks[0].score == score


def test_a_case_with_one_hidden_input_is_a_weakness_and_no_fault():
    exercise = Exercise(centred)
    exercise.example("two", "centred(np.array([1.0, 3.0]))")

    @exercise.case(points=1)
    def some(rng):
        """Five numbers."""
        return rng.normal(size=5)

    found = audit_exercise("a", exercise, [0], {"np": np})
    assert found.problems == []
    assert any("one lucky guess earns 100%" in text for text in found.weaknesses)


def test_the_audit_refuses_a_key_only_if_one_option_earns_over_two_thirds():
    fair, flat = (audit_exercise("quiz", quiz(key), [0], {}) for key in ("BAB", "BBB"))
    assert fair.lazy_share == pytest.approx(2 / 3)
    assert not any("earns" in problem for problem in fair.problems)
    assert any("earns 100%" in problem for problem in flat.problems)


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ({"z": "bee"}, "The answer to `z` is not a valid option."),
        ({"z": ["B"]}, "The answer to `z` is not a valid option."),
        ({"z": ...}, "`z` has no answer."),
        ({"Z": "B"}, "Your dict has no key `z`."),
    ],
)
@pytest.mark.parametrize("valid", [{"x": "B", "y": " a"}, {"x": "C", "y": "C"}])
def test_an_invalid_pick_is_named_alike_beside_right_and_wrong_ones(valid, rest, words):
    told = invalid_choices(marked(lambda: valid | rest).marks)
    assert told == [{"exercise": "picks", "message": f"{words} The options are `a`, `b`, `c`."}]


def test_a_result_that_is_no_dict_is_named_once():
    (told,) = invalid_choices(marked(lambda: ["B", "A", "B"]).marks)
    assert (
        told["message"]
        == "Return a dict with the keys `x`, `y`, `z`. The options are `a`, `b`, `c`."
    )
    assert invalid_choices(marked(lambda: 1 / 0).marks) == [
        {"exercise": "picks", "message": NO_PICKS}
    ]


def test_nothing_is_told_of_valid_picks_while_they_are_held_back():
    result = marked(lambda: dict.fromkeys("xyz", "C"))
    result.marks[0].problem = "This uses `earlier`, which lost marks."
    assert invalid_choices(result.marks) == []
    assert as_shown(result, with_hints=True, with_choices=False).result.marks[0].problem == ""
