"""The three-way merges of text, notebooks and settings."""

import copy
import json

import pytest

from mlcourse.authoring.upkeep.config_merge import merge_config
from mlcourse.authoring.upkeep.edits import is_same
from mlcourse.authoring.upkeep.parts import merge_file
from mlcourse.authoring.upkeep.text_merge import Side, merge_text
from mlcourse.course.folder import Course
from support.course import REPOSITORY
from support.notebooks import cell, find, notebook

NOTEBOOK = "source/02-least-squares/least_squares.ipynb"
WORDS = "one two three four five six seven"


@pytest.mark.parametrize(
    ("yours", "new", "merged", "conflicts"),
    [
        ("A b c", "a b C", "A b C", []),
        ("a B c", "a b x c", "a B x c", []),
        ("a x b c", "a B c", "a x B c", []),
        ("a b c x", "a b c y", "a b c x y", []),
        ("a X c", "a Y c", "a X c", [2]),
        ("a c", "a Y c", "a c", [2]),
        ("a B x c", "a b x c", "a B x c", [2]),
    ],
)
def test_lines(yours, new, merged, conflicts):
    texts = (text.replace(" ", "\n") for text in ("a b c", yours, new))
    assert merge_text(*texts, Side.UNSAID) == (merged.replace(" ", "\n"), conflicts)


def test_two_additions_at_one_place_in_a_module_conflict():
    merged = merge_file("solutions/a.py", b"a\n", b"a\nx\n", b"a\ny\n", Side.UNSAID)
    assert (merged.content, merged.conflicts) == (b"a\nx\n", ["line 2"])


def test_ignored_patterns_that_were_deleted_or_negated_stay_out():
    merged = merge_file(".gitignore", b"a\nb\n", b"b\n!c\nmine", b"a\nb\nc\nd\n", Side.UNSAID)
    assert merged.content == b"b\n!c\nmine\nd\n"


def book(cells, with_ids=True):
    made = notebook()
    made["cells"] = [
        cell(text, kind="markdown") | ({"id": name} if with_ids else {})
        for name, text in cells.items()
    ]
    return json.dumps(made).encode()


def texts(content):
    return ["".join(one["source"]) for one in json.loads(content)["cells"]]


@pytest.mark.parametrize(
    ("yours", "new", "merged", "conflicts"),
    [
        ("a=a x=x b=b c=c", "a=A b=b y=y c=c", "A x b y c", 0),
        ("a=a c=c", "a=a b=B c=C", "a C", 0),
        ("c=c a=a b=b", "a=A y=y b=b c=c", "c A y b", 0),
        ("a=a b=mine c=c", "a=A b=ours c=c", "A mine c", 1),
        ("a=a b=mine c=c", "a=a c=C", "a mine C", 1),
    ],
)
def test_cells(yours, new, merged, conflicts):
    base, yours, new = (
        book(dict(pair.split("=") for pair in text.split())) for text in ("a=a b=b c=c", yours, new)
    )
    first = merge_file("a.ipynb", base, yours, new, Side.UNSAID)
    second = merge_file("a.ipynb", first.base, first.content, new, Side.UNSAID)
    for result in first, second:
        assert (texts(result.content), len(result.conflicts)) == (merged.split(), conflicts)


def test_an_edited_cell_is_known_without_its_id():
    yours = book({"a": f"mine\n\n{WORDS}\n\nend", "b": "b"}, with_ids=False)
    base, new = (book({"a": f"start\n\n{WORDS}\n\n{end}", "b": "b"}) for end in ("end", "END"))
    merged = merge_file("a.ipynb", base, yours, new, Side.UNSAID)
    assert texts(merged.content) == [f"mine\n\n{WORDS}\n\nEND", "b"]


def test_running_and_saving_a_notebook_is_no_edit_but_a_tag_is(first_release):
    saved = json.loads(first_release[NOTEBOOK])
    saved["metadata"]["language_info"]["version"] = "3.12.1"
    saved["metadata"]["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
    for one in saved["cells"]:
        one["metadata"] |= {"tags": [], "editable": True, "slideshow": {"slide_type": ""}}
        if one["cell_type"] == "code":
            one |= {"execution_count": 1, "outputs": [{"output_type": "stream", "text": "1"}]}
    saved["cells"].append(cell(""))
    tagged = copy.deepcopy(saved)
    tagged["cells"][0]["metadata"]["tags"] = ["mine"]
    base, new = first_release[NOTEBOOK], (REPOSITORY / NOTEBOOK).read_bytes()
    assert is_same(NOTEBOOK, json.dumps(saved, indent=2).replace("\n", "\r\n").encode(), base)
    merged = merge_file(NOTEBOOK, base, json.dumps(tagged).encode(), new, Side.UNSAID)
    assert texts(merged.content) == texts(new)
    assert "mine" in json.loads(merged.content)["cells"][0]["metadata"]["tags"]


def test_generated_cells_are_no_edit_but_a_test_written_in_the_place_of_one_is(first_release):
    base = first_release[NOTEBOOK]
    released = json.loads(base)
    released["cells"].remove(find(released, "toolkit"))
    released["metadata"]["mlcourse"] = {"format": 99}
    for name in ("points", "hat_matrix", "test_hat_matrix"):
        find(released, name)["source"] = ["# Anew.\n", *find(released, name)["source"]]
    assert is_same(NOTEBOOK, json.dumps(released).encode(), base)
    find(released, "test_hat_matrix")["source"] = "assert hat_matrix"
    assert not is_same(NOTEBOOK, json.dumps(released).encode(), base)


@pytest.mark.parametrize(
    ("old", "edit", "setting", "value", "has_conflict"),
    [
        ('timezone = "UTC"', 'timezone = "Asia/Tokyo"', "Exchange.timezone", "Asia/Tokyo", False),
        (
            "c.CourseDirectory.course_id",
            'c.ExchangeFactory.collect = "my.Collect"\nc.CourseDirectory.course_id',
            "ExchangeFactory.collect",
            "my.Collect",
            True,
        ),
        (
            'c.Exchange.timezone = "UTC"',
            'c.Exchange.timezone = (\n"Asia/Tokyo"\n)',
            "Exchange.timezone",
            "Asia/Tokyo",
            False,
        ),
    ],
)
def test_settings_stand_and_hooks_are_gained(
    old, edit, setting, value, has_conflict, first_release, tmp_path
):
    base, new = (
        first_release["nbgrader_config.py"],
        (REPOSITORY / "nbgrader_config.py").read_bytes(),
    )
    yours = base.replace(old.encode(), edit.encode())
    merged = merge_config(tmp_path, base, yours, new, Side.UNSAID, has_grades=True)
    (tmp_path / "nbgrader_config.py").write_bytes(merged.content)
    config, (section, key) = Course.open(tmp_path).config, setting.split(".")
    assert config[section][key] == value
    assert config.ExchangeFactory.release_feedback == "mlcourse.hooks.ReleaseFeedback"
    assert bool(merged.conflicts) == has_conflict
    again = merge_config(tmp_path, merged.base, merged.content, new, Side.UNSAID, has_grades=True)
    assert again.content == merged.content


def test_settings_that_would_not_load_together_are_not_merged(tmp_path):
    base = b"n = 1\n\n\nc.A.a = 1\n"
    yours, new = base.replace(b"n = 1\n", b""), base + b"c.A.b = n\nc.A.c = 3\n"
    merged = merge_config(tmp_path, base, yours, new, Side.UNSAID, has_grades=False)
    assert merged.conflicts == ["it would not load with the new lines"]
    assert merged.content == yours + b"\n# Added by `mlcourse upgrade`.\nc.A.c = 3\n"


@pytest.mark.parametrize("has_grades", [False, True])
def test_a_new_default_is_taken_only_while_nothing_is_graded(has_grades, tmp_path):
    base, new = b"c.Grader.memory_mb = 1024\n", b"c.Grader.memory_mb = 2048\n"
    merged = merge_config(tmp_path, base, base, new, Side.UNSAID, has_grades)
    assert merged.content == (base if has_grades else new)
    assert merged.conflicts == (["c.Grader.memory_mb would change"] if has_grades else [])
