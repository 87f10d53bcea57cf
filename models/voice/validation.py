"""How the training recipe does on people that it has not seen, choice of candidate included."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from models.evaluation.metrics import balanced_accuracy, mean_known, roc_area
from models.evaluation.splits import Fold
from models.voice.training import CANDIDATES, SEED, Cohort, choose, fit, held_out_probabilities
from pipeline.types import Bools, Floats, Progress, ignore_progress

FOLDS, REPEATS = 10, 10
OLDER_FROM = 50
CONFIDENT = 0.9


@dataclass(frozen=True)
class CandidateFigures:
    name: str
    auc: float | None
    auc_age_50_plus: float | None
    times_chosen: int


@dataclass(frozen=True)
class Validation:
    """Each figure pools one repeat's held-out probabilities, and is the mean over the repeats."""

    people: int
    patients: int
    people_age_50_plus: int
    effective_people: float
    folds: int
    repeats: int
    auc: float | None
    auc_interval: tuple[float, ...]
    auc_age_50_plus: float | None
    auc_matched: float
    """With the overlap weights, under which age, sex and length say nothing."""
    auc_age_only: float | None
    auc_age_only_50_plus: float | None
    auc_length_only: float | None
    auc_clipping_only: float | None
    """These two rank people by the raw figure, with nothing fitted."""
    auc_unguarded: float | None
    """The chosen candidates with neither weights nor twins: what the safeguards cost."""
    balanced_accuracy: float
    confident_share: float
    confident_accuracy: float | None
    candidates: tuple[CandidateFigures, ...]


def validate(cohort: Cohort, seed: int = SEED, progress: Progress = ignore_progress) -> Validation:
    truth, older, weights = cohort.truth, cohort.age >= OLDER_FROM, cohort.weights()
    splits = [cohort.folds(FOLDS, seed + repeat) for repeat in range(REPEATS)]
    each = np.array([held_out_probabilities(cohort, folds) for folds in splits])
    nested, unguarded = np.empty((2, REPEATS, len(truth)))
    chosen: Counter[int] = Counter()
    for repeat, folds in enumerate(splits):
        for done, (train, test) in enumerate(folds):
            progress((repeat + done / len(folds)) / REPEATS)
            best = CANDIDATES.index(choose(cohort[train], seed + repeat))
            chosen[best] += 1
            nested[repeat, test] = each[repeat, best, test]
            bare = replace(cohort, twin_changes=0 * cohort.twin_changes)[train]
            classifier = fit(bare, np.ones(len(train)), CANDIDATES[best])
            unguarded[repeat, test] = classifier.probabilities(cohort.rows[test])[:, 1]

    def auc(probabilities: Floats, among: Bools | slice = slice(None)) -> float | None:
        return mean_known(roc_area(truth[among] == 1, row[among]) for row in probabilities)

    by_age = _from_age(cohort, splits)
    confident, right = np.maximum(nested, 1 - nested) >= CONFIDENT, (nested > 0.5) == truth
    return Validation(
        people=len(truth),
        patients=int(truth.sum()),
        people_age_50_plus=int(older.sum()),
        effective_people=float(weights.sum()),
        folds=FOLDS,
        repeats=REPEATS,
        auc=auc(nested),
        auc_interval=_bootstrap_interval(truth == 1, nested),
        auc_age_50_plus=auc(nested, older),
        auc_matched=float(
            np.mean([roc_auc_score(truth, p, sample_weight=weights) for p in nested])
        ),
        auc_age_only=auc(by_age),
        auc_age_only_50_plus=auc(by_age, older),
        auc_length_only=auc(cohort.held_s[None]),
        auc_clipping_only=auc(cohort.clipped_share[None]),
        auc_unguarded=auc(unguarded),
        balanced_accuracy=float(np.mean([balanced_accuracy(truth, p > 0.5) for p in nested])),
        confident_share=float(confident.mean()),
        confident_accuracy=mean_known(right[confident].tolist()),
        candidates=tuple(
            CandidateFigures(str(candidate), auc(each[:, n]), auc(each[:, n], older), chosen[n])
            for n, candidate in enumerate(CANDIDATES)
        ),
    )


def _from_age(cohort: Cohort, splits: list[list[Fold]]) -> Floats:
    problem = LogisticRegression(), cohort.age[:, None], cohort.truth
    held_out = [cross_val_predict(*problem, cv=folds, method="predict_proba") for folds in splits]
    return np.array(held_out)[:, :, 1]


def _bootstrap_interval(patient: Bools, probabilities: Floats) -> tuple[float, ...]:
    """The 95 % interval of the mean AUC, from drawing the patients and the controls anew."""
    lead = probabilities[:, patient, None] - probabilities[:, None, ~patient]
    wins = (np.sign(lead).mean(axis=0) + 1) / 2
    rng = np.random.default_rng(SEED)
    patients, controls = (rng.multinomial(n, np.full(n, 1 / n), 2000) / n for n in wins.shape)
    return tuple(np.quantile((patients @ wins * controls).sum(axis=1), [0.025, 0.975]).tolist())
