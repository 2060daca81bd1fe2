"""Reference solutions for 01-learning-problem."""

import numpy as np
import sympy as sp

from solutions import Array


def bracket_data() -> tuple[Array, Array]:
    """Return (supplier, strength) for 300 simulated brackets.

    supplier is a code from 0 to 4. strength, in MPa, is that supplier's true mean plus noise
    with a standard deviation of 12.
    """
    rng = np.random.default_rng(1)
    supplier = rng.choice(5, size=300, p=[0.3, 0.15, 0.25, 0.1, 0.2])
    levels = np.array([410.0, 365.0, 430.0, 380.0, 415.0])
    return supplier, levels[supplier] + 12 * rng.normal(size=300)


def learning_settings() -> dict[str, str]:
    """Name the kind of learning problem.

    Return a dict that gives each key below one of the options
    "regression", "classification", "unsupervised" or "reinforcement".
        "fatigue"     Predict the hours until a shaft cracks, from shafts that ran until they
                      cracked.
        "vibration"   Put vibration spectra into groups of similar ones. No spectrum has a label.
        "defect"      Predict a weld's defect code (1 porosity, 2 crack, 3 undercut) from X-rays
                      that inspectors have labelled.
        "gripper"     A robot chooses how to grip an object, and gets a score after each lift.
        "sensors"     Find three coordinates that summarise the values of 200 sensors, using only
                      those values.
        "solver"      Predict how far a beam bends according to a slow simulation program, from
                      5,000 runs of that program.
    """
    return {
        "fatigue": "regression",
        "vibration": "unsupervised",
        "defect": "classification",
        "gripper": "reinforcement",
        "sensors": "unsupervised",
        "solver": "regression",
    }


def five_ingredients() -> dict[str, str]:
    """Name the ingredient that each decision changes.

    A team predicts the strength of brackets. Return a dict that gives each key below one of
    the options "data", "model", "loss", "optimiser" or "evaluation".
        "curve"       They allow parabolas where they had allowed only straight lines.
        "winter"      They add brackets made in winter to a sample that was all from summer.
        "steps"       They halve the size of the steps by which the parameters are adjusted.
        "cautious"    In fitting, they make an overestimate count three times as much as an
                      underestimate.
        "report"      They do not change the fit. They report its error on next month's brackets
                      instead of its error on the training brackets.
        "formula"     They replace a search for the best parameters by a formula that gives
                      the same parameters.
        "origin"      They remove the intercept, so that every line passes through the origin.
    """
    return {
        "curve": "model",
        "winter": "data",
        "steps": "optimiser",
        "cautious": "loss",
        "report": "evaluation",
        "formula": "optimiser",
        "origin": "model",
    }


def empirical_risk(predictions: Array, y: Array, loss: str = "squared") -> float:
    """The mean loss of some predictions over a sample.

    predictions, y: (N,) arrays, the predicted and the true values.
    loss: the loss of one example.
        "squared"    the square of prediction - y, with no factor of one half
        "absolute"   the absolute value of prediction - y
        "zero-one"   1 if the two class labels differ, else 0
    Returns a float.

    >>> float(empirical_risk(np.array([1.0, 5.0]), np.array([2.0, 2.0])))
    5.0

    Details
    -------
    N >= 1. The arrays contain floats or ints, at any scale from 1e-6 to 1e6. For "zero-one" they
    contain class labels: whole numbers, stored as floats or ints, or bools.
    Tolerance: 1e-9 relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    if loss == "zero-one":
        return np.mean(predictions != y)
    errors = predictions - y
    return np.mean(errors**2 if loss == "squared" else np.abs(errors))


def population_risk(predictions: Array, outcomes: Array, joint: Array) -> float:
    """The expected squared error under a distribution that is known exactly.

    predictions: (K,) what the model predicts for each of the K inputs.
    outcomes: (M,) the values that the output can take.
    joint: (K, M). joint[k, m] is the probability of input k together with outcomes[m].
    Returns a float.

    >>> float(population_risk(np.array([1.0]), np.array([0, 3]), np.array([[0.75, 0.25]])))
    1.75

    Details
    -------
    K, M >= 1. predictions and outcomes contain floats or ints, with absolute values of at most 100.
    joint contains floats, and the whole table sums to one. Entries, and whole rows, may be zero.
    Tolerance: 1e-9, absolute or relative.
    """
    return np.sum(joint * (predictions[:, None] - outcomes) ** 2)


def best_constant_steps(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the best constant prediction with squared error as the loss.

    The training loss of the constant c is the mean of (c - y_i)**2 over the sample.
    m is the mean of the y_i, and q is the mean of the y_i**2.
    Return four SymPy expressions:
        loss       the training loss, in c, m and q
        dloss_dc   its derivative with respect to c
        best_c     the constant that minimises it, without c
        lowest     the training loss at that constant, without c

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    loss = c**2 - 2 * c * m + q
    dloss_dc = 2 * (c - m)
    best_c = m
    lowest = q - m**2
    return loss, dloss_dc, best_c, lowest


def one_hot_codes(codes: Array, n_categories: int) -> Array:
    """Turn category codes into one-hot rows.

    codes: (N,) ints. Each is a category from 0 to n_categories - 1, or -1 for "unknown".
    n_categories: how many categories there are.
    Returns an (N, n_categories) array of zeros and ones. Row i has its 1 in column codes[i],
    and the row of an unknown code is all zeros.

    >>> one_hot_codes(np.array([2, -1]), 3)
    array([[0., 0., 1.],
           [0., 0., 0.]])

    Details
    -------
    N >= 1, and n_categories is an int, at least 1. Some categories may not occur.
    The result may contain floats, ints or bools.
    Tolerance: exact.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    return (codes[:, None] == np.arange(n_categories)).astype(float)


def embedding_lookup(table: Array, codes: Array) -> Array:
    """Replace each category code by its row of a table.

    table: (K, m), a row for each category.
    codes: ints of shape (N,), or (N, T) for N sequences of T codes. The code -1 means
    "unknown", and gets m zeros.
    Returns an array of shape (N, m) or (N, T, m).

    >>> embedding_lookup(np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([1, -1]))
    array([[3., 4.],
           [0., 0.]])

    Details
    -------
    table contains floats or ints, with K, m >= 1. codes is not empty, and each is from -1 to K - 1.
    Tolerance: 1e-12 relative.
    """
    rows = table[codes]
    rows[codes == -1] = 0
    return rows


def category_means(codes: Array, y: Array, n_categories: int) -> Array:
    """Fit one constant to each category, with squared error as the loss.

    codes: (N,) the category of each example, from 0 to n_categories - 1.
    y: (N,) the outputs.
    n_categories: how many categories there are.
    Returns (n_categories,) floats: for each category, the constant with the least squared error
    on its outputs. A category with no example gets the best constant for all N outputs.

    >>> category_means(np.array([0, 0, 1]), np.array([1.0, 3.0, 8.0]), 3)
    array([2., 8., 4.])

    Details
    -------
    N >= 1, and n_categories is an int, at least 1. codes contains ints, and none is -1.
    y contains floats or ints, with absolute values of at most 1e4.
    Tolerance: 1e-9, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    counts = np.bincount(codes, minlength=n_categories)
    totals = np.bincount(codes, weights=y, minlength=n_categories)
    return np.where(counts > 0, totals / np.maximum(counts, 1), y.mean())


def sample_mean_steps(sigma: sp.Expr, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find how optimistic the training loss of the sample mean is.

    N outputs are drawn independently, with mean mu and standard deviation sigma. The model
    predicts their mean, y_bar, and the loss is squared error. Every expectation is over samples.
    Return four SymPy expressions in sigma and N:
        wobble     the expectation of (y_bar - mu)**2
        training   the expected training loss of y_bar
        risk       the expected risk of y_bar on a new output
        optimism   the expected risk minus the expected training loss

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    wobble = sigma**2 / N
    training = sigma**2 - wobble
    risk = sigma**2 + wobble
    optimism = risk - training
    return wobble, training, risk, optimism


def training_optimism(samples: Array, mu: float, sigma: float) -> tuple[Array, Array, float]:
    """Fit a constant to each of many samples, and compare its training loss with its risk.

    samples: (S, N). Each row is one sample of N outputs. Fit to each row the constant with the
    least squared error on that row.
    mu, sigma: the true mean and standard deviation of the outputs.
    Returns (training, risk, optimism), all with squared error as the loss:
        training   (S,) the training loss of each constant on its own row
        risk       (S,) the exact risk of each constant on a new output
        optimism   a float: the mean of risk - training over the rows

    >>> training, risk, optimism = training_optimism(np.array([[1.0, 3.0]]), 0.0, 3.0)
    >>> training, risk, float(optimism)
    (array([1.]), array([13.]), 12.0)

    Details
    -------
    samples contains floats or ints, with S, N >= 1, and sigma >= 0. Every number given has an
    absolute value of at most 500. The optimism can be negative.
    Tolerance: 1e-9, absolute or relative.
    """
    fitted = samples.mean(axis=1)
    training = np.mean((samples - fitted[:, None]) ** 2, axis=1)
    risk = sigma**2 + (fitted - mu) ** 2
    return training, risk, np.mean(risk - training)


def three_way_split(
    order: Array, validation_share: float = 0.2, test_share: float = 0.2
) -> tuple[Array, Array, Array]:
    """Cut shuffled row numbers into a training, a validation and a test set.

    order: (N,) row numbers, already shuffled: do not shuffle or sort them.
    validation_share, test_share: the fraction of the rows for each of those sets. Round each number
    of rows down. The training set has all the other rows.
    Returns (train, validation, test): three 1-D int arrays. train is the first part of `order`,
    validation is the next part, and test is the last part.

    >>> three_way_split(np.array([3, 0, 4, 1, 2]))
    (array([3, 0, 4]), array([1]), array([2]))

    Details
    -------
    order contains N >= 1 distinct ints. Each share is at least 0, and their sum is below 1.
    The validation set has floor(validation_share * N) rows and the test set has
    floor(test_share * N). Either may be empty.
    Tolerance: exact. You may ignore floating-point rounding error in share * N.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    test_start = len(order) - int(test_share * len(order))
    validation_start = test_start - int(validation_share * len(order))
    return order[:validation_start], order[validation_start:test_start], order[test_start:]


def select_then_test(validation_losses: Array, test_losses: Array) -> tuple[int, float, float]:
    """Choose a model on the validation set, then measure it on the test set.

    validation_losses: (M, V). Entry [j, i] is the loss of model j on validation example i.
    test_losses: (M, T), the same for the test examples.
    Returns (winner, validation_risk, test_risk): the row number of the model with the lowest
    mean validation loss, and its mean loss on each set.

    >>> on_validation, on_test = np.array([[4, 2], [1, 2]]), np.array([[0], [5]])
    >>> winner, validation_risk, test_risk = select_then_test(on_validation, on_test)
    >>> int(winner), float(validation_risk), float(test_risk)
    (1, 1.5, 5.0)

    Details
    -------
    M, V, T >= 1. Losses are floats, ints or bools (True for a wrong label), from 0 to 1e6, at
    any scale down to 1e-12. If several models have exactly the lowest mean, choose the first.
    Tolerance: 1e-9 relative.
    """
    risks = validation_losses.mean(axis=1)
    winner = int(np.argmin(risks))
    return winner, risks[winner], test_losses[winner].mean()
