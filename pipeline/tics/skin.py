"""How the skin itself moves from frame to frame, by Lucas and Kanade's optical flow.

The mesh is a guess at the whole face: an ordinary blink drags its brows and cheeks about as far as
a tic does, and a twitch of the nose hardly shows. So the mesh says where to look, and the pixels
say what moved.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from pipeline.tics.markers import REST, SKIN, indices, markers_of, rigid_motions
from pipeline.tracking.tracker import Step
from pipeline.types import Bools, Floats

# In the pixels of a glimpse, where the eye distance is about 38.
BLUR_PX = 1.0
REACH_PX = 5
WINDOW_PX = 2.4
# Keeps the brows' windows off the lashes, and the chin's off the collar.
RAISED_PX = {"brow": 2, "chin": 5}
# Skin with less than this share of the face's texture is taken to move with the head.
BLANK = 0.03
EPSILON = 1e-9


def skin_flow(steps: Sequence[Step], size_px: tuple[int, int]) -> Floats:
    """Steps by `SKIN` by 2: pixels moved since the step before, or 0 if that is not known."""
    flow = np.zeros((len(steps), len(SKIN), 2), np.float32)
    seen = [(step, step.sighting) for step in steps if step.sighting and step.sighting.glimpse]
    after = np.flatnonzero([step.continuous for step, _ in seen[1:]]) + 1
    if not len(after):
        return flow
    glimpses = [sighting.glimpse for _, sighting in seen if sighting.glimpse]
    images = np.array([glimpse.pixels for glimpse in glimpses])
    to_picture = np.array([glimpse.to_picture for glimpse in glimpses])
    turn, shift = to_picture[:, :2, :2].mT, to_picture[:, None, :2, 2]
    before = after - 1

    markers = markers_of(np.array([sighting.points for _, sighting in seen]))[before, :, :2]
    centres = (markers - shift[before]) @ np.linalg.inv(turn[before])
    for name, raised_px in RAISED_PX.items():
        centres[:, indices(name), 1] -= raised_px
    centres = np.rint(centres[:, SKIN]).astype(int).clip(REACH_PX, images.shape[1] - REACH_PX - 1)

    # Both glimpses follow the head, so what is left between them is small enough to be linear.
    kernel = cv2.getGaussianKernel(5, BLUR_PX)
    blurred = cv2.sepFilter2D(images.reshape(-1, images.shape[2]), cv2.CV_32F, kernel, kernel)
    size = (2 * REACH_PX + 1,) * 2
    patches = np.lib.stride_tricks.sliding_window_view(blurred.reshape(images.shape), size, (1, 2))
    x, y = centres[..., 0] - REACH_PX, centres[..., 1] - REACH_PX
    start = centres @ turn[before] + shift[before]
    margin = REACH_PX * np.linalg.norm(turn[before, :1], axis=-1, keepdims=True)
    in_view = np.all((start >= margin) & (start <= size_px - margin), axis=-1)
    moved = centres + _flow(patches[before[:, None], y, x], patches[after[:, None], y, x], in_view)

    known = [index for index, step in enumerate(steps) if index and step.continuous]
    flow[known] = moved @ turn[after] + shift[after] - start
    return flow


def _flow(before: Floats, after: Floats, in_view: Bools) -> Floats:
    """The shift between patches, which are frames by markers by rows by columns."""
    offsets = np.arange(1 - REACH_PX, REACH_PX)
    weights = np.exp(-(offsets[:, None] ** 2 + offsets**2) / (2 * WINDOW_PX**2)).ravel()
    weights = (weights / weights.sum()).astype(np.float32)
    # Neither flicker nor a change of exposure is a movement.
    brightness = [patches.mean(axis=(1, 2, 3), keepdims=True) + 1 for patches in (before, after)]
    before, after = before / brightness[0], after / brightness[1]
    both = before + after
    terms = np.stack(
        [
            (both[..., 1:-1, 2:] - both[..., 1:-1, :-2]) / 4,
            (both[..., 2:, 1:-1] - both[..., :-2, 1:-1]) / 4,
            (before - after)[..., 1:-1, 1:-1],
        ],
        axis=2,
    ).reshape(*before.shape[:2], 3, -1)
    terms -= (terms @ weights)[..., None]  # Nor is a passing shadow.
    moments = ((terms * weights) @ terms.mT).astype(float) * in_view[..., None, None]
    texture, evidence = moments[..., :2, :2], moments[..., :2, 2:]

    motions = rigid_motions(REST[SKIN, :2])
    pooled = (motions.mT @ texture @ motions).sum(axis=1) + EPSILON * np.eye(4)
    head = motions @ np.linalg.solve(pooled, (motions.mT @ evidence).sum(axis=1))[:, None]
    blank = BLANK * np.trace(texture, axis1=2, axis2=3).mean(axis=1) + EPSILON
    own = np.linalg.solve(
        texture + blank[:, None, None, None] * np.eye(2), evidence - texture @ head
    )
    flow: Floats = (head + own)[..., 0]
    return flow
