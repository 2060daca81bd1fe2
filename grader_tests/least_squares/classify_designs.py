from mlcourse.exercises import Choice
from solutions import least_squares as solutions

designs = Choice(solutions.classify_designs, options=["sound", "fragile", "dependent"])
designs.question(
    "two_scales",
    1,
    "One temperature in Celsius and in Fahrenheit.",
    because=r"""
    Fahrenheit is $1.8 \times$ Celsius $+ 32$. So the Fahrenheit column is exactly a linear
    combination of the Celsius column and the column of ones. Without the column of ones, the two
    columns would be independent.
    """,
)
designs.question(
    "twin_gauges",
    1,
    "Two sensors that nearly agree.",
    because="""
    The two columns differ, so the weights are unique. But their difference is only about $10^{-7}$
    of their size, so the condition number is about $10^7$ or more. "Dependent" needs an exact
    linear relation.
    """,
)
designs.question(
    "parabola",
    1,
    "An input and its square, around zero.",
    because="""
    $x^2$ is a function of $x$, but it is not a linear combination of $x$ and the ones. On this
    symmetric range it is even perpendicular to $x$. All three columns have a similar size, so the
    condition number is small.
    """,
)
designs.question(
    "calendar",
    1,
    "The year and its square.",
    because="""
    With at least three different years, $t^2$ is not exactly a linear combination of $t$ and the
    ones. But from 1961 to 2020 the parabola is almost a straight line, and the columns differ
    greatly in size. So the weights are unique, but the condition number is far above 100,000.
    """,
)
designs.question(
    "all_suppliers",
    1,
    "A column for every supplier, with an intercept.",
    because="""
    Each row has exactly one supplier, so the three supplier columns sum to the column of ones. You
    can add a number to all three supplier weights and subtract it from the intercept, and no
    prediction changes.
    """,
)
designs.question(
    "no_intercept",
    1,
    "A column for every supplier, without an intercept.",
    because="""
    The three columns are perpendicular and have the same length, so the condition number is 1. They
    still sum to a vector of ones, but that vector is no longer a column of the matrix.
    """,
)
designs.question(
    "short_survey",
    1,
    "80 features on 60 rows.",
    because="""
    A matrix with 60 rows has at most 60 independent columns, and this one has 81. Drawing the
    features independently at random does not change this limit.
    """,
)


designs.wrong_picks(
    "related_means_dependent",
    "$x^2$ is a function of $x$, but only linear combinations matter. From -1 to 1, is the "
    "parabola close to any straight line?",
    {"parabola": ["dependent", "fragile"]},
)
designs.wrong_picks(
    "years_as_dependent",
    "Dependence must be exact and linear. Is $t^2$ exactly a straight line in $t$, or only close "
    "to one?",
    {"calendar": "dependent"},
)
designs.wrong_picks(
    "years_as_parabola",
    "The years are far from zero. Over this range, how close is $t^2$ to a straight line, and "
    "how large is it compared with the ones?",
    {"calendar": "sound"},
)
designs.wrong_picks(
    "offset_overlooked",
    "Fahrenheit is a multiple of Celsius plus a constant. Remember that the matrix also has a "
    "column of ones.",
    {"two_scales": ["sound", "fragile"]},
)
designs.wrong_picks(
    "ones_overlooked",
    "The column of ones counts like any other column. What is the sum of the three supplier "
    "columns?",
    {"all_suppliers": ["sound", "fragile"]},
)
designs.wrong_picks(
    "nearly_as_exactly",
    "The two sensors nearly agree, but they are not exactly equal. Only an exact linear relation "
    "makes the weights non-unique.",
    {"twin_gauges": "dependent"},
)
designs.wrong_picks(
    "nearly_as_harmless",
    "Raise one sensor's weight and lower the other's by the same amount. How much do the "
    "predictions change?",
    {"twin_gauges": "sound"},
)
designs.wrong_picks(
    "one_hot_always_dependent",
    "Without the column of ones, can any supplier column be made from the other two?",
    {"no_intercept": ["dependent", "fragile"]},
)
designs.wrong_picks(
    "random_means_independent",
    "Features that are drawn independently can still be linearly dependent. How many independent "
    "columns can a matrix with 60 rows have?",
    {"short_survey": ["sound", "fragile"]},
)
