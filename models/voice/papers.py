"""The two papers' experiments, run again on the tables that they used."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from models.evaluation.comparison.classifiers import CLASSIFIERS
from models.evaluation.comparison.dataset import Dataset, read_dataset
from models.evaluation.comparison.experiment import KNN_ENTRIES, Entry, cross_validate
from models.evaluation.comparison.preparation import PLAIN
from models.evaluation.comparison.report import SPLITS, markdown_table, shown
from models.voice.per_person import HEADLINE, per_person_accuracies

LITTLE = Path("uci-parkinsons", "parkinsons.data")
SAKAR = Path("uci-sakar2013", "train_data.txt")
# Sujatha and Rajagopalan's other figures are not legible in our copy of the paper.
ON_LITTLE = {"ZeroR": 0.754, "Naive Bayes": 0.692, "IBk": 0.964}
# Rathore and Janghel's test accuracies.
ON_SAKAR = {
    "all": 0.69,
    "correlation-15": 0.66,
    "correlation-10": 0.59,
    "pca-15": 0.65,
    "pca-10": 0.59,
}


def on_little(table: Path, seed: int) -> dict[str, Any]:
    entries = {name: (recipe, PLAIN) for name, recipe in CLASSIFIERS.items()}
    return _beside(ON_LITTLE, read_dataset(table, "status", "name"), entries, seed)


def on_sakar(table: Path, seed: int) -> dict[str, Any]:
    data = read_dataset(table, "class", "id", ignore=["UPDRS"])
    per_person = per_person_accuracies(data.rows, data.truth, data.people)
    return _beside(ON_SAKAR, data, KNN_ENTRIES, seed) | {
        "per_person_accuracy": per_person[HEADLINE],
        "per_person_candidates": per_person,
    }


def describe(title: str, figures: dict[str, Any]) -> str:
    rows = (
        [name, *(shown(value, ".1%") for value in accuracies.values())]
        for name, accuracies in figures["accuracy"].items()
    )
    parts = [
        f"{title} ({figures['rows']} rows of {figures['people']} people):",
        markdown_table(["Accuracy", "The paper", "Ours, row-wise", "Ours, people held out"], rows),
    ]
    if per_person := figures.get("per_person_candidates"):
        rows = ([name, shown(accuracy, ".1%")] for name, accuracy in per_person.items())
        parts.append(markdown_table(["From each person's means and SDs", "Each left out"], rows))
    return "\n\n".join(parts)


def _beside(
    paper: dict[str, float], data: Dataset, entries: Mapping[str, Entry], seed: int
) -> dict[str, Any]:
    accuracy = {
        name: {"paper": paper.get(name)} | {s: ours[s]["accuracy"] for s in reversed(SPLITS)}
        for name, ours in cross_validate(data, entries, seed).items()
    }
    return {"rows": len(data.truth), "people": int(data.people.max()) + 1, "accuracy": accuracy}
