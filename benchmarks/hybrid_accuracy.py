"""The dashboard's estimates, bounds and proof, each in 1,000 synthetic studies with known truth."""

from collections.abc import Iterator

from benchmarks.simulated_studies import MODELS, estimates, proofs, recommendations
from benchmarks.targets import Target

STUDIES, SEED = 1000, 2027
STANDARDS = {False: "spot checks", True: "references"}


def run() -> Iterator[Target]:
    for people, has_references in [(100, False), (400, False), (100, True)]:
        setting = f"{people} people, {STANDARDS[has_references]}"
        figures = _shown(setting, estimates(STUDIES, people, has_references, SEED))
        for name in ("model", "overall"):
            yield Target(f"{name}, points off on average", abs(figures[f"{name} bias"]), at_most=1)
            yield Target(f"{name}, % covered", figures[f"{name} coverage"], at_least=92)
        if not has_references:
            yield Target("unweighted, points off", abs(figures["unweighted bias"]), at_least=1)

    for people, has_references in [(200, True), (1000, True), (1000, False), (3000, False)]:
        setting = f"Recommendations from {people} people, {STANDARDS[has_references]}"
        figures = _shown(setting, recommendations(STUDIES, people, has_references, SEED))
        yield Target("% that miss their target", figures["missed"], at_most=5)

    for people, has_references in [(60, True), (600, False)]:
        for name, model in MODELS.items():
            right, wrong = model.shares(0.9)
            skill = f"{model.shares(0.5)[0]:.1%}, {right / (right + wrong):.1%} when confident"
            setting = f"Proof, {name} ({skill}), {people} people, {STANDARDS[has_references]}"
            figures = _shown(setting, proofs(model, STUDIES, people, has_references, SEED))
            if name == "constant":
                yield Target("% ever proven", figures["at some time"], at_most=0)


def _shown(setting: str, figures: dict[str, float]) -> dict[str, float]:
    print(f"  {setting}: {', '.join(f'{name} {value:.1f}' for name, value in figures.items())}")
    return figures
