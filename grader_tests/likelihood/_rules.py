"""What several exercises ban, or accept as close enough."""

FITTERS = ["sklearn", "scipy.optimize.curve_fit"]
ENTROPIES = ["scipy.stats", "sklearn"]
ENTROPIES += [f"scipy.special.{name}" for name in ("entr", "rel_entr", "kl_div")]
