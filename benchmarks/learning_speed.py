"""Retraining and rescoring as jobs, on simulated measurements of the Tourette paper's size."""

from collections.abc import Iterator

from benchmarks.servers import in_new_site
from benchmarks.targets import Target

RECORDINGS, PEOPLE, DURATION_S = 214, 84, 150


def run() -> Iterator[Target]:
    times = in_new_site("benchmarks.learning_site", "speed", RECORDINGS, PEOPLE, DURATION_S)
    cohort = f"{RECORDINGS} recordings of {DURATION_S} s"
    yield Target(f"retraining on {cohort}, all annotated, seconds", times["training_s"], at_most=60)
    yield Target(f"rescoring {cohort}, seconds", times["rescoring_s"], at_most=10)
