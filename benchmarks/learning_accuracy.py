"""Retraining through the application, on rendered videos with tics too faint for the starter."""

from collections.abc import Iterator
from statistics import fmean

from benchmarks.servers import in_new_site
from benchmarks.targets import Target

PEOPLE, DURATION_S, SHUFFLES = 24, 40, 8
NEAR_CHANCE = 0.1


def run() -> Iterator[Target]:
    figures = in_new_site("benchmarks.learning_site", "lift", PEOPLE, DURATION_S, SHUFFLES)
    for part, name in (("seconds", "f1"), ("diagnosis", "balanced_accuracy")):
        before, after = (figures[part][model][name]["value"] for model in ("current", "candidate"))
        print(f"  held-out {name}: starter {before:.2f}, retrained {after:.2f}")
    gain = figures["seconds"]["gain"]
    interval = f"95% interval {gain['low']:.2f} to {gain['high']:.2f}"
    yield Target(f"gain in held-out F1 ({interval})", gain["value"], at_least=0.2)
    shuffled = fmean(each["value"] for each in figures["shuffled"])
    name = f"balanced accuracy with shuffled labels is {shuffled:.2f}, distance from chance"
    yield Target(name, abs(shuffled - 0.5), at_most=NEAR_CHANCE)
