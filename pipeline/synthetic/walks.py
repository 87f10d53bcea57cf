"""Synthetic walking videos whose gait events are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from pipeline.gait.events import Event
from pipeline.synthetic.mannequin import Outfit, draw_figure
from pipeline.synthetic.walker import Gait, Walker
from pipeline.synthetic.writer import write_video
from pipeline.tracking.skeleton import HIPS
from pipeline.types import Floats, Pixels

CAMERA_HEIGHT_M = 1.0
DISTANCE_M = 6.0
VIEW_HEIGHT_M = 2.7
WALL_M = 2.0
TURN_S = 1.0

# Caricatures that give the demo some variety. They are no model of any disease.
GAITS = {
    "control": Gait(),
    "parkinson": Gait(
        1.1, 0.36, 0.32, 0.03, limp=0.07, stoop_degrees=14, arm_degrees=5, lift_m=0.025
    ),
    "huntington": Gait(1.15, 0.55, 0.36, 0.1, arm_degrees=30),
    "als": Gait(1.5, 0.45, 0.31, 0.02, arm_degrees=12),
}


@dataclass(frozen=True)
class Actor:
    """Landmarks in each frame, in metres: x to the right, y up, z away from the camera."""

    landmarks: Floats
    outfit: Outfit = field(default_factory=Outfit)


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int] = (640, 360)
    fps: int = 30
    follows: float = 1.0
    """How much of the first actor's travel it goes along with. At 0 it stands still."""

    def project(self, landmarks: Floats) -> Floats:
        """x and y in pixels, and the distance in metres."""
        scale = self.px_per_m(landmarks[..., 2])
        x = self.size[0] / 2 + scale * landmarks[..., 0]
        y = self.size[1] / 2 - scale * (landmarks[..., 1] - CAMERA_HEIGHT_M)
        return np.stack([x, y, landmarks[..., 2]], axis=-1)

    def px_per_m(self, z: Floats) -> Floats:
        return self.size[1] / VIEW_HEIGHT_M * DISTANCE_M / (DISTANCE_M + z)


def turned(landmarks: Floats, angle: Floats | float) -> Floats:
    """About the upright through the origin. A quarter turn makes a walker face the camera."""
    cos, sin = (np.reshape(turn(angle), (-1, 1)) for turn in (np.cos, np.sin))
    x, y, z = np.moveaxis(landmarks, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def to_and_fro(
    gait: Gait, steps: int, passes: int, fps: int, seed: int = 0
) -> tuple[Floats, list[Event]]:
    """Passes across the middle of the room, with a turn on the spot between each two."""
    parts: list[Floats] = []
    events: list[Event] = []
    for number in range(passes):
        walker = Walker(gait, steps, seed + number)
        start_s = sum(map(len, parts)) / fps
        events += [replace(event, time_s=event.time_s + start_s) for event in walker.events]
        walk = walker.landmarks(np.arange(0, walker.duration_s, 1 / fps))
        walk[..., 0] -= walk[[0, -1], HIPS[0], 0].mean()
        parts.append(walk := turned(walk, number * np.pi))
        if number + 1 < passes:
            spot = np.array([walk[-1, HIPS[0], 0], 0, 0])
            angles = np.linspace(0, np.pi, round(TURN_S * fps))
            parts.append(turned(np.repeat(walk[-1:] - spot, len(angles), axis=0), angles) + spot)
    return np.concatenate(parts), events


def render_walk(path: Path, label: str, seed: int, steps: int = 14, passes: int = 2) -> list[Event]:
    camera = Camera()
    landmarks, events = to_and_fro(GAITS[label], steps, passes, camera.fps, seed)
    film(path, [Actor(landmarks)], camera)
    return events


def film(path: Path, actors: Sequence[Actor], camera: Camera) -> None:
    write_video(path, pictures(actors, camera), camera.fps)


def pictures(actors: Sequence[Actor], camera: Camera) -> Iterator[Pixels]:
    width, height = camera.size
    skirting = round(camera.project(np.array([0, 0, WALL_M]))[1])
    empty = np.empty((height, width, 3), np.uint8)
    empty[:skirting] = np.linspace((226, 224, 216), (205, 203, 196), skirting)[:, None]
    empty[skirting:] = np.linspace((150, 140, 126), (176, 165, 148), height - skirting)[:, None]
    for frame, lead in enumerate(actors[0].landmarks):
        shift = np.array([camera.follows * lead[HIPS, 0].mean(), 0, 0])
        picture = empty.copy()
        for x in np.arange(-8, 9) - shift[0] % 1:  # The floor's seams show the camera moving.
            ends = camera.project(np.array([[x, 0, WALL_M], [x, 0, -2]]))[:, :2].round().astype(int)
            cv2.line(picture, ends[0].tolist(), ends[1].tolist(), (140, 130, 117), 1, cv2.LINE_AA)
        for actor in sorted(actors, key=lambda actor: -actor.landmarks[frame, HIPS, 2].mean()):
            landmarks = actor.landmarks[frame] - shift
            scale = float(camera.px_per_m(landmarks[HIPS, 2]).mean())
            draw_figure(picture, camera.project(landmarks), scale, actor.outfit)
        yield picture
