from mlcourse.exercises import Choice
from solutions import least_squares as solutions

designs = Choice(solutions.classify_designs, options=["sound", "fragile", "dependent"])
designs.question("two_scales", 1, "One temperature in Celsius and in Fahrenheit.")
designs.question("twin_gauges", 1, "Two gauges that nearly agree.")
designs.question("parabola", 1, "An input and its square, around zero.")
designs.question("calendar", 1, "The year and its square.")
designs.question("all_suppliers", 1, "A column for every supplier, with an intercept.")
designs.question("no_intercept", 1, "A column for every supplier, without an intercept.")
designs.question("short_survey", 1, "80 features on 60 rows.")

designs.wrong_picks(
    "related_means_dependent",
    "A column can be a function of another without being a linear combination of the rest.",
    {"parabola": "dependent", "calendar": "dependent"},
)
designs.wrong_picks(
    "ones_overlooked",
    "The ones are a column like any other. Can the other columns combine to make them?",
    {"two_scales": "sound", "all_suppliers": "sound"},
)
