"""Synthetic studies whose true accuracy is known exactly, and how the estimates fare in them."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean

import numpy as np

from models.evaluation import hybrid
from models.evaluation.hybrid import NO_LABEL, Outcomes
from models.evaluation.proof import MIN_PARTICIPANTS, Check, conditions
from models.evaluation.thresholds import CANDIDATES, explore

PREVALENCE = 0.4
MOST_RECORDINGS = 5
PERSONAL = 0.6
"""The share of a score's variance that all of one person's recordings have in common."""
SLOPE = 3.0
"""From score to log odds."""
THRESHOLD, RATE = 0.9, 0.1
TARGET = EXPERT_ACCURACY = 0.95


@dataclass(frozen=True)
class Model:
    """Its score is normal with unit variance, around one mean for controls and one for patients."""

    control: float
    patient: float

    def shares(self, threshold: float) -> tuple[float, float]:
        """The balanced shares of cases that it decides rightly and wrongly."""
        cut, below = math.log(threshold / (1 - threshold)) / SLOPE, NormalDist().cdf
        margins = -self.control, self.patient
        return fmean(below(m - cut) for m in margins), fmean(below(-m - cut) for m in margins)

    def overall(self, threshold: float, expert_accuracy: float) -> float:
        right, wrong = ((1 - RATE) * share for share in self.shares(threshold))
        return right + (1 - right - wrong) * expert_accuracy


LIKE_THE_PAPERS = Model(-1.45, 1.15)
MODELS = {
    "good": Model(-2.0, 2.0),
    "paper-like": LIKE_THE_PAPERS,
    "poor": Model(-0.6, 0.6),
    "constant": Model(-10.0, -10.0),
}


def simulate(model: Model, people: int, rng: np.random.Generator) -> Outcomes:
    """Everyone has a reference, and the experts are right: use one or the other."""
    person = np.repeat(np.arange(people), rng.integers(1, MOST_RECORDINGS + 1, people))
    truth = (rng.random(people) < PREVALENCE).astype(int)[person]
    score = np.where(truth, model.patient, model.control)
    score += math.sqrt(PERSONAL) * rng.normal(size=people)[person]
    score += math.sqrt(1 - PERSONAL) * rng.normal(size=len(person))
    risk = 1 / (1 + np.exp(-SLOPE * score))
    confidence, draw = np.maximum(risk, 1 - risk), rng.random(len(person))
    accepted = (confidence >= THRESHOLD) & (draw >= RATE)
    return Outcomes.of(
        person,
        predicted=(score > 0).astype(int),
        verdict=np.where(accepted, NO_LABEL, truth),
        reference=truth,
        confidence=confidence,
        risk=risk,
        confident=confidence >= THRESHOLD,
        accepted=accepted,
        draw=draw,
    )


def estimates(studies: int, people: int, has_references: bool, seed: int) -> dict[str, float]:
    """Bias, coverage and width, in points. A study that gives no figure counts as not covered."""
    rng, model = np.random.default_rng(seed), LIKE_THE_PAPERS
    measure = hybrid.against_references if has_references else hybrid.against_experts
    truths = {"model": model.shares(0.5)[0], "overall": model.overall(THRESHOLD, 1)}
    cohorts = [simulate(model, people, rng) for _ in range(studies)]
    judged = [measure(cases) for cases in cohorts]
    clean = np.array(
        [np.all((c.predicted == c.verdict)[c.confident & ~c.accepted]) for c in cohorts]
    )
    figures = {"no spot check erred": 100 * clean.mean()}
    for name, truth in truths.items():
        found = [hybrid.balanced_accuracy(each[name]).estimate for each in judged]
        covered = np.array([bool(each and each.low <= truth <= each.high) for each in found])
        figures |= {
            f"{name} truth": 100 * truth,
            f"{name} bias": 100 * fmean(each.value - truth for each in found if each),
            f"{name} coverage": 100 * covered.mean(),
            f"{name} coverage where no spot check erred": 100 * covered[clean].mean(),
            f"{name} width": 100 * fmean(each.high - each.low for each in found if each),
        }
    reviewed = (replace(each["model"], weight=np.ones(len(each["model"]))) for each in judged)
    unweighted = [hybrid.balanced_accuracy(answers).estimate for answers in reviewed]
    bias = fmean(each.value - truths["model"] for each in unweighted if each)
    return figures | {"unweighted bias": 100 * bias}


def recommendations(studies: int, people: int, has_references: bool, seed: int) -> dict[str, float]:
    """In percent, for models from 84 to 99 % right, so many thresholds only just fall short."""
    rng = np.random.default_rng(seed)
    made = missed = missed_by_estimate = 0
    extra_review = []
    for _ in range(studies):
        margin = rng.uniform(1, 2.4)
        model = Model(-margin - 0.15, margin - 0.15)
        explorer = explore(simulate(model, people, rng), has_references, EXPERT_ACCURACY, RATE)
        enough = [t for t in CANDIDATES if model.overall(t, EXPERT_ACCURACY) >= TARGET]
        if best := explorer.recommend(TARGET):
            made += 1
            missed += best.threshold not in enough
            extra_review.append(best.share_reviewed - explorer.at(enough[0]).share_reviewed)
        hopeful = (t for t in CANDIDATES if (explorer.at(t).accuracy or 0) >= TARGET)
        missed_by_estimate += next(hopeful, enough[0]) not in enough
    return {
        "made": 100 * made / studies,
        "missed": 100 * missed / studies,
        "missed without the bound": 100 * missed_by_estimate / studies,
        "extra review": 100 * fmean(extra_review) if made else math.nan,
    }


def proofs(
    model: Model, studies: int, people: int, has_references: bool, seed: int
) -> dict[str, float]:
    """The percentage of studies in which a model is proven at the end, and after any one check."""
    rng = np.random.default_rng(seed)
    at_end = ever = 0
    for _ in range(studies):
        cases = simulate(model, people, rng)
        cases = cases[cases.confident]
        first = cases[np.unique(cases.participant, return_index=True)[1]]
        checked = first if has_references else first[~first.accepted]
        checks = list(
            map(Check, map(str, checked.predicted), map(str, checked.reference), strict=True)
        )
        at_end += _proven(checks)
        ever += any(_proven(checks[:n]) for n in range(MIN_PARTICIPANTS, len(checks) + 1))
    return {"at the end": 100 * at_end / studies, "at some time": 100 * ever / studies}


def _proven(checks: list[Check]) -> bool:
    return all(condition.met for condition in conditions(checks))
