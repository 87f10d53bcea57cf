"""The recipe for the gait model."""

from itertools import product

import numpy as np

from models.gait.candidates import REGRESSORS
from models.gait.cohort import FEWEST_PEOPLE, Cohort
from models.gait.labels import CONTROL, LABELS, SCALES
from models.gait.model import GaitModel, Head
from models.gait.selection import choose_severity, rank_classifiers
from models.gait.windows import NO_NOISE, VIDEO_NOISE, Windows, cut_windows
from pipeline.errors import InputError
from pipeline.types import Ints, Progress, ignore_progress

STRIDES_PER_FOOT = (2, 4, 10, 30, 100)
RANGE_MARGIN = 0.1  # Of the training range: a new person lies a little outside it by chance alone.
CONTROL_RANGE = (0.025, 0.975)


def train(cohort: Cohort, seed: int, progress: Progress = ignore_progress) -> GaitModel:
    wanted = list(product(STRIDES_PER_FOOT, (True, False)))
    heads = []
    for per_foot, from_video in wanted:
        heads.append(_head(cohort, per_foot, from_video, seed))
        progress(len(heads) / len(wanted))
    return GaitModel(tuple(heads))


def training_windows(cohort: Cohort, per_foot: int, from_video: bool, seed: int) -> Windows:
    return cut_windows(cohort.walks, per_foot, VIDEO_NOISE if from_video else NO_NOISE, seed)


def rated_patients(cohort: Cohort, disease: str) -> Ints:
    rated = np.flatnonzero(
        (cohort.labels == LABELS.index(disease)) & np.isfinite(cohort.severities)
    )
    if len(rated) < FEWEST_PEOPLE:
        raise InputError(
            "bad_cohort", f"Under {FEWEST_PEOPLE} people have a severity for {disease}."
        )
    return rated


def _head(cohort: Cohort, per_foot: int, from_video: bool, seed: int) -> Head:
    windows = training_windows(cohort, per_foot, from_video, seed)
    lowest, highest = np.nanquantile(windows.rows["core"][:, 0], [0, 1], axis=0)
    margin = RANGE_MARGIN * (highest - lowest)
    controls = windows.only(np.flatnonzero(cohort.labels == CONTROL))
    return Head(
        from_video=from_video,
        per_foot=per_foot,
        classifier=rank_classifiers(windows, cohort.labels)[0],
        severities={
            disease: choose_severity(
                REGRESSORS[disease],
                windows.only(rated_patients(cohort, disease)),
                cohort.severities,
            )
            for disease in SCALES
        },
        lowest=lowest - margin,
        highest=highest + margin,
        control_ranges={
            name: tuple(np.nanquantile(values, CONTROL_RANGE).tolist())
            for name, values in controls.measures.items()
        },
    )
