from mlcourse.exercises import Written
from solutions import lab_6_models as solutions

mixture = Written(solutions.is_it_a_mixture)
mixture.criterion(
    2, "Says that k-means always splits, and that the silhouette cannot score one cluster."
)
mixture.criterion(
    2, "Proposes a check from the results: a low best silhouette, or no bend in the cost."
)
mixture.criterion(
    2, "Would test the check on bales that are known to be pure or mixed, real or simulated."
)
