from mlcourse.exercises import Choice
from solutions import learning_problem as solutions

settings = Choice(
    solutions.learning_settings,
    options=["regression", "classification", "unsupervised", "reinforcement"],
)
settings.question(
    "fatigue",
    1,
    "Hours until a crack: is an output recorded, and of what kind?",
    because="""
    Each shaft has a recorded output, the number of hours, and this is a quantity. It would be
    classification only if we predicted a class, such as "cracks" or "does not crack".
    """,
)
settings.question(
    "vibration",
    1,
    "Groups of spectra: does any example include its correct group?",
    because="""
    No spectrum has a label, so the method must find the groups from the inputs alone.
    Classification also gives groups, but it learns them from labelled examples.
    """,
)
settings.question(
    "defect",
    1,
    "Defect codes: are the numbers quantities or names?",
    because="""
    Each X-ray has a label, and the label names a class. The codes are numbers, but a value of 1.5
    has no meaning, so this is not regression.
    """,
)
settings.question(
    "gripper",
    1,
    "The gripper: what information does the robot get, and when?",
    because="""
    The robot acts and then receives a reward. It is never shown the correct grip, so this is not
    supervised learning.
    """,
)
settings.question(
    "sensors",
    1,
    "Three coordinates: is there a target to compare them with?",
    because="""
    The examples contain only inputs, and the aim is a short description of them. The coordinates
    are numbers, but no example gives their correct values, so this is not regression.
    """,
)
settings.question(
    "solver",
    1,
    "The slow simulation: what does each run give you?",
    because="""
    Each run gives an input and its output, and the output is a quantity. The outputs come from a
    program and not from a person, but they are still known, so the problem is supervised.
    """,
)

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
    "The three coordinates are results of the method. Does any example include their correct "
    "values?",
    {"sensors": ["regression", "classification"]},
)
settings.wrong_picks(
    "score_as_label",
    "The robot is never shown the correct grip, but it gets a score after it acts.",
    {"gripper": ["regression", "classification", "unsupervised"]},
)
settings.wrong_picks(
    "solver_gives_no_labels",
    "An output does not have to come from a person. What does each run of the program record?",
    {"solver": ["unsupervised", "reinforcement"]},
)
settings.wrong_picks(
    "failure_as_class",
    "Every shaft cracks in the end. Is the value to be predicted a class or a quantity?",
    {"fatigue": "classification"},
)
settings.wrong_picks(
    "coded_but_unlabelled",
    "The inspectors have given each X-ray its correct code. So each example includes its output.",
    {"defect": ["unsupervised", "reinforcement"]},
)
