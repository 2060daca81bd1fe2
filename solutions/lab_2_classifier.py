"""Lab 2: from logistic regression to the decisions of a health centre."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from solutions import Array


def clinic(
    seed: Any, prevalence: float = 0.5, study_share: float = 0.5, people: int = 10_000
) -> tuple[Array, Array, Array, Array, Array]:
    """Simulate one clinic's blood tests. Returns (X, ill, X_new, ill_new, true_risk).

    X: (1000, 2) two markers for each person in a study, of whom study_share are ill.
    X_new: (people, 2) other people, of whom the share prevalence are ill.
    true_risk: the probability that each of those is ill, given their markers.
    Each seed gives another pair of markers, in other units.
    """
    rng = np.random.default_rng(seed)
    link, angle = rng.choice([-1, 1]) * rng.uniform(0.86, 0.92), rng.uniform(0, 2 * np.pi)
    well = multivariate_normal([0, 0], [[1, link], [link, 1]])
    unwell = multivariate_normal([0.3 * np.cos(angle), 0.3 * np.sin(angle)], rng.uniform(2.6, 3.2))
    unit, normal = np.array([0.001, 40]) * rng.uniform(0.5, 2, 2), rng.uniform(9, 11, 2)

    def draw(n: int, share: float) -> tuple[np.ndarray, np.ndarray]:
        ill = (rng.permutation(n) < round(share * n)).astype(int)
        return np.where(ill[:, None], unwell.rvs(n, rng), well.rvs(n, rng)), ill

    (Z, ill), (Z_new, ill_new) = draw(1000, study_share), draw(people, prevalence)
    true_risk = expit(unwell.logpdf(Z_new) - well.logpdf(Z_new) + logit(prevalence))
    return (Z + normal) * unit, ill, (Z_new + normal) * unit, ill_new, true_risk


def scanner(seed: Any) -> tuple[Array, Array, Array, Array]:
    """Pass the 1,797 digits through a simulated scanner. Returns (X, labels, X_new, labels_new).

    X: (500, 64) 50 images of each class. X_new: (1297, 64) the other images.
    Each seed gives another scanner, with its own blend of pixels, noise, units and class codes.
    """
    rng = np.random.default_rng(seed)
    images, digits = load_digits(return_X_y=True)
    mixing = np.linalg.qr(rng.normal(size=(64, 64)))[0]
    X = (images - images.mean(axis=0) + rng.normal(0, 3, images.shape)) @ mixing
    X, labels = (X + rng.normal(0, 5, 64)) * 10 ** rng.uniform(-3, 1), rng.permutation(10)[digits]
    chosen = [rng.choice(np.flatnonzero(labels == k), 50, replace=False) for k in range(10)]
    known = rng.permutation(np.concatenate(chosen))
    new = rng.permutation(np.setdiff1d(np.arange(len(X)), known))
    return X[known], labels[known], X[new], labels[new]


def mailbox(seed: Any, lean: float | None = None) -> tuple[Array, Array, Array, Array]:
    """Simulate a bought spam filter at one mailbox. Returns (said, spam, said_new, true_chance).

    said, spam: (4000,) the filter's probability of spam for past messages, and 1 where it was.
    said_new: (10000,) the same for new messages, and true_chance the real probability of each.
    lean is how far the filter tends towards "spam". Left out, it is drawn at random.
    """
    rng = np.random.default_rng(seed)
    lean = rng.uniform(-1, 2.5) if lean is None else lean
    share, gap, boldness = rng.uniform(0.35, 0.55), rng.uniform(2.1, 2.4), rng.uniform(2.2, 2.8)
    spam = (rng.random(14_000) < share).astype(int)
    true_logit = gap * rng.normal(gap * (spam - 0.5)) + logit(share)
    said = expit(np.clip(boldness * (true_logit + lean), -30, 30))
    return said[:4000], spam[:4000], said[4000:], expit(true_logit[4000:])


def skill(p: Array, true_p: Array) -> float:
    """How much of the possible gain in Brier score the probabilities p achieve.

    It is 0 for giving everyone the overall rate, 1 for the true probabilities, and can be negative.
    """
    return float(1 - np.mean((p - true_p) ** 2) / np.var(true_p))


def saving(flagged: Array, true_p: Array, false_alarm: float, miss: float) -> float:
    """How much of the possible saving in expected cost the decisions `flagged` achieve.

    It is 0 for the cheaper of flagging all and flagging none, 1 for the best decisions that the
    true probabilities allow, and can be negative.
    """
    if_flagged, if_passed = false_alarm * (1 - true_p), miss * true_p
    blind, best = min(if_flagged.sum(), if_passed.sum()), np.minimum(if_flagged, if_passed).sum()
    return float((blind - np.where(flagged, if_flagged, if_passed).sum()) / (blind - best))


class LogisticClassifier:
    """Logistic regression, fitted by gradient descent or by IRLS.

    It minimises the mean cross-entropy plus penalty * sum(coef_ ** 2). The intercept is free.

    >>> X, y = np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([0, 1, 0, 1])
    >>> model = LogisticClassifier(solver="irls", steps=1).fit(X, y)
    >>> model.coef_.round(3), round(float(model.intercept_), 3)
    (array([0.8]), -1.2)

    Details
    -------
    y is an array, bool or 0 and 1. A row may be so far out that its probability rounds to 0 or 1.
    Leave the arguments unchanged. Tolerance: 1e-6.
    Banned: scikit-learn's LogisticRegression; scipy.optimize; statsmodels.discrete, genmod and
    miscmodels, which hold Logit, MNLogit, GLM and the like.
    """

    def __init__(
        self, penalty: float = 0.0, solver: str = "irls", steps: int = 15, step_size: float = 1.0
    ) -> None:
        """solver is "descent" or "irls". Only descent uses step_size."""
        self.penalty, self.solver, self.steps, self.step_size = penalty, solver, steps, step_size

    def fit(self, X: Array, y: Array) -> Self:
        """Start from all zeros, take exactly `steps` steps, and return self.

        X: (N, d), with no column of ones. y: (N,). Sets coef_, (d,), and the number intercept_.
        """
        ### BEGIN SOLUTION
        A = np.column_stack([X, np.ones(len(X))])
        ridge = 2 * self.penalty * np.diag(np.append(np.ones(X.shape[1]), 0))
        w = np.zeros(A.shape[1])
        for _ in range(self.steps):
            z = A @ w
            p = expit(z)
            if self.solver == "descent":
                w = w - self.step_size * (A.T @ (p - y) / len(A) + ridge @ w)
            else:
                s = p * (1 - p)
                w = np.linalg.solve((A.T * s) @ A + len(A) * ridge, A.T @ (s * z + y - p))
        self.coef_, self.intercept_ = w[:-1], w[-1]
        return self
        ### END SOLUTION

    def predict_proba(self, X: Array) -> Array:
        """(N, 2): each row's probability of class 0 and of class 1, as scikit-learn has them."""
        ### BEGIN SOLUTION
        z = X @ self.coef_ + self.intercept_
        return np.column_stack([expit(-z), expit(z)])
        ### END SOLUTION


def curved_risk(X: Array, ill: Array, X_new: Array) -> Array:
    """Learn from a study who is ill, and give the probability for more people like those in it.

    X: (N, 2) markers in the clinic's own units. ill: (N,) 0 or 1. X_new: (M, 2).
    Returns (M,) probabilities of illness.

    Details
    -------
    Any method is allowed. Scored by its mean `skill` at six hidden clinics: nothing at 0.50, and
    full marks at 0.85. All six together have 50 s of CPU.
    """
    model = make_pipeline(StandardScaler(), PolynomialFeatures(2), LogisticRegression(C=100))
    return model.fit(X, ill).predict_proba(X_new)[:, 1]


def train_softmax(X: Array, labels: Array, penalty: float) -> tuple[Array, Array]:
    """Fit softmax regression, whose logits are X @ W.T + b.

    X: (N, d), with no column of ones. labels: (N,) integers, in which each of 0 to K - 1 occurs.
    Returns (W, b), of shapes (K, d) and (K,), that minimise the mean cross-entropy plus
    penalty * sum(W ** 2). Adding a constant to b changes nothing, so make it sum to 0.

    >>> W, b = train_softmax(np.array([[-1.0], [0.0], [1.0]]), np.array([0, 1, 2]), 0.1)
    >>> W.shape, W[2].round(1), b.round(1)
    ((3, 1), array([0.9]), array([-0.1,  0.1, -0.1]))

    Details
    -------
    K is 2 to 10, and the penalty is positive. Tolerance: 0.02, which L-BFGS meets at SciPy's
    default settings. Banned: scikit-learn's LogisticRegression; statsmodels.discrete, genmod and
    miscmodels, which hold Logit, MNLogit, GLM and the like.
    """
    wanted = np.eye(labels.max() + 1)[labels]
    K = wanted.shape[1]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        b, W = flat[:K], flat[K:].reshape(K, X.shape[1])
        log_p = log_softmax(X @ W.T + b, axis=1)
        slope = (np.exp(log_p) - wanted) / len(X)
        loss = penalty * np.sum(W**2) - np.sum(wanted * log_p) / len(X)
        return loss, np.append(slope.sum(axis=0), slope.T @ X + 2 * penalty * W)

    # Each gradient of b sums to 0, so from a start at zero b does too.
    flat = minimize(loss_and_gradient, np.zeros(K + K * X.shape[1]), jac=True, method="L-BFGS-B").x
    return flat[K:].reshape(K, X.shape[1]), flat[:K]


def read_digits(X: Array, labels: Array, X_new: Array) -> Array:
    """Learn one scanner's digits, and say how likely each class is for its new images.

    X: (500, 64) in the scanner's own units. labels: (500,) codes 0 to 9. X_new: (M, 64).
    Returns (M, 10) probabilities, with column k for code k. Each row sums to 1.

    Details
    -------
    Any method is allowed. Scored by its mean cross-entropy at three hidden scanners, with a
    probability below 1e-12 counted as 1e-12: nothing at 0.70, and full marks at 0.45 or less.
    All three together have 60 s of CPU.
    """
    scale = StandardScaler().fit(X)
    Z, cut = scale.transform(X), 3 * len(X) // 4

    def held_out_loss(penalty: float) -> float:
        W, b = train_softmax(Z[:cut], labels[:cut], penalty)
        return -log_softmax(Z[cut:] @ W.T + b, axis=1)[np.arange(len(X) - cut), labels[cut:]].mean()

    W, b = train_softmax(Z, labels, min([0.001, 0.003, 0.01, 0.03], key=held_out_loss))
    return softmax(scale.transform(X_new) @ W.T + b, axis=1)


def sure_and_wrong() -> str:
    """In the sweep, the weakest penalty is nearly as accurate on new images as the one with the
    least cross-entropy, and yet its own cross-entropy is far higher.
    Explain how both can be true. The centre wants a
    clerk to check every digit that is read with less than 90% confidence: why does it matter
    which of the two models it uses?
    """
    return """
    Accuracy asks only which logit is largest, and scaling all the weights up does not change that.
    The training images can be separated, so with almost no penalty the weights grow and the
    probabilities go to 0 and 1, on misread images too. Cross-entropy charges heavily for each of
    those. The clerk sees only doubtful digits, so the overconfident model passes most of its
    errors unchecked, while the penalised one sends most of its errors to the clerk, at the
    price of more checking.
    """


def sort_mail(said: Array, spam: Array, said_new: Array, cost: float) -> tuple[Array, Array]:
    """Repair a spam filter's probabilities, and decide which new messages to bin.

    said, spam: (N,) the filter's probability of spam for past messages, and 1 where it was spam.
    said_new: (M,) its probability for new messages. All lie strictly between 0 and 1.
    cost: what binning a real message costs, where delivering a spam costs 1. It is 5 to 30.
    Returns (chance, binned), both (M,): your probability of spam, and 1 or True to bin.

    Details
    -------
    Any method is allowed. Two scores, each a mean over eight hidden mailboxes:
                                                       points   nothing at   full at
        mean of |chance - true chance|                    4        0.08       0.035
        `saving` of your decisions                        8        0.50       0.85
    All together have 40 s of CPU.
    """
    platt = LogisticRegression(C=100).fit(logit(said)[:, None], spam)
    chance = platt.predict_proba(logit(said_new)[:, None])[:, 1]
    return chance, chance > cost / (1 + cost)


def screening_rates(
    p: Array, ill: Array, threshold: float, prevalence: float
) -> tuple[float, float, float]:
    """From a study, work out what recalling everyone with p >= threshold would do in a town.

    p, ill: (N,) the model's output for people in the study, and whether each is ill.
    prevalence: the share of the town that is ill, which need not be the study's.
    Returns (sensitivity, specificity, precision). The last is the share of those recalled in the
    town who are ill.

    >>> p, ill = np.array([0.9, 0.6, 0.7, 0.1]), np.array([1, 1, 0, 0])
    >>> np.round(screening_rates(p, ill, 0.5, 0.2), 3)
    array([1.   , 0.5  , 0.333])

    Details
    -------
    ill is an array, bool or 0 and 1, and holds both. The prevalence lies strictly between 0 and 1.
    If nobody is recalled, the precision is 0. Tolerance: 1e-9.
    """
    sensitivity, specificity = np.mean(p[ill == 1] >= threshold), np.mean(p[ill == 0] < threshold)
    found = prevalence * sensitivity
    recalled = found + (1 - prevalence) * (1 - specificity)
    return sensitivity, specificity, found / recalled if recalled else 0.0


def metric_for_each_job() -> str:
    """The manager wants one figure to watch for the spam filter and one for the screening, and
    suggests accuracy for both. For each job, say which of sensitivity and specificity counts the
    dearer error, and which way that moves the threshold on a true probability. Then use a figure
    from the slider to say what is wrong with accuracy.
    """
    return """
    For spam, specificity: a false alarm bins a real message, perhaps a referral, and costs many
    times what a delivered spam does. So the threshold goes well above 0.5. For screening,
    sensitivity: a miss leaves an illness untreated, while a false alarm costs one more
    appointment. So the threshold goes well below 0.5. In each job the other rate must be watched
    too, since either can be made perfect by treating everyone alike. The expected cost joins the
    two. Accuracy prices both errors the same, and is ruled by the common class: recalling
    nobody is 98% accurate in the town, and finds none of its 200 ill people.
    """


def screen_town(
    X: Array, ill: Array, X_town: Array, prevalence: float, cost: float
) -> tuple[Array, Array]:
    """Learn from a study, give each person in a town their risk, and decide whom to recall.

    X, ill: the study, as for `curved_risk`. Between 20% and 75% of it is ill.
    X_town: (M, 2) the town's markers. prevalence: the share of the town that is ill, 2% to 5%.
    cost: what missing an ill person costs, where recalling a well one costs 1. It is 4 to 170.
    Returns (risk, recalled), both (M,): the probability of illness, and 1 or True to recall.

    Details
    -------
    Any method is allowed. Two scores, each a mean over six hidden towns:
                                        points   nothing at   full at
        `skill` of your risks              6        0.20       0.70
        `saving` of your decisions        10        0.60       0.87
    The first is cut if your mean risk is out by a factor above 1.35, to nothing at a factor of 2.
    All together have 80 s of CPU.
    """
    risk = expit(logit(curved_risk(X, ill, X_town)) - logit(ill.mean()) + logit(prevalence))
    return risk, risk > 1 / (1 + cost)


def recall_letter() -> str:
    """A woman in the home town is recalled. The study's model gave her 0.90. Write what the centre
    should tell her, in at most 100 words and with no jargon: how likely she is to be ill, why that
    is not 90%, and why she should come all the same. Show your arithmetic underneath.
    """
    return """
    Your blood test calls for a second look. Most people with your result are well: about 16 in 100
    have the illness. You may have seen the figure 90%. That comes from a study in which half the
    people were chosen because they were ill, and in our town only 2 in 100 are. Your chance is
    still about eight times the usual one, and finding the illness early matters far more than the
    trouble of one visit, so please come.

    The odds in the study are 9 to 1. Times (0.02 / 0.98) / (0.5 / 0.5) they are 9 to 49, which is a
    probability of 9 / 58 = 0.155.
    """
