from grader_tests.learning_problem._answer_parts import Answers
from mlcourse.exercises import Choice
from solutions import learning_problem as solutions

settings = Choice(
    solutions.learning_settings,
    options=["regression", "classification", "unsupervised", "reinforcement"],
)
settings.question("fatigue", 1, "Hours to a crack: is an output recorded, and of what kind?")
settings.question("vibration", 1, "Kinds of spectra: does anyone supply the right group?")
settings.question("defect", 1, "Defect codes: are the numbers amounts or names?")
settings.question("gripper", 1, "The gripper: what is the robot told, and when?")
settings.question("sensors", 1, "Three coordinates: is there a target to compare them with?")
settings.question("solver", 1, "The slow solver: what does each run give you?")


def settings_but(**changes: str) -> Answers:
    right = dict.fromkeys(["fatigue", "solver"], "regression")
    right |= dict.fromkeys(["vibration", "sensors"], "unsupervised")
    return right | {"defect": "classification", "gripper": "reinforcement"} | changes


@settings.mistake
def codes_as_amounts() -> Answers:
    """The defect codes are written as numbers, but would a prediction of 1.5 mean anything?"""
    return settings_but(defect="regression")


@settings.mistake
def groups_as_labels() -> Answers:
    """A classifier learns from examples whose class is known. Who has labelled the spectra?"""
    return settings_but(vibration="classification")


@settings.mistake
def coordinates_as_targets() -> Answers:
    """The three coordinates are numbers, but does any example come with the right ones?"""
    return settings_but(sensors="regression")


@settings.mistake(pick=["regression", "classification", "unsupervised"])
def score_as_label(pick: str = "regression") -> Answers:
    """The robot is never shown the right grip, yet it is told something after it acts."""
    return settings_but(gripper=pick)


@settings.mistake(pick=["unsupervised", "reinforcement"])
def solver_gives_no_labels(pick: str = "unsupervised") -> Answers:
    """An output need not come from a person. What does each run of the solver record?"""
    return settings_but(solver=pick)


@settings.mistake
def failure_as_class() -> Answers:
    """Every shaft cracks in the end. What exactly is to be predicted?"""
    return settings_but(fatigue="classification")
