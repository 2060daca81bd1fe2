from mlcourse.exercises import Choice
from solutions import gradient_descent as solutions

regimes = Choice(solutions.predict_descent, options=["glides", "zigzags", "bounces", "explodes"])
regimes.question("run_a", 1, "Eigenvalues 1 and 10, at rate 0.15.")
regimes.question("run_b", 1, "Eigenvalues 0.01 and 0.1, at rate 5.")
regimes.question("run_c", 1, "Eigenvalues 2 and 8, at rate 0.25.")
regimes.question("run_d", 1, "Eigenvalues 1, 2 and 3000, at rate 0.001.")
regimes.question("run_e", 1, "Eigenvalues 3 and 4, at rate 0.2.")
regimes.question("run_f", 1, "The same run with the design doubled.")

regimes.wrong_picks(
    "curvature_doubled",
    "The design appears twice in the Hessian. What does doubling it do to the eigenvalues?",
    {"run_f": "zigzags"},
)
regimes.wrong_picks(
    "judged_by_the_rate_alone",
    "No rate is large or small by itself. What counts is its product with each eigenvalue.",
    {"run_b": "explodes", "run_d": "glides"},
)
