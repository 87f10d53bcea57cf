"""Which parts of the face a second's movement was in."""

import numpy as np

from pipeline.tics.measurement import TicMeasurement

# The features that tell of each region, and their size in a middling simulated tic there.
TYPICAL = {
    "eyes": {"wink": 0.35, "blink_bout": 3, "squeeze_range": 0.06},
    "brows": {"brows_range": 0.027},
    "nose": {"nose_range": 0.025},
    "mouth": {"mouth_range": 0.035, "jaw_range": 0.027, "lips_range": 0.055},
    "head": {"shift_range": 0.06, "tilt_range": 0.06},
}
# A tic tugs at the neighbouring skin too, so a region must come close to the strongest.
SHARE_OF_STRONGEST = 0.8


def moved_regions(measurement: TicMeasurement) -> list[list[str]]:
    """For each second, the regions that moved most, strongest first. None where untracked."""
    columns = dict(zip(measurement.feature_names, measurement.features.T, strict=True))
    strengths = np.column_stack(
        [
            np.max([columns[name] / size for name, size in features.items()], axis=0)
            for features in TYPICAL.values()
        ]
    )
    regions = list(TYPICAL)
    return [
        [regions[n] for n in np.argsort(-second) if second[n] > SHARE_OF_STRONGEST * second.max()]
        for second in strengths
    ]
