"""What counts as the same plot, and how the first difference is named."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

from mlcourse.notebook_kit.plots.panels import MOST_NUMBERS
from mlcourse.notebook_kit.plots.reading import plot_data
from mlcourse.notebook_kit.plots.rule import ASPECTS, PlotRule
from mlcourse.notebook_kit.values import as_data
from mlcourse.sandbox.runner.wire import decode, encode

matplotlib.use("agg")
NAMES = {
    "np": np,
    "pd": pd,
    "plt": plt,
    "x": np.array([1.0, 2, 4, 7]),
    "y": np.array([3.0, 1, 5, 2]),
    "z": np.array([2.0, 6, 3, 9]),
    "names": ["a", "b", "c", "d"],
    "M": np.array([[1.0, 2], [3, 5]]),
    "months": pd.date_range("2024-01-01", periods=4, freq="MS"),
}
RULE = PlotRule(1e-6, 1e-9, words=[["epoch", "step"], ["train"], ["valid"]], public_texts=["train"])
LINE, TWO = "plt.plot(x, y)", "plt.plot(x, y, label='train'); plt.plot(x, z, label='valid')"
LEGEND, LABELLED = f"{TWO}; plt.legend()", f"{LINE}; plt.xlabel('epoch'); plt.ylabel('cost')"
PANELS = "_, (a, b) = plt.subplots(1, 2); a.plot(x, y); b.plot(x, z)"
SAME = [
    (LINE, "plt.subplots()[1].plot(x[::-1], y[::-1], 'ro--'); plt.show(); plt.close('all')"),
    (LINE, "from matplotlib.pyplot import show; plt.plot(x, y); show()"),
    (LINE, "from matplotlib.figure import Figure; Figure().subplots().plot(x, y)"),
    (LINE, "plt.figure(); pd.DataFrame({'x': x, 'y': y}).plot(x='x', y='y')"),
    (LINE, f"{LINE}; plt.scatter(x, y); plt.axhline(0); plt.plot([0, 1], [0, 1])"),
    ("plt.semilogy(x, y)", f"{LINE}; plt.gca().set_yscale('log')"),
    ("plt.scatter(x, y)", "plt.plot(x[2:], y[2:], 'x'); plt.scatter(x[:2], y[:2], c='r')"),
    ("plt.plot(x, y, 'o-')", "plt.scatter(x, y)"),
    ("plt.plot(x, 2 * x + 1)", "plt.plot([7, 1], [15, 3])"),
    (f"{LINE}; plt.axhline(2)", f"{LINE}; plt.hlines(2, 0, 9)"),
    ("plt.plot(months, y)", "pd.Series(y, months).plot()"),
    (LEGEND, "plt.plot(x, np.c_[z, y]); plt.legend(['Validation', 'Training set'])"),
    (LABELLED, f"{LINE}; plt.gcf().supxlabel('Steps'); plt.ylabel('anything')"),
    ("plt.bar(names, y)", "pd.Series(y, names)[::-1].plot.bar()"),
    ("plt.bar(x, y)", "pd.Series(y, x).plot.bar()"),
    ("plt.hist(z, 3)", "plt.hist(z, 3, histtype='stepfilled')"),
    ("plt.hist(z, 5, rwidth=0.8)", "plt.stairs(*np.histogram(z, 5))"),
    ("plt.imshow(M)", "plt.colorbar(plt.pcolormesh(M, cmap='gray'))"),
    ("plt.fill_between(x, y, z)", "plt.fill_between(x, z, y, alpha=0.2)"),
    ("plt.errorbar(x, y, z)", "plt.errorbar(x, y, z, capsize=3)"),
    (PANELS, "plt.subplot(3, 1, 2).plot(x, z); plt.subplot(3, 1, 1).plot(x, y); plt.subplot(313)"),
]
SAME_IN_SEABORN = [
    (LEGEND, "sns.lineplot(x=[*x, *x], y=[*z, *y], hue=['valid'] * 4 + ['train'] * 4)"),
    ("plt.loglog(x, y)", "plt.xscale('log'); plt.yscale('log'); sns.lineplot(x=x, y=y)"),
    ("plt.scatter(x, y)", "sns.scatterplot(x=x, y=y, hue=names)"),
    ("plt.hist(z, 3)", "sns.histplot(z, bins=3)"),
    ("plt.bar(names, y)", "sns.barplot(x=names, y=y, hue=names)"),
    ("plt.imshow(M)", "sns.heatmap(M, annot=True)"),
    (PANELS, "sns.relplot(x=[*x, *x], y=[*y, *z], col=[0] * 4 + [1] * 4, kind='line')"),
]
DIFFERENT = [
    (
        LINE,
        "plt.plot(x, y * 1.001)",
        "data",
        "right x values for the expected line, but the wrong y",
    ),
    (LINE, "plt.plot(x - 1, y + 1)", "data", "no line has the points of the expected line"),
    (LEGEND, "plt.plot(np.c_[z, y])", "data", "right y values for `train`, but the wrong x"),
    (LINE, "plt.plot(x[::-1] - 1, y[::-1])", "data", "a line has the right y values"),
    ("plt.scatter(x, y)", "plt.scatter(y, x)", "data", "x and y are swapped"),
    ("plt.scatter(x, y)", "plt.plot(x[::-1], z, 'o')", "data", "markers have the right x values"),
    ("plt.scatter(x, y)", "plt.scatter(x, y[::-1])", "data", "have no marker"),
    ("plt.axhline(2)", "plt.axhline(3)", "data", "no line has the points"),
    (TWO + "; plt.legend()", "plt.plot(x, z)", "data", "no line has the points of `train`"),
    (LEGEND, LINE, "data", "no line has the points of one of the expected lines"),
    (LINE, "plt.plot(x[[1, 0, 2, 3]], y[[1, 0, 2, 3]])", "data", "joined in the wrong order"),
    (LINE, "plt.scatter(x, y)", "data", "are not joined by a line"),
    (LINE, TWO, "data", "a line that was not asked for"),
    ("plt.scatter(x, y)", LINE, "data", "have no marker"),
    ("plt.scatter(x, y)", "plt.scatter([*x, 0], [*y, 0])", "data", "points that were not asked"),
    (f"{LINE}; plt.axhline(2)", f"{LINE}; plt.axvline(2)", "data", "no line has the points"),
    ("plt.bar(names, y)", "plt.bar(names[::-1], y)", "data", "a bar has the wrong height"),
    ("plt.bar(x, y)", "plt.bar(x + 0.5, y)", "data", "a bar is in the wrong place"),
    ("plt.bar(x, y)", "plt.barh(x, y)", "data", "there are no bars"),
    ("plt.hist(z, 3)", "plt.hist(z, 2)", "data", "there are too few bars"),
    ("plt.imshow(M)", "plt.imshow(M.T)", "data", "the image shows the wrong values"),
    ("plt.fill_between(x, y, z)", "plt.fill_between(x, y)", "data", "area shows the wrong values"),
    (PANELS, PANELS.replace("x, z", "z, x"), "data", "in panel 2, a line has the right values"),
    (PANELS, TWO, "scales", "too few panels show data"),
    (LINE, "plt.xlabel('epoch')", "scales", "no data is drawn"),
    ("plt.semilogy(x, y)", LINE, "scales", "the y axis is not logarithmic"),
    (LINE, "plt.semilogx(x, y)", "scales", "the x axis is not linear"),
    (LABELLED, f"{LINE}; plt.xlabel('epoch')", "labels", "the y axis has no label"),
    (LABELLED, f"{LINE}; plt.show(); plt.xlabel('epoch')", "labels", "the x axis has no label"),
    (LABELLED, f"{LINE}; plt.xlabel('footstep')", "labels", "lacks the word `epoch` or `step`"),
    (f"{LINE}; plt.title('A')", LINE, "labels", "there is no title"),
    (LEGEND, TWO, "labels", "there is no legend"),
    (LEGEND, f"{TWO}; plt.legend(['train', 'test'])", "labels", "legend has the word `valid`"),
    (LEGEND, "plt.plot(x, np.c_[z, y]); plt.legend(['train', 'valid'])", "labels", "of another"),
    (LEGEND, f"{TWO}; plt.legend(['valid', 'train'])", "labels", "the name of another"),
    ("plt.bar(names, y)", "plt.bar(range(4), y)", "labels", "the bars have no names"),
]


def drawn(code, **more):
    """As the judge gets it."""
    data = as_data(plot_data(exec, code, NAMES | more))
    return decode(encode([0, "case", data]))[2]


@pytest.mark.parametrize(("expected", "yours"), SAME)
def test_style_and_route_do_not_matter(expected, yours):
    assert RULE.compare(drawn(yours), drawn(expected)).detail == ""


@pytest.mark.exhaustive
@pytest.mark.parametrize(("expected", "yours"), SAME_IN_SEABORN)
def test_seaborn_draws_the_same_plots(expected, yours):
    import seaborn

    assert RULE.compare(drawn(yours, sns=seaborn), drawn(expected)).detail == ""


@pytest.mark.parametrize(("expected", "yours", "aspect", "words"), DIFFERENT)
def test_the_first_difference_is_named(expected, yours, aspect, words):
    assert words in RULE.difference(aspect, drawn(yours), drawn(expected)).sentence


def test_both_sides_of_an_example_list_the_same_lines():
    def sides(code):
        found = RULE.difference("data", drawn(f"{code}; plt.legend()"), drawn(LEGEND))
        return [[line.split(":")[0] for line in text.splitlines()] for text in found[1:]]

    both = "plt.plot({}, label=['V', 'T'])"
    assert sides(both.format("np.c_[z, y]") + "; plt.axvline(1)") == [["'T'"], ["'train'"]]
    assert sides(both.format("x, np.c_[z, y] + 0.1")) == [["'T'"], ["'train'"]]
    assert sides(both.format("np.c_[z, y] + 1")) == [["'V'", "'T'"], ["'train'", "'valid'"]]


def test_a_figure_that_was_open_is_neither_drawn_on_nor_closed():
    (line,) = plt.plot([0, 1], [5, 5])
    try:
        assert not RULE.compare(drawn(f"plt.show(); {LINE}"), drawn(LINE)).fault
        assert list(plt.gca().lines) == [line] and len(plt.get_fignums()) == 1
    finally:
        plt.close("all")


def test_a_huge_plot_is_not_sent():
    huge = drawn(f"plt.plot(np.arange({MOST_NUMBERS}))")
    assert len(encode(huge)) < 100
    assert "too many" in RULE.difference("data", huge, drawn(LINE)).sentence


def test_forged_data_is_wrong_and_raises_nothing():
    expected = drawn(LEGEND)
    ((series, *rest),) = expected
    forged = [
        None,
        1.0,
        {"a": 1},
        np.ones(3),
        [[]],
        [[series, *rest[1:]]],
        [[series, 1, *rest[1:]]],
    ]
    for kind in ("line", "points", "bars", "rule", "image", "area", "other"):
        for values in (np.ones(2), np.ones((0, 2)), np.full((2, 2), np.nan), np.ones((2, 2, 2)), 1):
            forged.append([[[[kind, values, "train", []]], *rest]])
        forged.append(
            [[[[kind, np.full((2, 2), 1e308), "", ["a"] * n]], *rest] for n in (1, 2)][1:]
        )
    for data in forged:
        found = {aspect: RULE.difference(aspect, data, expected) for aspect in ASPECTS}
        assert found["data"]
