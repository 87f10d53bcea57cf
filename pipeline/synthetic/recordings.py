"""Synthetic face videos whose tic seconds are known."""

from pathlib import Path

import numpy as np

from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.portrait import Portrait
from pipeline.synthetic.writer import write_video


def render_tics(path: Path, label: str, seed: int, duration_s: int) -> Behaviour:
    """Render a person drawn at random from the simulated patients or controls."""
    rng = np.random.default_rng(seed)
    behaviour = Behaviour.draw(Habits.draw(label, rng), duration_s, rng)
    render_behaviour(path, behaviour)
    return behaviour


def render_behaviour(
    path: Path, behaviour: Behaviour, size: tuple[int, int] = (480, 360), fps: int = 25
) -> None:
    controls = behaviour.controls(np.arange(behaviour.duration_s * fps) / fps)
    write_video(path, map(Portrait(size).draw, controls), fps)
