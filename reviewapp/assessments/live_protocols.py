"""What the recording page says and draws for each assessment."""

from typing import Any

from models.tics.scores import TIC_THRESHOLD
from reviewapp.assessments.glances import Bar, LiveProtocol, Strip


def _seconds(evidence: dict[str, Any]) -> list[Bar]:
    return [
        Bar(second, second + 1, p, "lost" if p is None else "tic" if p >= TIC_THRESHOLD else "calm")
        for second, p in enumerate(evidence["tic_probability"])
    ]


def _strides(evidence: dict[str, Any]) -> list[Bar]:
    """Each is drawn over its first half, since the other foot's stride starts there."""
    return [
        Bar(each["start_s"], each["start_s"] + each["stride_s"] / 2, each["stride_s"], each["side"])
        for each in evidence["strides"]
    ]


TICS = LiveProtocol(
    picture=True,
    steps=(
        "Seat the participant alone, facing the camera, with the light on their face.",
        "Ask them to sit still for 150 s, without talking and without holding tics back.",
        "Turn this screen away from them.",
    ),
    enough=150,
    unit="tracked seconds",
    longest_s=30 * 60,
    strip=Strip(
        "Tic probability, second by second",
        top=1,
        legend={"tic": "Tic second (0.5 or more)", "lost": "Not tracked"},
        bars=_seconds,
    ),
)
GAIT = LiveProtocol(
    picture=True,
    steps=(
        "Stand the camera at hip height, side-on to the walkway, with the whole body in view.",
        "Ask the participant to walk to and fro at their usual pace, turning at each end.",
        "Keep everyone else out of the picture.",
    ),
    enough=20,
    unit="steady strides",
    longest_s=15 * 60,
    strip=Strip(
        "Stride times, from 0 to 2 s",
        top=2,
        legend={"left": "Left", "right": "Right"},
        bars=_strides,
    ),
)
VOICE = LiveProtocol(
    picture=False,
    steps=(
        "In a quiet room, put the microphone a hand's width from the mouth, a little to one side.",
        "Ask for a deep breath, and then “ah”, held for 5 s at a comfortable pitch and loudness.",
        "If it breaks off, ask again. The longest vowel is the one that is measured.",
    ),
    enough=5,
    unit="seconds of held voice",
    longest_s=3 * 60,
)
