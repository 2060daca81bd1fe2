"""What several exercises ban, or accept as close enough."""

FITTERS = ["sklearn", "statsmodels", "seaborn", "scipy.optimize.curve_fit"]
ENTROPIES = ["scipy.stats", "sklearn", "statsmodels", "seaborn"]
ENTROPIES += [f"scipy.special.{name}" for name in ("entr", "rel_entr", "kl_div")]
