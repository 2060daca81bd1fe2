"""PyTorch's tensors and modules, where it is installed, as `make test-all` does."""

import json
import pickle
from importlib.util import find_spec

import numpy as np
import pytest

from mlcourse.course.errors import CourseError
from mlcourse.exercises import Exercise
from mlcourse.exercises.packing import pack
from mlcourse.notebook_kit.calling.snippets import value_of
from mlcourse.notebook_kit.checking.forms import other_form
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.values import Writer, as_data, fresh_copy, snapshot, unknown_type
from mlcourse.sandbox.runner.wire import decode, encode
from support.course import CourseFolder
from support.kinds import findings
from support.notebooks import find, load
from support.one_assignment import write_course
from support.toolkit import Checking

NETWORKS = "01-networks"
SETUP = """import numpy as np
import torch
from torch import nn
weights = torch.tensor([0.3, -1.7], requires_grad=True) * 2"""
GRADIENT = """def loss_and_gradient(w, X, y):
    loss = torch.mean((y - X.mv(w)) ** 2)
    loss.backward()
    return loss, {"w": w.grad}"""
NETWORK = """class Network(nn.Module):
    def __init__(self, inputs, width):
        super().__init__()
        self.hidden, self.out = nn.Linear(inputs, width), nn.Linear(width, 1)
    def forward(self, X):
        return self.out(nn.functional.relu(self.hidden(X))).squeeze(1)"""
TRAINED = """from torch.utils.data import DataLoader, TensorDataset
def trained(X, y):
    model = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 1), nn.Flatten(0))
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.03)
    for _ in range(20):
        for rows, targets in DataLoader(TensorDataset(X, y), batch_size=50, shuffle=True):
            optimiser.zero_grad()
            nn.MSELoss()(model(rows), targets).backward()
            optimiser.step()
    nn.Conv2d(1, 2, 3)(torch.ones(4, 1, 8, 8)).sum().backward()
    return model.eval()"""
RIGHT = {
    "loss_and_gradient": GRADIENT,
    "Network": NETWORK,
    "trained": TRAINED,
    "penalty": "penalty = weights @ weights",
}
WRONG = {
    "loss_and_gradient": GRADIENT.replace("mean", "sum"),
    "Network": NETWORK.replace("nn.functional.relu", ""),
    "trained": TRAINED.replace("range(20)", "range(0)"),
    "penalty": "penalty = weights.sum()",
}
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra `torch`")


class Wrapped:
    """Like the arrays of JAX or xarray."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values)


def received(value):
    return decode(encode([0, "case", as_data(value)]))[2]


def test_any_object_with_an_array_is_one():
    got = received({"a": (Wrapped(1.5), [Wrapped([[1, 2]])])})
    expected = as_data({"a": (1.5, [np.array([[1, 2]])])})
    assert not Rule(0, 0).compare(got, expected).fault
    assert not unknown_type(as_data(Wrapped([1.0])))
    assert Rule(0, 0).compare(received(Wrapped([[1, 2]])), np.array([1, 2])).fault == "shape"


def in_single_precision(x):
    """Twice the sine."""
    return 2 * np.sin(x.astype("float32"))


def in_halves(x):
    """Round to halves."""
    return np.round(2 * x) / 2


def test_results_in_single_precision_need_a_tolerance_to_match():
    def checks(reference, **tolerance):
        exercise = Exercise(reference, **tolerance)
        exercise.case(points=1)(_normal)
        return exercise.drawn_checks({}).checks

    assert checks(in_single_precision, rtol=1e-4) and checks(in_halves)
    with pytest.raises(CourseError, match="precision of float32"):
        checks(in_single_precision)


def _normal(rng):
    """Ordinary numbers."""
    return rng.normal(size=5)


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.mark.exhaustive
def test_tensors_as_results(torch):
    w, wanted = torch.tensor([0.5, 2.0], requires_grad=True), np.array([0.5, 2.0])
    forms = [w, w * 1, torch.nn.Parameter(w), list(w), w.bfloat16(), w.half(), w.to_sparse()]
    for form in forms:
        assert not Rule(0, 0).compare(received(form), wanted).fault
    assert received({"a": (w.sum(), w.argmax(), w.sum() > 0)}) == {"a": [2.5, 1, True]}
    assert not other_form(w.sum(), "a number") and not other_form(
        [w, w], "an array of shape (2, 2)"
    )
    assert fresh_copy({"a": [w * 2]})["a"][0].tolist() == [1, 4]


@pytest.mark.exhaustive
def test_tensors_as_arguments(torch):
    table = torch.tensor([[0.1, 123.456], [0.7, 123.456]])
    assert table[0, 1].numpy().tobytes() not in pack(table[:, 0], ())
    tensors = [table[:, 0], table.double().requires_grad_(), torch.nn.Parameter(table)]
    tensors += [table.bfloat16(), torch.tensor(3), table > 1, torch.zeros(0, 2).long()]
    for tensor in tensors:
        text = (writer := Writer())(tensor)
        written = value_of("\n".join([*writer.above, text]), {})
        for copy in (pickle.loads(pack(tensor, ())), written):
            assert type(copy) is type(tensor) and torch.equal(copy, tensor)
            assert (copy.dtype, copy.requires_grad) == (tensor.dtype, tensor.requires_grad)
    assert Writer()(table[:, 0]) == "torch.tensor([0.1, 0.7])"
    before = snapshot(w := torch.ones(2, requires_grad=True))
    w.sum().backward()
    assert snapshot(w) == before != snapshot(w.detach().mul_(2))


@pytest.fixture
def networks(made_once, tmp_path):
    def make(root):
        course = write_course(root, "course_with_torch", NETWORKS, SETUP)
        course.configure("c.Grader.libraries = {}")
        assert "warning" not in course.mlcourse("release").lower()

    return CourseFolder(made_once("networks", make)).copy_to(tmp_path / "course")


@needs_torch
@pytest.mark.exhaustive
def test_an_assignment_is_graded_confined(networks):
    banned = GRADIENT.replace("torch.mean((y - X.mv(w)) ** 2)", "nn.MSELoss()(X @ w, y)")
    doubled = GRADIENT.replace("    loss =", "    y = 2 * y\n    loss =")
    work = {"right": RIGHT, "colab": RIGHT, "wrong": WRONG, "twin": WRONG}
    work |= {"banned": {"loss_and_gradient": banned}, "doubled": {"loss_and_gradient": doubled}}
    for student, answers in work.items():
        book = networks.answered(answers, NETWORKS)
        version = "2.1.3" if student == "colab" else np.__version__
        line = {"output_type": "stream", "name": "stdout", "text": f"Checked with numpy {version}"}
        find(book, "test_Network")["outputs"] = [line]
        networks.submit(student, book, NETWORKS)
    networks.mlcourse("grade", NETWORKS, "--jobs", 1)
    found = findings(networks, NETWORKS)
    scores = {student: sum(m["score"] for m in marks.values()) for student, marks in found.items()}
    assert scores == dict.fromkeys(work, 0) | {"right": 16, "colab": 16}
    stored = networks.query("SELECT findings FROM mlcourse_attempt_result")
    assert sum("colab" in json.loads(text)[0]["libraries"] for (text,) in stored) == 1
    gradient = found["wrong"]["loss_and_gradient"]
    assert gradient["hint"] == "Take the mean, not the sum."
    assert "requires_grad=True" in gradient["example"]["inputs"]
    assert found["wrong"]["Network"]["hint"] == "Without the ReLU, the network is linear."
    assert "mse_loss" in found["banned"]["loss_and_gradient"]["problem"]
    assert "as if `y` were `2 * y`" in found["doubled"]["loss_and_gradient"]["hint"]
    # An untrained network's error depends only on the seed.
    assert found["wrong"]["trained"]["cases"] == found["twin"]["trained"]["cases"]


@needs_torch
@pytest.mark.exhaustive
def test_the_notebooks_checks(networks):
    checking = Checking(load(networks.released(NETWORKS)))
    for name, answer in RIGHT.items():
        assert checking.check(name, answer).failures == ""
    wrong = checking.check("loss_and_gradient", WRONG["loss_and_gradient"])
    assert "torch.tensor(" in wrong.failures and "Take the mean" in wrong.out
    assert "Without the ReLU" in checking.check("Network", WRONG["Network"]).out


@needs_torch
@pytest.mark.exhaustive
def test_the_audit(networks):
    networks.mlcourse("audit", NETWORKS, "--quick", "--jobs", 1)


@needs_torch
@pytest.mark.exhaustive
def test_an_answer_that_imports_it_late_gets_it_seeded(course):
    answer = """import torch
def mean_square(x):
    assert torch.initial_seed() == 0 and torch.get_num_threads() == 1
    return torch.tensor(x, dtype=float, requires_grad=True).square().mean()"""
    course.configure("c.Grader.cell_seconds = c.Grader.wall_seconds = 60")
    course.submit("late", course.answered({"mean_square": answer}))
    course.mlcourse("grade", "01-tiny")
    assert findings(course, "01-tiny")["late"]["mean_square"]["score"] == 4
