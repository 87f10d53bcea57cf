"""The starter model: fitted on simulated people, and tested on others."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from models.evaluation.metrics import balanced_accuracy
from models.starters import ModelFiles
from models.tics.model import LABELS, TicModel
from models.tics.scores import TIC_THRESHOLD, Scores
from models.tics.training import fit_classifier, fit_detector
from pipeline import archive
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.tics.measurement import TicMeasurement
from pipeline.types import Bools, Progress, ignore_progress, part_of

PEOPLE = 400
SEGMENT_S = 150
CONFIDENT = 0.9
CARD = Path(__file__).with_name("card.md")


class Cohort(IntEnum):
    """Three cohorts that have nobody in common."""

    DETECTOR = 0
    CLASSIFIER = 1
    TEST = 2


@dataclass(frozen=True)
class Person:
    label: str
    tic_seconds: Bools
    measurement: TicMeasurement


@dataclass(frozen=True)
class Validation:
    """On synthetic people. It says nothing of accuracy in a clinic."""

    people: int
    second_f1: float
    balanced_accuracy: float
    auroc: float
    confident_share: float
    confident_accuracy: float
    doubtful_accuracy: float

    def __str__(self) -> str:
        return (
            f"| On {self.people} other synthetic people | |\n|---|---|\n"
            f"| F1 of the tic seconds | {self.second_f1:.2f} |\n"
            f"| Balanced accuracy | {self.balanced_accuracy:.1%} |\n"
            f"| Area under the ROC curve | {self.auroc:.2f} |\n"
            f"| Predictions at {CONFIDENT} or above | {self.confident_share:.1%} |\n"
            f"| Right, of those | {self.confident_accuracy:.1%} |\n"
            f"| Right, of the others | {self.doubtful_accuracy:.1%} |"
        )


def train_starter(
    target: ModelFiles, seed: int, progress: Progress = ignore_progress, people: int = PEOPLE
) -> None:
    features, is_tic = [], []
    for person in _simulate(Cohort.DETECTOR, seed, people, part_of(progress, 0, 0.3)):
        features.append(person.measurement.features)
        is_tic.append(person.tic_seconds)
    detector = fit_detector(np.concatenate(features), np.concatenate(is_tic), seed)

    scores, labels = [], []
    for person in _simulate(Cohort.CLASSIFIER, seed, people, part_of(progress, 0.4, 0.7)):
        if found := Scores.of(detector.probability(person.measurement)):
            scores.append(found)
            labels.append(person.label)
    model = TicModel(detector, fit_classifier(scores, labels))

    validation = validate(model, seed, part_of(progress, 0.7, 1), people)
    limits = asdict(model.classifier)
    card = CARD.read_text("utf-8").format(seed=seed, people=people, validation=validation, **limits)
    archive.save(target.model, model)
    target.card.write_text(card, "utf-8")


def validate(model: TicModel, seed: int, progress: Progress, people: int = PEOPLE) -> Validation:
    is_tic, called_tic, labels, probabilities = [], [], [], []
    for person in _simulate(Cohort.TEST, seed, people, progress):
        probability = model.detector.probability(person.measurement)
        is_tic.append(person.tic_seconds)
        called_tic.append(probability >= TIC_THRESHOLD)
        if scores := Scores.of(probability):
            labels.append(LABELS.index(person.label))
            probabilities.append(model.classifier.predict(scores).probabilities["tourette"])
    truth, tourette = np.array(labels), np.array(probabilities)
    given = (tourette > 0.5).astype(int)
    confident = np.maximum(tourette, 1 - tourette) >= CONFIDENT
    return Validation(
        people,
        float(f1_score(np.concatenate(is_tic), np.concatenate(called_tic))),
        balanced_accuracy(truth, given),
        float(roc_auc_score(truth, tourette)),
        float(confident.mean()),
        float(np.mean((given == truth)[confident])),
        float(np.mean((given == truth)[~confident])),
    )


def _simulate(cohort: Cohort, seed: int, people: int, progress: Progress) -> Iterator[Person]:
    for number in range(people):
        rng = np.random.default_rng([seed, cohort, number])
        label = LABELS[number % 2]
        behaviour = Behaviour.draw(Habits.draw(label, rng), SEGMENT_S, rng)
        yield Person(label, behaviour.tic_seconds, simulate_measurement(behaviour, rng))
        progress((number + 1) / people)
