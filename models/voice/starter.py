"""The starter model: training it, writing its card, and setting its figures beside the papers'."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from models.evaluation.comparison.report import markdown_table, shown
from models.starters import ModelFiles
from models.voice import papers
from models.voice.training import INPUT_SETS, Cohort, train
from models.voice.validation import CONFIDENT, OLDER_FROM, Validation, validate
from pipeline import archive
from pipeline.types import Progress, part_of
from pipeline.voice.corpus import Corpus, measure_corpus

CARD = Path(__file__).with_name("card.md")
PUBLIC_CORPUS = "uams-voice"
PUBLIC_SOURCE = """\
They are the public recordings of Prior et al. (doi:10.6084/m9.figshare.23849127; Iyer et al.,
Scientific Reports, 2023): one /a/ each, over the telephone. Age alone tells its groups apart better
than any candidate does. Several patients' files have a sudden dip in level, as a telephone's noise
suppression makes, so the groups may also differ in their telephones."""
PAPERS = {
    "little": ("The classifier comparison, on Little's table", papers.LITTLE, papers.on_little),
    "sakar": ("The kNN paper, on Sakar's table", papers.SAKAR, papers.on_sakar),
}


def train_starter(target: ModelFiles, data: Path, seed: int, progress: Progress) -> None:
    corpus, validation = _validated(data, seed, progress)
    model, chosen = train(corpus.speakers, seed)
    left_out = Counter(finding.code for finding in corpus.left_out)
    card = CARD.read_text("utf-8").format(
        v=validation,
        chosen=chosen,
        inputs=", ".join(f"`{name}`" for name in INPUT_SETS[chosen.input_set]),
        left_out=", ".join(f"{count} for {code}" for code, count in left_out.items()) or "none",
        source=PUBLIC_SOURCE if _corpus_in(data).resolve().name == PUBLIC_CORPUS else "",
        seed=seed,
        auc=shown(validation.auc),
        figures=describe(validation),
    )
    archive.save(target.model, model)
    target.card.write_text(card, "utf-8")


def evaluate(data: Path, seed: int, progress: Progress) -> tuple[dict[str, Any], str]:
    """The figures, and the same as text. A paper's are None if its table is not in `data`."""
    _, validation = _validated(data, seed, part_of(progress, 0, 0.9))
    figures: dict[str, Any] = {"starter": asdict(validation)}
    texts = ["The starter model, in repeated nested validation:", describe(validation)]
    for key, (title, table, rerun) in PAPERS.items():
        if (data / table).is_file():
            figures[key] = rerun(data / table, seed)
            texts.append(papers.describe(title, figures[key]))
        else:
            figures[key] = None
            texts.append(f"{title}, is not run: the folder has no {table}.")
    return figures, "\n\n".join(texts)


def describe(v: Validation) -> str:
    older = f"aged {OLDER_FROM} or more"
    rows = {
        "AUC": shown(v.auc),
        "Its 95% interval": " to ".join(map(shown, v.auc_interval)),
        f"AUC, the {v.people_age_50_plus} {older}": shown(v.auc_age_50_plus),
        "AUC, weighted to equal age, sex and length": shown(v.auc_matched),
        "AUC without the safeguards": shown(v.auc_unguarded),
        "AUC of age alone": shown(v.auc_age_only),
        f"AUC of age alone, {older}": shown(v.auc_age_only_50_plus),
        "AUC of length alone": shown(v.auc_length_only),
        "AUC of clipping alone": shown(v.auc_clipping_only),
        "Balanced accuracy": shown(v.balanced_accuracy, ".1%"),
        f"Predictions at {CONFIDENT} or above": shown(v.confident_share, ".1%"),
        "Right, of those": shown(v.confident_accuracy, ".1%"),
    }
    candidates = (
        [one.name, shown(one.auc), shown(one.auc_age_50_plus), str(one.times_chosen)]
        for one in v.candidates
    )
    return "\n\n".join(
        [
            markdown_table([f"{v.people} people, {v.repeats} x {v.folds} folds", ""], rows.items()),
            markdown_table(["Candidate", "AUC", f"AUC, {older}", "Times chosen"], candidates),
        ]
    )


def _validated(data: Path, seed: int, progress: Progress) -> tuple[Corpus, Validation]:
    corpus = measure_corpus(_corpus_in(data), part_of(progress, 0, 0.8))
    return corpus, validate(Cohort.of(corpus.speakers), seed, part_of(progress, 0.8, 1))


def _corpus_in(data: Path) -> Path:
    return data / PUBLIC_CORPUS if (data / PUBLIC_CORPUS).is_dir() else data
