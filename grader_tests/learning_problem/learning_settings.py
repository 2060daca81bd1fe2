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

settings.wrong_picks(
    "codes_as_amounts",
    "The defect codes are written as numbers, but would a prediction of 1.5 mean anything?",
    {"defect": "regression"},
)
settings.wrong_picks(
    "groups_as_labels",
    "A classifier learns from examples whose class is known. Who has labelled the spectra?",
    {"vibration": "classification"},
)
settings.wrong_picks(
    "coordinates_as_targets",
    "The three coordinates are numbers, but does any example come with the right ones?",
    {"sensors": "regression"},
)
settings.wrong_picks(
    "score_as_label",
    "The robot is never shown the right grip, yet it is told something after it acts.",
    {"gripper": ["regression", "classification", "unsupervised"]},
)
settings.wrong_picks(
    "solver_gives_no_labels",
    "An output need not come from a person. What does each run of the solver record?",
    {"solver": ["unsupervised", "reinforcement"]},
)
settings.wrong_picks(
    "failure_as_class",
    "Every shaft cracks in the end. What exactly is to be predicted?",
    {"fatigue": "classification"},
)
