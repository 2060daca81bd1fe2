from mlcourse.exercises import Choice
from solutions import honest_evaluation as solutions

flaws = Choice(
    solutions.name_the_flaw,
    options=[
        *("preprocessing", "duplicates", "groups", "time", "target leakage", "test reuse"),
        *("covariate shift", "label shift", "concept drift"),
    ],
)
flaws.question(
    "pumps",
    1,
    "The warning of pump failures.",
    because=r"""
    The repair hours are recorded only after a pump has failed, so the model will not have them a
    week before. It is not `time`: no way of splitting the rows would fix this feature.
    """,
)
flaws.question(
    "bridge",
    1,
    "The strain on the bridge.",
    because=r"""
    After shuffling, the model trains on readings that are later than the held-out ones. A real
    forecast cannot do that. It is not `groups`, because the model will be used on this same bridge.
    """,
)
flaws.question(
    "solder",
    1,
    "The solder joints from a better oven.",
    because=r"""
    Each class looks the same as before, and only the frequency of the classes has changed. It is
    not `covariate shift`, because a joint with a given appearance is now less likely to be faulty.
    """,
)
flaws.question(
    "gait",
    1,
    "The volunteers' walks.",
    because=r"""
    Walks of one person are on both sides of the split, so the model can recognise the person. In
    production the people are new. It is not `duplicates`, because all the walks are different.
    """,
)
flaws.question(
    "alloys",
    1,
    "The suppliers of alloys.",
    because=r"""
    The encoding is fitted on the whole table, including the held-out rows. It does use the targets.
    But it is not `target leakage` as the table defines it, because the supplier is known before the
    outcome.
    """,
)
flaws.question(
    "drills",
    1,
    "The drills with a new coolant.",
    because=r"""
    The same input now leads to a different output. It is not `covariate shift`, because the
    distribution of the inputs has not changed.
    """,
)
flaws.question(
    "cracks",
    1,
    "The 60 networks.",
    because=r"""
    The held-out scores were used to choose the network, so the best score includes good luck. It is
    not `preprocessing`, because no step of any network was fitted on those photographs.
    """,
)
flaws.question(
    "turbines",
    1,
    "The turbines at a windy site.",
    because=r"""
    The inputs have a new distribution, but each input leads to the same output as before. It is not
    `concept drift`, because the relation between wind speed and power has not changed.
    """,
)

flaws.wrong_picks(
    "shifts_confused",
    "For each shift, ask whether the same input still leads to the same output.",
    {"drills": "covariate shift", "turbines": "concept drift"},
)
flaws.wrong_picks(
    "encoding_as_late_feature",
    "A supplier's name is known before the outcome. Which rows were used to turn it into a number?",
    {"alloys": "target leakage"},
)
flaws.wrong_picks(
    "walks_as_copies",
    "No walk is in the data twice. What do the walks on the two sides of the split have in common?",
    {"gait": "duplicates"},
)
flaws.wrong_picks(
    "late_feature_as_split",
    "For `pumps`, would any way of splitting the rows help? Ask when the strongest feature is "
    "recorded.",
    {"pumps": ["time", "preprocessing"]},
)
flaws.wrong_picks(
    "bridge_as_group",
    "For `bridge`, the model will be used on the same bridge, and no reading is a copy. What "
    "will be new in production?",
    {"bridge": ["groups", "duplicates"]},
)
flaws.wrong_picks(
    "class_frequency_missed",
    "For `solder`, each class looks the same as before. What has changed?",
    {"solder": ["covariate shift", "concept drift"]},
)
flaws.wrong_picks(
    "new_relation_missed",
    "For `drills`, the inputs have the same distribution. Does the same input still lead to "
    "the same output?",
    {"drills": ["covariate shift", "label shift"]},
)
flaws.wrong_picks(
    "new_inputs_missed",
    "For `turbines`, the same input still leads to the same output. What has changed?",
    {"turbines": ["concept drift", "label shift"]},
)
flaws.wrong_picks(
    "new_people_as_shift",
    "For `gait`, the score was already wrong when it was measured. Who is on both sides of "
    "the split?",
    {"gait": "covariate shift"},
)
flaws.wrong_picks(
    "suppliers_as_groups",
    "For `alloys`, the problem comes before the split. Which rows were used to compute the means?",
    {"alloys": "groups"},
)
