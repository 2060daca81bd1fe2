"""The data file that students get: the home utility, and practice utilities of both sizes."""

import numpy as np
import pandas as pd

from ._simulator import Conditions, Utility, small_utility, utilities, utility
from ._utilities import UTILITIES

HOME = 2
# The numbers by which the notebook asks for each utility.
HOME_NUMBER, FIRST_NORMAL, FIRST_SMALL = 6487, 1, 101
AT_HOME = Conditions(0.5, 0.95, deeper=True, late="parts_used", worst_first=False)
# Fewer than at a hidden utility, to keep the file small.
PRACTICE_NEW_PUMPS = 650


def rows_of(number: int, one: Utility) -> pd.DataFrame:
    log = one.log.assign(failed=one.failed, utility=number, part="log")
    service = one.service.assign(failed=one.outcomes, utility=number, part="service")
    # The file is smaller when the rows of each pump are together.
    return pd.concat([log, service]).sort_values(["pump", "month"])


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    home, normal, small = np.random.default_rng(seed).spawn(3)
    numbered = [
        (HOME_NUMBER, utility(home, AT_HOME, luck=0.5)),
        *enumerate(utilities(normal, UTILITIES, PRACTICE_NEW_PUMPS), FIRST_NORMAL),
        *enumerate((small_utility(small) for _ in range(UTILITIES)), FIRST_SMALL),
    ]
    table = pd.concat([rows_of(number, one) for number, one in numbered], ignore_index=True)
    return {"pump_inspections.csv.gz": table}
