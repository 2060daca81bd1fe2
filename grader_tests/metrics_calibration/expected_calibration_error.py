from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.metrics_calibration._answer_parts import bin_of, shares_and_gaps, weighted_gap
from grader_tests.metrics_calibration._ece_right_forms import RIGHT_FORMS
from grader_tests.metrics_calibration._inputs import forecasts, mixed_labels, striped, three_groups
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import metrics_calibration as solutions
from solutions.given import tumour_predictions

ece = Exercise(solutions.expected_calibration_error)
ece.example(
    "two bins, one too high and one too low",
    """
    p, y = np.array([0.12, 0.95, 0.34, 0.68, 0.45]), np.array([0, 1, 0, 1, 0])
    expected_calibration_error(p, y, n_bins=2)
    """,
)
ece.example(
    "ten bins, most of them empty",
    "expected_calibration_error(np.array([0.21, 0.28, 0.83]), np.array([True, False, True]))",
)
ece.example(
    "on the edges",
    """
    p, y = np.array([0.0, 0.25, 0.5, 0.75, 1.0]), np.array([1, 0, 1, 1, 0])
    expected_calibration_error(p, y, n_bins=2)
    """,
)
ece.example(
    "one half, with ten bins",
    "expected_calibration_error(np.array([0.45, 0.5, 0.55]), np.array([0, 1, 1]))",
)


@ece.case(points=3.7)
def default_bins(rng: Rng) -> Calls:
    """The default ten bins, with few cases and with many, over a wide or narrow range."""
    yield rng.uniform([0.81, 0.11, 0.15, 0.61], [0.84, 0.14, 0.19, 0.64]), np.array([1, 1, 0, 0])
    bins = np.repeat(np.arange(10), 2)
    yield striped(rng, 10, (bins + np.resize([0.01, 0.99], 20)) / 10, bins)[:2]
    yield forecasts(rng, 40)
    yield forecasts(rng, 50, 0.25, 0.65)
    yield forecasts(rng, 5003)
    p = np.sort(rng.beta(0.5, 2, 300).clip(0.001, 0.999))
    yield p, (rng.random(300) < p).astype(int)


@ece.case(points=3.7)
def bin_counts(rng: Rng) -> Calls:
    """From one bin to many more bins than cases."""
    yield call(rng.uniform([0.1, 0.6, 0.8], [0.4, 0.7, 0.9]), np.array([0, 1, 1]), n_bins=1)
    for n_bins in (2, 3, 5, 7, 12, 15, 20, 33):
        yield call(*forecasts(rng, 4 * n_bins + 1), n_bins=n_bins)
    for n_bins in (50, 100, 300, 1000, 2500):
        bins = np.r_[0, rng.integers(n_bins, size=2), n_bins - 1]
        yield striped(rng, n_bins, (bins + rng.uniform(0.1, 0.9, 4)) / n_bins, bins)
    yield *forecasts(rng, 600), 400


@ece.corner(points=1)
def zero_and_one(rng: Rng) -> Calls:
    """Probabilities of exactly 0 and 1, right and wrong, alone in a bin or with other cases."""
    yield np.array([1.0, rng.uniform(0.91, 0.97), rng.uniform(0.3, 0.39)]), np.array([0, 1, 0])
    yield np.array([0.0, rng.uniform(0.03, 0.09), rng.uniform(0.6, 0.69)]), np.array([1, 0, 1])
    yield np.array([0.0, 1.0, 1.0]), np.array([0, 1, 1])
    yield np.array([0.0, 1.0, 1.0, 0.0, 1.0]), np.array([1, 0, 1, 0, 0])
    yield np.array([1e-300, 1 - 1e-12, 1e-12, 0.04, 0.97]), np.array([1, 0, 1, 0, 1])
    for n_bins in (*range(1, 16), 20, 100):
        low, high = rng.uniform(0.1, 0.4, 2) / n_bins
        yield np.array([1, 0, low, 1 - high, 1, 0, 0]), np.array([0, 1, 0, 1, 1, 0, 1]), n_bins


@ece.corner(points=1)
def on_edges(rng: Rng) -> Calls:
    """Probabilities exactly on an edge between two bins."""
    yield striped(rng, 2, [0.5], [1])
    yield striped(rng, 10, [0.5], [5])[:2]
    # Only edges that i / n, np.linspace and p * n all hold exactly.
    for n_bins in (4, 8, 16, 64):
        bins = np.arange(1, n_bins)
        yield striped(rng, n_bins, bins / n_bins, bins)
    yield striped(rng, 4, [0.25, 0.25], [1, 1])
    yield striped(rng, 20, [0.25, 0.5], [5, 10])
    yield striped(rng, 100, [0.25, 0.5, 0.75], [25, 50, 75])


@ece.corner(points=0.8)
def beside_edges(rng: Rng) -> Calls:
    """Probabilities just below and just above an edge."""
    for gap in (1e-3, 1e-7, 1e-13):
        yield striped(rng, 2, [0.5 - gap, 0.5 + gap], [0, 1])
    for n_bins, gap in [(10, 1e-5), (10, 1e-14), (5, 1e-11), (3, 1e-9), (7, 1e-9), (15, 1e-9)]:
        upper = np.arange(1, n_bins)
        yield striped(rng, n_bins, upper / n_bins - gap, upper - 1)
        yield striped(rng, n_bins, upper / n_bins + gap, upper)
    # Scaling by a power of two is exact, so here even the nearest floats have a sure bin.
    yield striped(rng, 4, np.nextafter([0.25, 0.5, 0.75], 0), [0, 1, 2])


@ece.corner(points=0.8)
def small_and_uniform(rng: Rng) -> Calls:
    """Bool labels, one case, one class, one probability for all, and tiny errors."""
    yield rng.uniform([0.71, 0.71, 0.71, 0.11], [0.79, 0.79, 0.79, 0.19]), np.arange(4) < 2
    for label in (0, 1, False, True):
        yield rng.uniform(0.05, 0.95, 1), np.array([label])
        yield rng.random(6), np.full(6, label), 3
    yield np.ones(1), np.array([False]), 1
    yield np.zeros(1), np.array([True]), 1
    yield np.full(7, rng.uniform(0.61, 0.69)), mixed_labels(rng, 7)
    yield np.repeat([0.25, 0.75], 4), np.array([1, 0, 0, 0, 1, 1, 1, 0])
    yield np.full(4, 0.25 + rng.uniform(1e-7, 2e-7)), np.arange(4) == 2
    yield rng.uniform(2e-8, 9e-8, 3), np.zeros(3, int)
    p, y = forecasts(rng, 60)
    yield rng.choice(p[:8], 60), y.astype(bool), 4
    # One bin with hundreds of positives, and one with a single case in a thousand.
    yield np.r_[rng.uniform(0.81, 0.89, 1200), 0.05], rng.random(1201) < 0.7


@ece.stated(
    points=1,
    values={
        "07.toy_ece": lambda toy, five, ten: toy,
        "07.ece_5_bins": lambda toy, five, ten: five,
        "07.ece_10_bins": lambda toy, five, ten: ten,
    },
)
def stated_errors() -> Calls:
    """The ECEs of the three groups and of the tumour classifier, as in the course reading."""
    yield three_groups()
    yield *tumour_predictions(), 5
    yield *tumour_predictions(), 10


@ece.mistake(recount=[False, True])
def one_dropped(p: Array, y: Array, n_bins: int = 10, recount: bool = False) -> Any:
    """A probability of exactly 1 is in none of your bins. The last bin is closed."""
    total = weighted_gap(p, y, np.where(p == 1, -1, bin_of(p, n_bins)))
    return total / np.mean(p < 1) if recount else total


@ece.mistake
def zero_dropped(p: Array, y: Array, n_bins: int = 10) -> Any:
    """A probability of exactly 0 is in none of your bins."""
    return weighted_gap(p, y, np.where(p == 0, -1, bin_of(p, n_bins)))


@ece.mistake
def one_on_its_own(p: Array, y: Array, n_bins: int = 10) -> Any:
    """A probability of exactly 1 gets an extra bin. It should be in the last bin."""
    return weighted_gap(p, y, (p * n_bins).astype(int))


@ece.mistake
def right_closed(p: Array, y: Array, n_bins: int = 10) -> Any:
    """A probability on an edge goes into your lower bin. Which end of a bin is closed?"""
    return weighted_gap(p, y, np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], p))


@ece.mistake
def right_closed_without_zero(p: Array, y: Array, n_bins: int = 10) -> Any:
    """Your bins include their upper edge, so a case on an edge is in the lower bin, and 0 has no
    bin.
    """
    return weighted_gap(p, y, np.searchsorted(np.linspace(0, 1, n_bins + 1), p) - 1)


@ece.mistake(closed=[False, True])
def both_ends_alike(p: Array, y: Array, n_bins: int = 10, closed: bool = True) -> Any:
    """You treat both ends of a bin equally, so a case on an edge is in two bins or in none."""
    edges = np.linspace(0, 1, n_bins + 1)[:, None]
    inside = (edges[:-1] <= p) & (p <= edges[1:]) if closed else (edges[:-1] < p) & (p < edges[1:])
    return np.abs(inside @ (y - p)).sum() / len(p)


@ece.mistake
def divided_by_width(p: Array, y: Array, n_bins: int = 10) -> Any:
    """The width of a bin is itself rounded: `0.5 // 0.1` is 4. Can you avoid using the width?"""
    return weighted_gap(p, y, np.minimum(p // (1 / n_bins), n_bins - 1).astype(int))


@ece.mistake
def widths_added_up(p: Array, y: Array, n_bins: int = 10) -> Any:
    """Adding the width repeatedly accumulates rounding errors. Compute each edge directly."""
    return weighted_gap(p, y, np.digitize(p, np.cumsum(np.full(n_bins - 1, 1 / n_bins))))


@ece.mistake(
    digits=[2, 3, 4, 6, 8],
    nudge=[1e-6, 1e-8, 1e-9, 1e-12, -1e-9, -1e-12],
    lift=[1e-9, 1e-12],
    stretch=[1e-6, 1e-8, 1e-9, 1e-12],
)
def moved_before_binning(
    p: Array,
    y: Array,
    n_bins: int = 10,
    digits: int = 0,
    nudge: float = 0,
    lift: float = 0,
    stretch: float = 0,
) -> Any:
    """Rounding, or a tiny shift of `p` or of the edges, moves a case near an edge into the next
    bin.
    """
    p = np.round(p, digits) if digits else p
    return weighted_gap(p, y, bin_of(p / (1 + stretch) + nudge + lift / n_bins, n_bins))


@ece.mistake(eps=[1e-6, 1e-7, 1e-8])
def clipped_probabilities(p: Array, y: Array, n_bins: int = 10, eps: float = 1e-7) -> Any:
    """Clipping the probabilities changes their means. Nothing here needs to avoid 0 or 1."""
    p = np.clip(p, eps, 1 - eps)
    return weighted_gap(p, y, bin_of(p, n_bins))


@ece.mistake(eps=[1e-6, 1e-7, 1e-8])
def top_lowered(p: Array, y: Array, n_bins: int = 10, eps: float = 1e-7) -> Any:
    """Lowering a probability of 1 also lowers its bin's mean. Change only its bin number."""
    p = np.minimum(p, 1 - eps)
    return weighted_gap(p, y, bin_of(p, n_bins))


@ece.mistake(digits=[2, 4, 6])
def edges_rounded(p: Array, y: Array, n_bins: int = 10, digits: int = 4) -> Any:
    """Rounding the edges makes the bins unequal. Where are the edges of three bins?"""
    return weighted_gap(p, y, np.digitize(p, np.round(np.arange(1, n_bins) / n_bins, digits)))


@ece.mistake(eps=[1e-6, 1e-8])
def counts_padded(p: Array, y: Array, n_bins: int = 10, eps: float = 1e-8) -> Any:
    """A small number added to each count shrinks every mean. Skip the empty bins instead."""
    shares, gaps = shares_and_gaps(p, y, bin_of(p, n_bins))
    return shares @ np.abs(gaps / (1 + eps / (shares * len(p))))


@ece.mistake
def nearest_edge(p: Array, y: Array, n_bins: int = 10) -> Any:
    """Rounding finds the nearest edge, which is not always the start of the bin."""
    return weighted_gap(p, y, np.minimum(np.round(p * n_bins).astype(int), n_bins - 1))


@ece.mistake(all_bins=[False, True])
def unweighted(p: Array, y: Array, n_bins: int = 10, all_bins: bool = False) -> Any:
    """Your bins all have the same weight, although one may contain a single case and another
    hundreds.
    """
    _, gaps = shares_and_gaps(p, y, bin_of(p, n_bins))
    return np.abs(gaps).sum() / (n_bins if all_bins else len(gaps))


@ece.mistake
def midpoints(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You compare with the middle of each bin. Use the probabilities that the model predicted."""
    bins = bin_of(p, n_bins)
    return weighted_gap((bins + 0.5) / n_bins, y, bins)


@ece.mistake(split=[False, True])
def equal_mass(p: Array, y: Array, n_bins: int = 10, split: bool = False) -> Any:
    """Your bins contain equal numbers of cases. They should have equal widths."""
    if split:
        parts = np.array_split((y - p)[np.argsort(p)], n_bins)
        return sum(abs(part.sum()) for part in parts) / len(p)
    return weighted_gap(p, y, np.digitize(p, np.quantile(p, np.linspace(0, 1, n_bins + 1))[1:-1]))


@ece.mistake
def range_of_data(p: Array, y: Array, n_bins: int = 10) -> Any:
    """Your bins extend from the smallest probability to the largest, and not from 0 to 1."""
    return np.abs(np.histogram(p, n_bins, weights=y - p)[0]).sum() / len(p)


@ece.mistake
def top_label_form(p: Array, y: Array, n_bins: int = 10) -> Any:
    """This is the top-label form. Here the bins contain $p$ itself, even below one half."""
    confidence = np.maximum(p, 1 - p)
    return weighted_gap(confidence, (p >= 0.5) == y, bin_of(confidence, n_bins))


@ece.mistake
def against_accuracy(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You compare $p$ with how often a decision is right. What is $p$ the probability of?"""
    return weighted_gap(p, (p >= 0.5) == y, bin_of(p, n_bins))


@ece.mistake
def always_ten(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You use ten bins for every value of `n_bins`."""
    return weighted_gap(p, y, bin_of(p, 10))


@ece.mistake
def one_bin_short(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You have one bin too few. How many edges do `n_bins` bins have?"""
    return weighted_gap(p, y, bin_of(p, n_bins - 1)) if n_bins > 1 else 0.0


@ece.mistake
def mean_of_nothing(p: Array, y: Array, n_bins: int = 10) -> Any:
    """The mean of an empty bin is NaN, and a weight of 0 does not remove a NaN."""
    bins = bin_of(p, n_bins)
    counts = np.bincount(bins, minlength=n_bins)
    return counts @ np.abs(np.bincount(bins, y - p, n_bins) / counts) / len(p)


@ece.mistake(fewest=[2, 3, 5, 10])
def small_bins_skipped(p: Array, y: Array, n_bins: int = 10, fewest: int = 2) -> Any:
    """You skip bins with few cases. Only an empty bin adds nothing."""
    bins = bin_of(p, n_bins)
    return weighted_gap(p, y, np.where(np.bincount(bins)[bins] < fewest, -1, bins))


@ece.mistake(outside=[False, True])
def gaps_cancel(p: Array, y: Array, n_bins: int = 10, outside: bool = False) -> Any:
    """A bin that is too high cancels one that is too low. Where does the absolute value go?"""
    return abs(np.mean(y - p)) if outside else np.mean(y - p)


@ece.mistake
def case_by_case(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You take the absolute error of each case. Average within a bin first."""
    return np.mean(np.abs(y - p))


@ece.mistake(root=[False, True])
def squared_gaps(p: Array, y: Array, n_bins: int = 10, root: bool = False) -> Any:
    """You square each bin's gap. The ECE takes its absolute value."""
    shares, gaps = shares_and_gaps(p, y, bin_of(p, n_bins))
    return np.sqrt(shares @ gaps**2) if root else shares @ gaps**2


@ece.mistake
def worst_bin(p: Array, y: Array, n_bins: int = 10) -> Any:
    """You return the largest gap. The ECE is a weighted mean of all the gaps."""
    return np.abs(shares_and_gaps(p, y, bin_of(p, n_bins))[1]).max()


@ece.probe
def errors_cancel_within_a_bin(rng: Rng) -> Script:
    """Your ECE is not 0 for a bin whose mean probability equals its fraction of positives. Compare
    these two means within each bin, and take the absolute value afterwards.
    """
    p = 2 / 3 + rng.uniform(0.01, 0.1) * np.array([-1, 0, 1])
    return abs((yield construct(p, np.array([1, 0, 1]), 2))) < 1e-6


@ece.probe
def one_bin(rng: Rng) -> Script:
    """With one bin, your ECE is not the absolute difference between the mean probability and the
    fraction of positives. That difference is the gap of a bin.
    """
    return (yield from agrees(solutions.expected_calibration_error, *forecasts(rng, 12), 1))


@ece.probe
def bins_weighted_by_size(rng: Rng) -> Script:
    """Your ECE for two bins is not the mean of your ECEs for each bin alone, weighted by their
    numbers of cases. Each bin adds its absolute gap times its fraction of the cases.
    """
    p, y = np.r_[rng.uniform(0.1, 0.2, 2), rng.uniform(0.8, 0.9, 6)], np.arange(8) % 2
    low, high = (yield construct(p[:2], y[:2], 2)), (yield construct(p[2:], y[2:], 2))
    return np.isclose((yield construct(p, y, 2)), (2 * low + 6 * high) / 8)


@ece.probe
def bins_have_equal_width(rng: Rng) -> Script:
    """Your ECE is right for one bin, but wrong for several. The bins divide the range from 0 to 1
    into `n_bins` parts of equal width, whatever the data are. Each adds its absolute gap times its
    fraction of the cases.
    """
    return (
        yield from agrees(solutions.expected_calibration_error, *forecasts(rng, 30, 0.2, 0.9), 5)
    )


for form in RIGHT_FORMS:
    ece.also_right(form)
