"""How far the probability moves when each public vowel is saved another way."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.targets import Target
from benchmarks.voice_speed import DATA, analyse
from models.voice.starter import PUBLIC_CORPUS
from pipeline.media.audio import read_sound
from pipeline.synthetic.copies import write_copies


def run() -> Iterator[Target]:
    moves = defaultdict(list)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for recording in sorted((DATA / PUBLIC_CORPUS).glob("*/*.wav")):
            if not (original := analyse(recording, scratch).prediction):
                continue
            for copy in write_copies(read_sound(recording), scratch):
                again = analyse(copy, scratch).prediction
                move = again.probabilities[original.label] - original.confidence if again else 1
                moves[copy.stem].append(abs(move))
    if not moves:
        raise FileNotFoundError(DATA / PUBLIC_CORPUS)
    for kind, sizes in moves.items():
        yield Target(f"{kind}, the largest of {len(sizes)} moves", max(sizes), at_most=0.1)
