"""A clothed figure, drawn well enough for the body network to take it for a person."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pipeline.tracking.skeleton import (
    ANKLES,
    EARS,
    ELBOWS,
    HEELS,
    HIPS,
    KNEES,
    NOSE,
    SHOULDERS,
    TOES,
    WRISTS,
)
from pipeline.types import Floats, Pixels

Colour = tuple[int, int, int]
SUBPIXEL_BITS = 4
FAR_SHADE = 0.72
CIRCLE = np.column_stack([turn(np.linspace(0, 2 * np.pi, 20)) for turn in (np.cos, np.sin)])


@dataclass(frozen=True)
class Outfit:
    shirt: Colour = (190, 60, 50)
    trousers: Colour = (55, 80, 135)
    skin: Colour = (222, 170, 138)
    hair: Colour = (55, 38, 28)
    shoes: Colour = (38, 36, 36)


def draw_figure(picture: Pixels, points: Floats, px_per_m: float, outfit: Outfit) -> None:
    """`points` are the landmarks' x and y in pixels, and their distance from the camera."""
    flat, depth = points[:, :2], points[:, 2]

    def limb(colour: Colour, *joints: tuple[Floats, float], shade: float = 1) -> None:
        """Joints are centres with radii in metres. The limb is the hull of each two in turn."""
        for grown_m, tone in ((0.006, 0.6 * shade), (0, shade)):  # An outline, then the fill.
            discs = [centre + CIRCLE * (radius + grown_m) * px_per_m for centre, radius in joints]
            for pair in pairwise(discs):
                hull = cv2.convexHull(np.rint(np.vstack(pair) * 2**SUBPIXEL_BITS).astype(np.int32))
                cv2.fillConvexPoly(
                    picture, hull, [tone * c for c in colour], cv2.LINE_AA, SUBPIXEL_BITS
                )

    def leg(side: int, shade: float) -> None:
        hip, knee, ankle, heel, toe = (flat[j[side]] for j in (HIPS, KNEES, ANKLES, HEELS, TOES))
        sole = (0, -0.025 * px_per_m)
        shoe = ((heel + sole, 0.03), (ankle, 0.04), (toe + sole, 0.027), (heel + sole, 0.03))
        limb(outfit.shoes, *shoe, shade=shade)
        calf, cuff = 0.7 * knee + 0.3 * ankle, 0.1 * knee + 0.9 * ankle
        limb(outfit.trousers, (hip, 0.1), (knee, 0.06), (calf, 0.06), (cuff, 0.04), shade=shade)

    def arm(side: int, shade: float) -> None:
        shoulder, elbow, wrist = (flat[j[side]] for j in (SHOULDERS, ELBOWS, WRISTS))
        hand = wrist + 0.3 * (wrist - elbow)
        limb(
            outfit.skin,
            (shoulder, 0.045),
            (elbow, 0.038),
            (wrist, 0.026),
            (hand, 0.033),
            shade=shade,
        )
        limb(outfit.shirt, (shoulder, 0.058), ((shoulder + elbow) / 2, 0.052), shade=shade)

    near = int(depth[HIPS[1]] < depth[HIPS[0]])
    neck, head = flat[SHOULDERS].mean(axis=0), flat[EARS].mean(axis=0)
    arm(1 - near, FAR_SHADE)
    leg(1 - near, FAR_SHADE)
    leg(near, 1)
    limb(outfit.skin, (neck, 0.05), (head, 0.045))
    chest, waist = (flat[SHOULDERS] * share + flat[HIPS] * (1 - share) for share in (0.8, 0.15))
    chest = (chest + chest.mean(axis=0)) / 2
    trunk = [(chest[0], 0.12), (waist[0], 0.105), (waist[1], 0.105), (chest[1], 0.12)]
    limb(outfit.shirt, *trunk, trunk[0], trunk[2], shade=0.92)

    gaze, down = (flat[NOSE] - head) * (1, 0), np.array([0, px_per_m])
    limb(outfit.hair, (head - 0.15 * gaze - 0.025 * down, 0.093), (head - 0.25 * gaze, 0.075))
    if depth[NOSE] < depth[EARS].mean() + 0.05:
        limb(
            outfit.skin,
            (head + 0.25 * gaze - 0.005 * down, 0.07),
            (head + 0.45 * gaze + 0.075 * down, 0.04),
        )
        limb(
            outfit.skin,
            (head + 0.8 * gaze - 0.005 * down, 0.008),
            (flat[NOSE] + 0.012 * down, 0.012),
        )
        for ear in EARS:
            if depth[ear] < depth[EARS].mean() + 0.04:
                across = (flat[ear] - head) * (0.45, 0)
                eye, lips = (
                    head + 0.62 * gaze - 0.015 * down + across,
                    head + 0.72 * gaze + 0.058 * down,
                )
                limb(outfit.skin, (flat[ear], 0.014), (flat[ear] + 0.02 * down, 0.01), shade=0.9)
                limb(outfit.hair, (eye, 0.005), (eye + 0.08 * gaze, 0.005))
                limb((170, 90, 85), (lips, 0.003), (lips - 0.15 * gaze + 0.6 * across, 0.002))
    arm(near, 1)
