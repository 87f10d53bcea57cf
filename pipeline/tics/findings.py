"""What keeps a face recording from being scored as the sit-still protocol intends."""

from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.quality import Finding
from pipeline.tics.features import FEATURES
from pipeline.tics.markers import frontalise, indices
from pipeline.tics.signals import GRID_HZ, Signals, pulses
from pipeline.tracking.rate import picture_rate
from pipeline.tracking.track import Track
from pipeline.types import Bools, Floats

MIN_TRACKED_S = 30
MAX_LOST_SHARE = 0.2
MIN_EYE_DISTANCE_PX = 35
MIN_FRAME_RATE = 12
MIN_SIGHTINGS_OF_OTHERS = 2
MAX_TURN_DEGREES = 45
# In eye distances within a second. Someone who sits very still moves by several times this.
LIFELESS = {"lids": 0.008, "face": 0.002, "shift": 0.0015}
FROZEN_S = 10
# Speech opens and closes the lips two to six times a second, for seconds on end.
SYLLABLE_LIP_OPENING, SYLLABLE_JAW_DROP = 0.012, 0.006
SPEECH_WINDOW_S, SPEECH_SYLLABLES = 2.4, 4


def findings(
    track: Track, size_px: tuple[int, ...], cuts: Bools, speech_s: Sequence[float], features: Floats
) -> Iterator[Finding]:
    """`cuts` has a value for each frame, and `features` a row for each whole second."""
    if not track.tracked.any():
        yield Finding("no_face", "No face was found. Film the face from the front, in good light.")
        return
    yield from _coverage(np.isfinite(features[:, 0]))
    yield from _frozen(features)
    yield from _framing(track.points[track.tracked][::GRID_HZ], size_px)
    yield from _filming(track, cuts)
    if speech_s:
        yield Finding(
            "talking",
            f"The lips move as in speech, first at {speech_s[0]:.0f} s, which cannot be told from "
            "tics. Ask the participant to sit still and not to talk.",
        )


def _coverage(tracked: Bools) -> Iterator[Finding]:
    if tracked.sum() < MIN_TRACKED_S:
        message = f"The face was tracked for {tracked.sum()} s, and {MIN_TRACKED_S} s are needed."
        yield Finding("too_short", f"{message} Record for 150 s.")
    if lost_s := np.sum(~tracked):
        yield Finding(
            "tracking_lost",
            f"The face could not be tracked for {lost_s} of {len(tracked)} s, first at "
            f"{np.argmin(tracked)} s. Those seconds are left out.",
            undermines=bool(lost_s > MAX_LOST_SHARE * len(tracked)),
        )


def _frozen(features: Floats) -> Iterator[Finding]:
    ranges = features[:, [FEATURES.index(f"{region}_range") for region in LIFELESS]]
    lifeless = np.all(ranges < list(LIFELESS.values()), axis=1)
    starts = np.flatnonzero(np.convolve([0, *lifeless], np.ones(FROZEN_S)) == FROZEN_S) - FROZEN_S
    if len(starts):
        yield Finding(
            "frozen_picture",
            f"Nothing at all moves for {FROZEN_S} s or more, first at {starts[0]} s, as in a "
            "photograph or a camera that has hung. Record it again.",
        )


def _framing(markers: Floats, size_px: tuple[int, ...]) -> Iterator[Finding]:
    face = frontalise(markers)
    if (eyes_px := np.median(face.eye_distance_px)) < MIN_EYE_DISTANCE_PX:
        yield Finding(
            "small_face",
            f"The face is small: {eyes_px:.0f} pixels across the eyes, where "
            f"{MIN_EYE_DISTANCE_PX} are needed. Move the camera closer.",
        )
    if np.median(face.rotation[:, 2, 2]) < np.cos(np.radians(MAX_TURN_DEGREES)):
        yield Finding("turned_away", "The face is mostly turned away. Film it from the front.")
    features = markers[:, indices("brow", "mouth_corner", "lower_lip"), :2]
    if np.any((features < 0) | (features > size_px), axis=(1, 2)).mean() > MAX_LOST_SHARE:
        yield Finding("face_cut_off", "The brows or the mouth are out of the picture. Move back.")


def _filming(track: Track, cuts: Bools) -> Iterator[Finding]:
    if len(seen_s := track.time_s[track.others > 0]) >= MIN_SIGHTINGS_OF_OTHERS:
        yield Finding(
            "second_face",
            f"Another face is in view, first at {seen_s[0]:.0f} s. Unless an expert picks another, "
            "the face that was largest at first is followed. Film the participant alone.",
        )
    if len(cut_s := track.time_s[cuts]):
        count = "a cut" if len(cut_s) == 1 else f"{len(cut_s)} cuts, the first"
        yield Finding("cuts", f"The video has {count} at {cut_s[0]:.0f} s. Use one unedited take.")
    if (rate := picture_rate(track.time_s, track.change)) < MIN_FRAME_RATE:
        message = f"At {rate:.0f} frames a second, brief tics are missed. Record at 25 or more."
        yield Finding("low_frame_rate", message)


def speech(runs: Sequence[Signals]) -> list[float]:
    """The moments at which the lips or the jaw move as in speech."""
    moments_s = []
    for run in runs:
        lips = pulses(run.regions["lips"][:, 0], SYLLABLE_LIP_OPENING)
        for syllables in (lips, pulses(run.jaw_drop, SYLLABLE_JAW_DROP)):
            times_s = run.first_second + syllables / GRID_HZ
            starts_s, ends_s = times_s[:-SPEECH_SYLLABLES], times_s[SPEECH_SYLLABLES:]
            moments_s += starts_s[ends_s - starts_s < SPEECH_WINDOW_S].tolist()
    return sorted(moments_s)
