"""The audit, the release and the check of stated values each fail when they should."""

import pytest

from mlcourse.authoring.values import agrees
from support.course import TINY
from support.notebooks import find, load, save

FLAWS = '''

@mean_square.also_right
def only_for_positives(x):
    return np.mean(x**2) if x.min() > 0 else 0


@mean_square.mistake
def unnoticed(x):
    """No case has a large entry."""
    return np.mean(np.clip(x, -5, 5) ** 2)


@mean_square.mistake
def sometimes(x):
    """Few cases come so near to 2."""
    return np.mean(np.minimum(x, 1.9) ** 2)


@running_total.case(points=4)
def one_number(rng):
    """One number."""
    return rng.normal(size=1)
'''
BY_CHANCE = '''

@mean_square.mistake
def noisy(x):
    """It is a guess."""
    return np.random.default_rng().normal()
'''
STATED = '''

@mean_square.stated(points=1, values={"three_four": lambda value: value})
def from_the_reading():
    """The stated value."""
    return np.array([3.0, 4.0])
'''


def append(course, text):
    with (course.root / "grader_tests" / "tiny.py").open("a") as file:
        file.write(text)


def files(course):
    paths = [*course.root.glob("source/*/*"), *course.root.glob("release/*/*")]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_the_audit_passes_sound_tests_and_names_each_flaw(course):
    assert "2 exercises, 4 right forms and 6 mistakes" in course.mlcourse("audit", "--quick")
    append(course, FLAWS)
    output = course.mlcourse("audit", "--seeds", 20, "--jobs", 1, status=1)
    for flaw in (
        "the right form only_for_positives loses the case negative_numbers",
        "the mistake unnoticed keeps full marks",
        "the verdict on the mistake sometimes changes with the seed",
        "running_total: a constant or do-nothing answer earns 40%",
    ):
        assert flaw in output


def test_a_second_release_changes_nothing_and_a_check_finds_a_stale_one(course):
    before = files(course)
    course.mlcourse("release")
    course.edit("solutions/tiny.py", "The mean of the squares", "The average square")
    assert "release/01-tiny/tiny.ipynb" in course.mlcourse("release", "--check", status=1)
    assert files(course) == before


def test_a_release_that_fails_its_proof_publishes_nothing(course):
    source = course.root / "source" / "02-plain" / "plain.ipynb"
    book = load(source)
    find(book, "test_double")["source"] = "assert double(1) == 3"
    save(source, book)
    before = files(course)
    refusal = course.mlcourse("release", "02-plain", status=1)
    assert "the reference scores 0 of 2 in test_double" in refusal
    course.edit("solutions/tiny.py", "np.tril(np.ones((len(x), len(x)))) @ x", "np.cumsum(x)")
    assert "numpy.cumsum" in course.mlcourse("release", TINY, status=1)
    assert files(course) == before


def test_values_exits_with_an_error_on_a_mismatch(course):
    append(course, STATED)
    table = course.root / "grader_tests" / "stated_values.csv"
    table.write_text("id,stated,accept\nthree_four,12.5,\n")
    assert "1 of 1" in course.mlcourse("values")
    table.write_text("id,stated,accept\nthree_four,12.4,\nforgotten,1,\n")
    assert course.mlcourse("values", status=1).count("MISMATCH") == 2


def test_values_pass_over_what_is_left_out(course):
    append(course, STATED)
    (course.root / "grader_tests/stated_values.csv").write_text("id,stated,accept\nthree_four,1,\n")
    course.configure(f"c.Grader.leave_out = {{'{TINY}': ['mean_square']}}")
    output = course.mlcourse("values")
    assert "three_four" not in output
    assert "Left out: 1 value of exercises in c.Grader.leave_out" in output


@pytest.mark.parametrize(
    ("stated", "accept", "near", "far"),
    [
        ("0.0900", "", 0.09004, 0.09006),
        ("1.2e3", "", 1249, 1251),
        ("1/3", "exact", 1 / 3, 0.3333),
        ("about 5", "4..7", 6.9, 7.1),
    ],
)
def test_a_value_is_compared_at_its_printed_precision_or_in_its_band(stated, accept, near, far):
    assert agrees(stated, accept, [near])
    assert not agrees(stated, accept, [far])


def test_the_audit_says_that_a_mistake_without_its_hint_may_need_a_seed(course):
    append(course, BY_CHANCE)
    output = " ".join(course.mlcourse("audit", "--quick", "--jobs", 1).split())
    assert "noisy does not get its own hint" in output
    assert "may vary by chance" in output and "torch.manual_seed(0)" in output
