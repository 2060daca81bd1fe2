from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from pages.graded_class import LATE
from pages.reading import parse, rows, text, texts

# Of ada, ben, cy, di, ed, flo, ivy and kit, without extra credit or penalty.
MEAN_SQUARE = [4, 2, 0, 0, 0, 3, 4, 4]
RUNNING_TOTAL = [6, 6, 0, 6, 0, 6, 0, 3]


@pytest.fixture
def report(graded):
    return parse((graded.root / "report.html").read_text())


@pytest.fixture
def tiny(report):
    return report.find(id="part-1")


def follow(folder, link):
    """The page that a link leads to, or the part of it that the link names."""
    address = urlsplit(link["href"])
    page = parse((folder / unquote(address.path)).read_text())
    return page.find(id=unquote(address.fragment)) if address.fragment else page


def test_summary_of_the_course(report, tiny):
    # The final scores are 0, 0, 4, 4.8, 7, 8, 10 and 10.
    assert rows(report, "nav") == [
        ["01-tiny", "8", "5.9", "0", "1", "1", "1"],
        ["02-plain", "1", "7 so far", "1", "0", "0", "8"],
    ]
    assert texts(tiny, ".figures") == [
        "8 graded, median 5.9 of 10 · 1 to review · 1 late · 1 missing"
    ]


def test_distribution_leaves_out_missing_and_unreviewed_work(tiny):
    counts = [2, 0, 0, 0, 2, 0, 0, 1, 1, 2]
    assert tiny.svg["aria-label"].endswith(", ".join(map(str, counts)))
    heights = np.array([float(bar["height"]) for bar in tiny.select("svg rect")])
    assert list(2 * heights / heights.max()) == pytest.approx(counts)


def test_difficulty_and_discrimination(tiny):
    # With two exercises, the rest of the score is the other one.
    r = f"{np.corrcoef(MEAN_SQUARE, RUNNING_TOTAL)[0, 1]:.2f}"
    assert rows(tiny, ".exercises") == [
        ["mean_square", "88%", f"{1 - np.mean(MEAN_SQUARE) / 4:.0%}", r],
        ["running_total", "75%", f"{1 - np.mean(RUNNING_TOTAL) / 6:.0%}", r],
    ]


def test_one_student_gives_no_discrimination(report):
    assert rows(report.find(id="part-2"), ".exercises") == [
        ["test_double", "100%", "0%", "–"],
        ["test_halve", "100%", "0%", "–"],
        ["essay", "100%", "20%", "–"],
    ]


def test_commonest_mistake_first_each_with_an_example(graded, tiny):
    found = rows(tiny, ".mistakes")
    assert found[0] == ["2", "mean_square: A mean divides by the number of entries."]
    assert [count for count, _ in found] == ["2", "1", "1", "1"]
    for link, (_, mistake) in zip(tiny.select(".mistakes a"), found, strict=True):
        assert texts(follow(graded.root, link), ".hint") == [f"Hint. {mistake.split(': ', 1)[1]}"]


def test_who_needs_attention(graded, tiny):
    assert texts(tiny, ".missing li") == ["hal"]
    assert texts(tiny, ".review li") == ["gus"]
    assert "PDF" in text(tiny.select_one(".review"))
    assert rows(tiny, ".late") == [[LATE, "1 d 2 h 30 min", "1.2"]]
    for link in tiny.select(".review a, .late a"):
        assert f"Feedback for {text(link)}" in text(follow(graded.root, link))


def test_every_student_lowest_first(graded, report):
    table = rows(report, ".students")
    assert [row[-1] for row in table] == ["0", "0", "0", "0", "4", "4.8", "7", "10", "15", "17"]
    assert ["Ada Synthetic (ada)", "10", "5 so far", "15"] in table
    assert ["hal", "missing", "missing", "0"] in table
    links = report.select(".students a")
    assert len(links) == 11
    for link in links:
        if text(link) != "review":
            assert texts(follow(graded.root, link), ".score") == [
                f"{text(link)} of 10".replace(" so far of 10", " of 10, so far")
            ]


def test_links_work_from_another_folder_and_newer_work_is_flagged(graded, tmp_path):
    course = graded.copy_to(tmp_path / "course")
    course.submit("cy")
    (elsewhere := tmp_path / "my reports").mkdir()
    course.mlcourse("report", "01-tiny", "--to", elsewhere / "week.html")
    report = parse((elsewhere / "week.html").read_text())
    links = {text(link): link for link in report.select(".review a")}
    assert set(links) == {"cy", "gus"}
    assert "Not final" in text(follow(elsewhere, links["cy"]))
    assert "02-plain" not in text(report)
