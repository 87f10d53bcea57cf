"""A lesson's figures in words and tables, for pages and for the model's card."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from models.tics.scores import SCORE_TITLES

COHORT_HEADING = "## Its people and its figures"
"""From here on, a card speaks of the study's participants."""
UNKNOWN = "not known"

Figures = dict[str, Any]
Line = Callable[[Figures], str]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    headings: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.headings, ["---"] * len(self.headings), *self.rows]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"### {self.title}\n\n{self.note}\n\n{grid}"


def card(title: str, method: str, figures: Figures, names: Mapping[str, str], demo: bool) -> str:
    source = "a synthetic demo's rendered" if demo else "one study's"
    notice = (
        f"**Research decision support. This model learned from {source} recordings, and its "
        "accuracy anywhere else is not known.** Its answer stays provisional until an expert "
        "signs it."
    )
    learned = [COHORT_HEADING, *figures["notes"], *map(str, tables(figures, names))]
    return "\n\n".join([f"# {title}: a retrained model", notice, method.strip(), *learned]) + "\n"


def tables(figures: Figures, names: Mapping[str, str]) -> Iterator[Table]:
    if seconds := figures.get("seconds"):
        yield _compared(
            "Tic seconds",
            "In stretches that an expert checked in full.",
            seconds,
            {
                "People": lambda f: str(f["people"]),
                "Seconds": lambda f: f"{f['seconds']:,}",
                "Seconds with a tic": lambda f: f"{f['tic_seconds']:,}",
                "F1": lambda f: _interval(f["f1"], ".2f"),
                "Precision": lambda f: _number(f["precision"], ".2f"),
                "Recall": lambda f: _number(f["recall"], ".2f"),
            },
        )
    if everyone := figures["diagnosis"]["everyone"]:
        yield _compared(
            "Diagnosis",
            "Against reference diagnoses or, without one, the experts' decision.",
            figures["diagnosis"],
            {
                "People": lambda f: str(f["people"]),
                "Balanced accuracy": lambda f: _interval(f["balanced_accuracy"], ".1%"),
                "AUROC": lambda f: _number(f["auroc"], ".2f"),
                **{f"{names[label]}: called right": _recall(label) for label in everyone["recall"]},
                "Predictions at 0.9 or above": lambda f: _number(f["confident_share"], ".1%"),
                "Right, of those": lambda f: _number(f["confident_accuracy"], ".1%"),
            },
        )
    if scores := figures.get("scores"):
        yield _scores(scores, figures["counted"])
    if figures["cohort"]:
        yield Table(
            "People with a diagnosis",
            "Where the labels differ in age, age can stand in for disease.",
            ["Label", "People", "Recordings", "Mean age"],
            [
                [
                    names[r["label"]],
                    str(r["people"]),
                    str(r["recordings"]),
                    _number(r["age"], ".0f"),
                ]
                for r in figures["cohort"]
            ],
        )


def gains(figures: Figures) -> Iterator[dict[str, str]]:
    """How the candidate fared against the model then in use."""
    for name, part, form in (
        ("F1 of the tic seconds", figures.get("seconds") or {}, "+.2f"),
        ("Balanced accuracy", figures["diagnosis"], "+.1%"),
    ):
        if gain := part.get("gain"):
            word = "Better" if gain["low"] > 0 else "Worse" if gain["high"] < 0 else "Not clear"
            yield {"name": name, "word": word, "change": _interval(gain, form)}


def _compared(title: str, note: str, part: Figures, lines: Mapping[str, Line]) -> Table:
    columns = {"This model": part["everyone"]}
    note += " Each person is scored by a model fitted without them or their matched pair."
    if "current" not in part:
        note += " The model then in use was fitted on too many of them to be compared."
    elif part["candidate"]["people"] == part["everyone"]["people"]:
        columns["Model then in use"] = part["current"]
    else:
        note += " The last two columns leave out those whom the model then in use was fitted on."
        columns["This model, new people"] = part["candidate"]
        columns["Model then in use, new people"] = part["current"]
    rows = [[name, *map(line, columns.values())] for name, line in lines.items()]
    return Table(title, f"{note} In brackets, 95% intervals.", ["Held out", *columns], rows)


def _scores(scores: Mapping[str, Figures], counted: int) -> Table:
    titles = SCORE_TITLES | {"together": "All five together"}
    return Table(
        "The five scores",
        "Logistic regression on each, with people held out. The correlation is Spearman's, with "
        f"the experts' motor tics per checked minute, in {counted} recordings.",
        ["Score", "AUROC", "Balanced accuracy", "Correlation with the experts' counts"],
        [
            [
                title,
                _number(scores[key].get("auroc"), ".2f"),
                _interval(scores[key].get("balanced_accuracy"), ".1%"),
                _number(scores[key]["correlation"], ".2f") if key in SCORE_TITLES else "n/a",
            ]
            for key, title in titles.items()
        ],
    )


def _recall(label: str) -> Line:
    return lambda figures: _number(figures["recall"].get(label), ".1%")


def _number(value: float | None, form: str) -> str:
    return UNKNOWN if value is None else format(value, form)


def _interval(estimate: Mapping[str, float] | None, form: str) -> str:
    if estimate is None:
        return UNKNOWN
    return f"{estimate['value']:{form}} ({estimate['low']:{form}} to {estimate['high']:{form}})"
