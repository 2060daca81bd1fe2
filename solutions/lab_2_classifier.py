"""Lab 2: from logistic regression to the decisions of a screening programme."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from solutions import Array


def practice_clinic(
    records: pd.DataFrame, number: int, part: str = "new"
) -> tuple[Array, Array, Array, Array, Array]:
    """The blood tests of practice clinic 1 to 5, as (X, ill, X_new, ill_new, true_risk).

    X, ill: the two markers of the people in a study, and 1 for each person who is ill.
    X_new, ill_new: the same for other people. With part="new", they are chosen as for the study.
    With part="town", they are the people of the clinic's town.
    true_risk: the true probability that each of those other people is ill, given their markers.
    """
    rows, markers = records[records["source"] == f"clinic {number}"], ["marker_1", "marker_2"]
    study, new = rows[rows["part"] == "study"], rows[rows["part"] == part]
    X, ill = np.array(study[markers]), np.array(study["label"])
    return X, ill, np.array(new[markers]), np.array(new["label"]), np.array(new["true_p"])


def practice_scanner(scans: pd.DataFrame, kind: str) -> tuple[Array, Array, Array, Array]:
    """The digits of the "ordinary", "clean" or "noisy" scanner, as (X, labels, X_new, labels_new).

    X: (500, 64), with 50 images of each class in random order. X_new: (700, 64) other images.
    """
    rows = scans[scans["source"] == kind]
    X, labels = np.array(rows.loc[:, "x0":], dtype=float), np.array(rows["label"])
    is_new = np.array(rows["part"] == "new")
    return X[~is_new], labels[~is_new], X[is_new], labels[is_new]


def practice_mailbox(records: pd.DataFrame, number: int) -> tuple[Array, Array, Array, Array]:
    """The messages of practice mailbox 1, 2 or 3, as (said, spam, said_new, true_p).

    said, spam: (4000,) the filter's probability of spam for past messages, and 1 for each spam.
    said_new, true_p: (2000,) the filter's probability for new messages, and the true probability.
    """
    rows = records[records["source"] == f"mailbox {number}"]
    said, is_new = expit(np.array(rows["filter_score"])), np.array(rows["part"] == "new")
    spam, true_p = np.array(rows["label"]), np.array(rows["true_p"])
    return said[~is_new], spam[~is_new], said[is_new], true_p[is_new]


def skill(p: Array, true_p: Array) -> float:
    """The share of the possible improvement in Brier score that the probabilities p achieve.

    It is 0 if everyone gets the mean risk, and 1 for the true probabilities. It can be negative.
    """
    return float(1 - np.mean((p - true_p) ** 2) / np.var(true_p))


def decision_score(positive: Array, true_p: Array, false_positive: float, miss: float) -> float:
    """The share of the possible reduction in expected cost that your decisions achieve.

    positive: True for each case that you treat as class 1. true_p: its true probability of class 1.
    false_positive, miss: the costs of the two errors.
    It is 0 for the cheaper of "always positive" and "never positive", and 1 for the best decisions
    that the true probabilities allow. It can be negative.
    """
    if_yes, if_no = false_positive * (1 - true_p), miss * true_p
    constant, best = min(if_yes.sum(), if_no.sum()), np.minimum(if_yes, if_no).sum()
    return float((constant - np.where(positive, if_yes, if_no).sum()) / (constant - best))


class LogisticClassifier:
    """Logistic regression, fitted by gradient descent or by IRLS.

    It minimises the mean cross-entropy plus penalty * sum(coef_ ** 2).
    The intercept is not penalised.

    >>> X, y = np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([0, 1, 0, 1])
    >>> model = LogisticClassifier(solver="irls", steps=1).fit(X, y)
    >>> model.coef_.round(3), round(float(model.intercept_), 3)
    (array([0.8]), -1.2)

    Details
    -------
    y is an array of booleans, or of 0 and 1. A row may be so far from the boundary that its
    probability rounds to 0 or 1. Do not change the arguments. Tolerance: 1e-6.
    Banned: scikit-learn's LogisticRegression; scipy.optimize; statsmodels.discrete, genmod and
    miscmodels, which contain Logit, MNLogit, GLM and similar models.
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
        """(N, 2): each row's probability of class 0 and of class 1, as in scikit-learn."""
        ### BEGIN SOLUTION
        z = X @ self.coef_ + self.intercept_
        return np.column_stack([expit(-z), expit(z)])
        ### END SOLUTION


def curved_risk(X: Array, ill: Array, X_new: Array) -> Array:
    """Learn from a study, and give the probability of illness for new people.

    X: (N, 2) markers in the clinic's own units. ill: (N,) 0 or 1.
    X_new: (M, 2) the markers of new people. They are chosen as for the study, but you may get
    only those with a high first marker. That choice does not change a person's true risk.
    Returns (M,) probabilities of illness.

    Details
    -------
    Any method is allowed. The score is the mean `skill` at hidden clinics, which have different
    markers and units. It is measured separately for the two kinds of test:
                                                points   no points at   full marks at
        six clinics with a strong test             5         0.80        0.90 or more
        ten clinics with a weak test               5         0.982       0.987 or more
    All calls together have 150 s of CPU time.
    """
    model = make_pipeline(StandardScaler(), PolynomialFeatures(2), LogisticRegression(C=100))
    return model.fit(X, ill).predict_proba(X_new)[:, 1]


def train_softmax(X: Array, labels: Array, penalty: float) -> tuple[Array, Array]:
    """Fit softmax regression, whose logits are X @ W.T + b.

    X: (N, d), with no column of ones. labels: (N,) integers, in which each of 0 to K - 1 occurs.
    Returns (W, b), of shapes (K, d) and (K,), that minimise the mean cross-entropy plus
    penalty * sum(W ** 2). Adding a constant to b changes nothing, so make b sum to 0.

    >>> W, b = train_softmax(np.array([[-1.0], [0.0], [1.0]]), np.array([0, 1, 2]), 0.1)
    >>> W.shape, W[2].round(1), b.round(1)
    ((3, 1), array([0.9]), array([-0.1,  0.1, -0.1]))

    Details
    -------
    K is 2 to 10, and the penalty is positive. Tolerance: 0.02, which L-BFGS meets at SciPy's
    default settings. Banned: scikit-learn's LogisticRegression; statsmodels.discrete, genmod and
    miscmodels, which contain Logit, MNLogit, GLM and similar models.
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
    """Learn from one scanner's digits, and give the probability of each class for its new images.

    X: (500, 64) in the scanner's own units. labels: (500,) codes 0 to 9. X_new: (M, 64).
    Returns (M, 10) probabilities, with column k for code k. Each row sums to 1.

    Details
    -------
    Any method is allowed. The score is the mean cross-entropy on new images, where a probability
    below 1e-12 counts as 1e-12. It is measured separately in three cases:
                                                points   no points at   full marks at
        two clean scanners                         5         0.03        0.02 or less
        two noisy scanners                         5         2.00        1.87 or less
        a clean scanner, where all the new
        images show the same digit                 2         0.5         0.1 or less
    The five calls together have 100 s of CPU time.
    """
    scale = StandardScaler().fit(X)
    Z, cut = scale.transform(X), 3 * len(X) // 4

    def held_out_loss(penalty: float) -> float:
        W, b = train_softmax(Z[:cut], labels[:cut], penalty)
        return -log_softmax(Z[cut:] @ W.T + b, axis=1)[np.arange(len(X) - cut), labels[cut:]].mean()

    W, b = train_softmax(Z, labels, min([0.0003, 0.003, 0.01, 0.03], key=held_out_loss))
    return softmax(scale.transform(X_new) @ W.T + b, axis=1)


def sure_and_wrong() -> str:
    """In the experiment above, compare two models: the one with the weakest penalty, and the one
    with the lowest cross-entropy on new images. Their accuracies differ by only a few percentage
    points, but their cross-entropies are very different. Explain why. The centre wants a clerk to
    check every digit that is read with less than 90% confidence. Why does it matter which of the
    two models it uses?
    """
    return """
    Accuracy depends only on which logit is largest, and multiplying all the weights by a positive
    number does not change that. The training images can be separated. So with almost no penalty the
    weights grow and the probabilities approach 0 and 1, also on images that are read wrongly. Each
    confident error adds a lot to the cross-entropy. The clerk sees only digits with low confidence.
    So most errors of the overconfident model are never checked. The penalised model sends most of
    its errors to the clerk, but the clerk must check more digits.
    """


def sort_mail(said: Array, spam: Array, said_new: Array, cost: float) -> tuple[Array, Array]:
    """Calibrate a spam filter's probabilities, and decide which new messages to block.

    said: (N,) what the filter said about each past message: its probability of spam.
    spam: (N,) 1 for each past message that really was spam, and 0 for the others.
    said_new: (M,) the filter's probability for new messages. No probability is exactly 0 or 1.
    cost: the cost of a false positive (blocking a real message), if a miss (delivering a spam)
    costs 1. It is 0.1 to 30.
    Returns (p_spam, blocked), both (M,): your probability of spam, and 1 or True to block.

    Details
    -------
    Any method is allowed. There are two scores. Each is a mean over 24 hidden mailboxes, which
    have different filters and costs:
                                            points   no points at   full marks at
        mean of |p_spam - true probability|    4         0.033       0.025 or less
        `decision_score` of blocked            8         0.80        0.92 or more
    All calls together have 120 s of CPU time.
    """
    platt = LogisticRegression(C=100).fit(logit(said)[:, None], spam)
    p_spam = platt.predict_proba(logit(said_new)[:, None])[:, 1]
    return p_spam, p_spam > cost / (1 + cost)


def screening_rates(
    p: Array, ill: Array, threshold: float, prevalence: float
) -> tuple[float, float, float]:
    """Use a study to estimate the effect in a town of inviting everyone with p >= threshold.

    p, ill: (N,) the model's output for people in the study, and whether each is ill.
    prevalence: the share of the town that is ill, which may differ from that of the study.
    Returns (sensitivity, specificity, precision). The precision is for the town: among the people
    who are invited there, it is the share who are ill.

    >>> p, ill = np.array([0.9, 0.6, 0.7, 0.1]), np.array([1, 1, 0, 0])
    >>> np.round(screening_rates(p, ill, 0.5, 0.2), 3)
    array([1.   , 0.5  , 0.333])

    Details
    -------
    ill is an array of booleans, or of 0 and 1, and both classes occur. The prevalence is above 0
    and below 1. If nobody is invited, the precision is 0. Tolerance: 1e-9.
    """
    sensitivity, specificity = np.mean(p[ill == 1] >= threshold), np.mean(p[ill == 0] < threshold)
    found = prevalence * sensitivity
    invited = found + (1 - prevalence) * (1 - specificity)
    return sensitivity, specificity, found / invited if invited else 0.0


def metric_for_each_job() -> str:
    """The manager wants one metric for the spam filter and one for the screening, and suggests
    accuracy for both. Use the centre's own costs: 19 for a blocked real message, and 25 for a
    missed illness. For each job, say whether sensitivity or specificity measures the more expensive
    error. Say also whether the threshold on a true probability should be above or below 0.5. Then
    use a number from the slider to explain what is wrong with accuracy.
    """
    return """
    For spam, specificity. A false positive blocks a real message, perhaps a request for a test, and
    costs much more than a delivered spam. So the threshold is far above 0.5. For screening,
    sensitivity. A miss leaves an illness untreated, while a false positive costs one more
    appointment. So the threshold is far below 0.5. In each job the other rate matters too, because
    either rate is perfect if all cases are treated in the same way. The expected cost combines the
    two. Accuracy gives both errors the same cost, and depends mostly on the common class. Inviting
    nobody is 98% accurate in the town, and finds none of its 200 ill people.
    """


def screen_town(
    X: Array, ill: Array, X_town: Array, prevalence: float, cost: float
) -> tuple[Array, Array]:
    """Learn from a study, give the risk of each person in a town, and decide whom to invite.

    X, ill: the study, as for `curved_risk`. Between 20% and 75% of its people are ill.
    X_town: (M, 2) the town's markers. prevalence: the share of the town that is ill, 2% to 5%.
    cost: the cost of a miss (not inviting an ill person), if a false positive (inviting a healthy
    person) costs 1. It is 1 to 170. In `sort_mail`, `cost` was the cost of the other error.
    Returns (risk, invited), both (M,): the probability of illness, and 1 or True to invite.

    Details
    -------
    Any method is allowed. The relative error is the mean of |risk - true risk| / prevalence.
    Each score is a mean over hidden towns, which have different studies, prevalences and costs:
                                                       points   no points at   full marks at
        relative error, six towns with a strong test      3         0.60        0.40 or less
        relative error, twelve towns with a weak test     5         0.16        0.13 or less
        `decision_score`, eight towns with a strong test  8         0.70        0.82 or more
    All calls together have 240 s of CPU time.
    """
    risk = expit(logit(curved_risk(X, ill, X_town)) - logit(ill.mean()) + logit(prevalence))
    return risk, risk > 1 / (1 + cost)


def recall_letter() -> str:
    """A woman in the centre's town, where 2% are ill, is invited for an examination. The model that
    was fitted to the study gave her 0.90. Write the centre's letter to her, in at most 100 words
    and with no technical terms. Tell her how likely she is to be ill, why that is not 90%, and why
    she should still come. Show your calculation below the letter.
    """
    return """
    After your blood test, we would like to examine you. Most people with your result are healthy:
    about 16 in 100 have the illness. You may have seen the number 90%. It comes from a study in
    which half of the people were chosen because they were ill. In our town only 2 in 100 are ill.
    Your risk is still about eight times the usual risk. Finding the illness early is much more
    important than the time for one visit, so please come.

    The odds in the study are 9 to 1. Multiplied by (0.02 / 0.98) / (0.5 / 0.5), they are 9 to 49.
    That is a probability of 9 / 58 = 0.155.
    """
