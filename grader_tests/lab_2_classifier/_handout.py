"""The practice data that students get beside the notebook."""

import numpy as np
import pandas as pd

from mlcourse.exercises import Rng

from ._simulator import (
    CLEAN,
    NOISY,
    ORDINARY,
    PAST_MESSAGES,
    Clinic,
    WeakClinic,
    messages,
    scanner,
)

HOME = 0
# The kind, the share of the study that is ill, the new people like it, the town's size and its
# prevalence.
CLINICS = [
    (Clinic, 0.5, 3000, 10_000, 0.02),
    (Clinic, 0.25, 1000, 3000, 0.03),
    (Clinic, 0.7, 1000, 3000, 0.05),
    (WeakClinic, 0.5, 600, 1000, 0.02),
    (WeakClinic, 0.35, 600, 1000, 0.04),
]
FILTER_BIASES = [2.0, -0.8, 0.7]
SCANNERS = {"ordinary": (ORDINARY, 8), "clean": (CLEAN, 14), "noisy": (NOISY, 4)}
NEW_MESSAGES, NEW_IMAGES = 2000, 700


def tables(seed: int = HOME) -> dict[str, pd.DataFrame]:
    clinics, mailboxes, scanners = np.random.default_rng(seed).spawn(3)
    records = pd.concat([*clinic_parts(clinics), *mailbox_parts(mailboxes)], ignore_index=True)
    decimals = {"marker_1": 5, "marker_2": 0, "filter_score": 2, "true_p": 4}
    return {
        "screening_records.csv.gz": records.round(decimals),
        "screening_scans.csv.gz": pd.concat(scanner_parts(scanners), ignore_index=True),
    }


def clinic_parts(rng: Rng) -> list[pd.DataFrame]:
    parts = []
    for number, (kind, share, new, town, prevalence) in enumerate(CLINICS, 1):
        clinic = kind(rng)
        groups = {
            "study": (kind.study_size, share),
            "new": (new, share),
            "town": (town, prevalence),
        }
        for part, (count, share_ill) in groups.items():
            X, ill, true_risk = clinic.people(count, share_ill)
            columns = {"source": f"clinic {number}", "part": part, "label": ill}
            table = pd.DataFrame(columns).assign(marker_1=X[:, 0], marker_2=X[:, 1])
            parts.append(table if part == "study" else table.assign(true_p=true_risk))
    return parts


def mailbox_parts(rng: Rng) -> list[pd.DataFrame]:
    parts = []
    for number, bias in enumerate(FILTER_BIASES, 1):
        score, spam, true_p = messages(rng, PAST_MESSAGES + NEW_MESSAGES, bias)
        is_new = np.arange(len(spam)) >= PAST_MESSAGES
        columns = {
            "source": f"mailbox {number}",
            "part": np.where(is_new, "new", "past"),
            "label": spam,
            "filter_score": score,
            "true_p": np.where(is_new, true_p, np.nan),
        }
        parts.append(pd.DataFrame(columns))
    return parts


def scanner_parts(rng: Rng) -> list[pd.DataFrame]:
    parts, names = [], [f"x{n}" for n in range(64)]
    for name, (quality, unit) in SCANNERS.items():
        X, labels, X_new, labels_new = scanner(rng, quality, unit)
        groups = {"past": (X, labels), "new": (X_new[:NEW_IMAGES], labels_new[:NEW_IMAGES])}
        for part, (values, codes) in groups.items():
            about = pd.DataFrame({"source": name, "part": part, "label": codes})
            parts.append(about.join(pd.DataFrame(values.round().astype(int), columns=names)))
    return parts
