import statistics
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import away_from_zero, whole_numbers
from grader_tests.gradient_descent._inputs import CORNERS
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions

standardise = Exercise(
    solutions.standardise_on_training,
    banned=["scipy.stats.zscore", "scipy.stats.zmap", "sklearn", "statsmodels", "seaborn"],
)
standardise.example(
    "two features",
    "standardise_on_training(np.array([[1.0, 10.0], [3.0, 50.0]]), np.array([[4.0, 20.0]]))",
)
standardise.example(
    "integers, and a constant column",
    "standardise_on_training(np.array([[0, 7], [1, 7], [5, 7]]), np.array([[2, 9]]))",
)


@standardise.judge
def close_in_spreads(got: list[Array], expected: list[Array], *args: Array) -> bool:
    floors: list[Array | float] = [1, 1, expected[3], 0]
    return all(
        np.all(np.abs(part - wanted) <= 1e-6 * np.fmax(np.abs(wanted), floor))
        for part, wanted, floor in zip(got, expected, floors, strict=True)
    )


def tables(rng: Rng, n: int, m: int, d: int) -> tuple[Array, Array]:
    """Training rows with spreads from 1.2 to 2, and new rows that have drifted from them."""
    train = rng.normal(size=(n, d))
    train = (train - train.mean(axis=0)) / train.std(axis=0) * rng.uniform(1.2, 2, d)
    return train + away_from_zero(rng, d), rng.normal(3, 4, (m, d))


@standardise.case(points=6.5)
def table_shapes(rng: Rng) -> Calls:
    """Tall, square and wide tables, with many new rows, one or none."""
    for n, m, d in [(3, 2, 2), (3, 3, 3), (2, 1, 4), (5, 2, 1), (3, 0, 2), (70, 30, 5)]:
        yield tables(rng, n, m, d)


@standardise.corner(points=1)
def integer_tables(rng: Rng) -> Calls:
    """Integer tables, separately and together."""
    train, new = tables(rng, 3, 2, 2)
    counts = rng.permutation(20)[:6].reshape(3, 2)
    yield counts, whole_numbers(rng, 2, 2)
    yield counts, new
    yield train, whole_numbers(rng, 2, 2, high=10_000)
    yield np.array([[0, 3], [0, 3], [1, 3], [0, 8], [0, 3]]), whole_numbers(rng, 2, 2)


@standardise.corner(points=1)
def constant_columns(rng: Rng) -> Calls:
    """Columns that are constant in training, and a single training row."""
    train, new = tables(rng, 3, 2, 2)
    for value in (7, 1, 0):
        yield np.c_[train[:, 0], np.full(3, value)], new
    yield whole_numbers(rng, 1, 2), new


@standardise.corner(points=1)
def table_units(rng: Rng) -> Calls:
    """Features with very small and very large values, and with means far from zero."""
    train, new = tables(rng, 3, 1, 2)
    for units in ([1e-9, 5e5], [1e-7, 1e3], [1e-5, 1e-3]):
        yield train * units, new * units
    yield train + [9990, -9990], new + [9990, -9990]


@standardise.stated(
    points=0.5,
    values={
        "03.units_sd_ratio": lambda parts: parts[3][0] / parts[3][1],
        "03.units_kappa_standardised": lambda parts: solutions.hessian_condition(
            np.c_[parts[0], np.ones(4)]
        ),
    },
)
def stated_units() -> tuple[Array, Array]:
    """The course reading's features with standard deviations 1000 and 0.001."""
    return CORNERS * [1000, 0.001], np.array([[500, 0.002]])


def centre_and_spread(rows: Array, ddof: int = 0) -> tuple[Array, Array]:
    spreads = rows.std(axis=0, ddof=ddof)
    return rows.mean(axis=0), np.where(spreads == 0, 1, spreads)


@standardise.mistake
def new_rows_on_their_own(train: Array, new: Array) -> Any:
    """You standardise the new rows with their own statistics. The model's weights were fitted on
    the scale of the training rows, so use the training statistics."""
    (means, spreads), (own_means, own_spreads) = centre_and_spread(train), centre_and_spread(new)
    return (train - means) / spreads, (new - own_means) / own_spreads, means, spreads


@standardise.mistake
def pooled(train: Array, new: Array) -> Any:
    """Your statistics include the new rows, which is leakage. In production you would not have
    those rows when you fit the model."""
    means, spreads = centre_and_spread(np.vstack([train, new]))
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake
def sample_deviation(train: Array, new: Array) -> Any:
    """Your standard deviations use the divisor $N - 1$. The docstring asks for $N$."""
    means, spreads = centre_and_spread(train, ddof=1)
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake
def divides_by_zero(train: Array, new: Array) -> Any:
    """A constant column has a standard deviation of 0, and you divide by it. The docstring says
    what to use instead."""
    means, spreads = train.mean(axis=0), train.std(axis=0)
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake(floor=[1e-6, 1e-8, 1e-10, 1e-12])
def padded_spread(train: Array, new: Array, floor: float = 1e-8) -> Any:
    """You add a small number to each standard deviation. That changes the result for very small
    features, and a constant column must get exactly 1."""
    means, spreads = train.mean(axis=0), train.std(axis=0) + floor
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake
def tiny_spread_as_constant(train: Array, new: Array) -> Any:
    """You treat a feature with a very small standard deviation as constant. A column is constant
    only if its standard deviation is exactly 0."""
    means, spreads = train.mean(axis=0), train.std(axis=0)
    spreads[np.isclose(spreads, 0)] = 1
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake
def indicators_left_unscaled(train: Array, new: Array) -> Any:
    """You use 1 as the standard deviation of a column of zeros and ones. That rule is only for
    constant columns."""
    means, spreads = centre_and_spread(train)
    spreads[np.isin(train, [0, 1]).all(axis=0)] = 1
    return (train - means) / spreads, (new - means) / spreads, means, spreads


def scaled_by(train: Array, new: Array, means: Array, spreads: Array) -> Any:
    spreads = np.where(spreads == 0, 1, spreads)
    return (train - means) / spreads, (new - means) / spreads, means, spreads


@standardise.mistake
def divided_by_variance(train: Array, new: Array) -> Any:
    """You divide by the variance. Standardising divides by the standard deviation, so that the
    result has no units."""
    return scaled_by(train, new, train.mean(axis=0), train.var(axis=0))


@standardise.mistake(from_minimum=[False, True])
def divided_by_range(train: Array, new: Array, from_minimum: bool = False) -> Any:
    """You divide by the range of each column. Standardising subtracts the mean and divides by the
    standard deviation."""
    centres = train.min(axis=0) if from_minimum else train.mean(axis=0)
    return scaled_by(train, new, centres, np.ptp(train, axis=0))


@standardise.mistake
def constant_not_centred(train: Array, new: Array) -> Any:
    """You do not subtract the mean from a constant column. Only its standard deviation is
    replaced."""
    spreads = train.std(axis=0)
    return scaled_by(train, new, np.where(spreads == 0, 0, train.mean(axis=0)), spreads)


@standardise.mistake
def constant_erased(train: Array, new: Array) -> Any:
    """You set a column that is constant in training to zero in the new rows too. New rows can
    differ there, so apply the same formula to them."""
    train_z, new_z, means, spreads = solutions.standardise_on_training(train, new)
    return train_z, np.where(train.std(axis=0) == 0, 0, new_z), means, spreads


@standardise.probe
def new_rows_stay_out(rng: Rng) -> Script:
    """Your statistics or your training table change when only the new rows change. This is leakage.
    Compute the means and standard deviations from the training rows only."""
    train, new = tables(rng, 5, 3, 2)
    before, after = (yield construct(train, new)), (yield construct(train, 3 * new + 5))
    return all(close(before[part], after[part]) for part in (0, 2, 3))


@standardise.probe
def new_rows_are_independent(rng: Rng) -> Script:
    """Your result for one new row changes when another new row changes. Standardise every new row
    with the statistics of the training rows only."""
    train, new = tables(rng, 5, 3, 2)
    before = yield construct(train, new)
    after = yield construct(train, new + [[0], [7], [30]])
    return close(before[1][0], after[1][0])


@standardise.probe
def same_rule_for_both(rng: Rng) -> Script:
    """A training row gets a different result when it is given as a new row. Apply the same means
    and standard deviations to both tables."""
    train = tables(rng, 5, 0, 2)[0]
    train_z, new_z, _, _ = yield construct(train, train[:2].copy())
    return close(train_z[:2], new_z)


@standardise.probe
def columns_are_centred(rng: Rng) -> Script:
    """The columns of your standardised training table do not have mean 0. Subtract from each column
    its own mean."""
    train_z, _, _, _ = yield construct(*tables(rng, 5, 2, 2))
    return close(train_z.mean(axis=0), 0)


@standardise.probe
def columns_are_scaled(rng: Rng) -> Script:
    """The columns of your standardised training table do not have standard deviation 1. Divide each
    column by its own standard deviation, with divisor $N$."""
    train_z, _, _, _ = yield construct(*tables(rng, 5, 2, 2))
    return close(train_z.std(axis=0), 1)


@standardise.probe
def constant_column(rng: Rng) -> Script:
    """Your result is correct when every column varies, but not when one is constant in training.
    For such a column, still subtract the mean, and use 1 as the standard deviation."""
    train, new = tables(rng, 5, 2, 2)
    varying = yield from agrees(solutions.standardise_on_training, train, new)
    constant = np.c_[train[:, 0], np.full(5, 7)]
    return not varying or (yield from agrees(solutions.standardise_on_training, constant, new))


@standardise.also_right
def standardise_by_loop(train: Array, new: Array) -> Any:
    train_z, new_z, means, spreads = np.zeros(train.shape), np.zeros(new.shape), [], []
    for j, column in enumerate(train.T.tolist()):
        means.append(statistics.fmean(column))
        spreads.append(statistics.pstdev(column) or 1)
        train_z[:, j] = (train[:, j] - means[j]) / spreads[j]
        new_z[:, j] = (new[:, j] - means[j]) / spreads[j]
    return train_z, new_z, means, spreads


@standardise.also_right
def by_raw_moments(train: Array, new: Array) -> Any:
    means = train.sum(axis=0) / len(train)
    spreads = np.sqrt(np.mean(train**2, axis=0) - means**2)
    spreads[np.ptp(train, axis=0) == 0] = 1
    return [train / spreads - means / spreads, new / spreads - means / spreads, means, spreads]
