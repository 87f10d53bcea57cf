"""The starter model and its card."""

from pathlib import Path

import numpy as np

from models.gait.cohort import Cohort
from models.gait.evaluation import evaluate
from models.gait.labels import LABELS
from models.gait.model import GaitModel
from models.gait.report import NAMES, headline
from models.gait.training import train
from models.starters import ModelFiles
from pipeline import archive
from pipeline.types import Progress, part_of

CARD = Path(__file__).with_name("card.md")


def train_starter(target: ModelFiles, cohort: Cohort, seed: int, progress: Progress) -> None:
    model = train(cohort, seed, part_of(progress, 0, 0.1))
    figures = headline(evaluate(cohort, seed, part_of(progress, 0.1, 1)))
    card = CARD.read_text("utf-8").format(
        seed=seed,
        people=len(cohort.walks),
        groups=_groups(cohort),
        heads=_heads(model),
        figures=figures,
    )
    archive.save(target.model, model)
    target.card.write_text(card, "utf-8")


def _groups(cohort: Cohort) -> str:
    ages = [cohort.ages[cohort.labels == number] for number in range(len(LABELS))]
    return "\n".join(
        f"| {NAMES.get(label, 'Controls')} | {len(age)} | {np.nanmean(age):.0f} |"
        for label, age in zip(LABELS, ages, strict=True)
    )


def _heads(model: GaitModel) -> str:
    rows = []
    for head in sorted(model.heads, key=lambda head: (not head.from_video, head.per_foot)):
        modelled = [
            f"{NAMES[d]}: {s.estimator.recipe}" for d, s in head.severities.items() if s.estimator
        ]
        source = "Video" if head.from_video else "Table"
        recipe = head.classifier.estimator.recipe
        rows.append(f"| {source} | {head.per_foot} | {recipe} | {'; '.join(modelled) or 'none'} |")
    return "\n".join(rows)
