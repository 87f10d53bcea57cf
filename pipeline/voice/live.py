"""The longest vowel so far, measured while the microphone is still open."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np

from pipeline.live import MEASURE_EVERY_S, Glance, Reading
from pipeline.media.live import BLOCK_S, Feed, LiveAudio, following
from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.voice.cepstrum import STEP_S
from pipeline.voice.faults import HEAVY_CLIPPING, clipped_share
from pipeline.voice.measurement import VoiceMeasurement, measure_voice
from pipeline.voice.vowel import MELODY, SHORTEST_S, SILENCE, SPEECH, Frames, find_vowel

WINDOW_S = 10
ADVICE_S = 2
FULL_SCALE, MOST_AT_FULL_SCALE = 0.99, 0.001
QUIETEST_PEAK = 0.02

CLIPPING = Finding(
    "clipping", "The sound is clipping. Move the microphone away, or turn its level down."
)
TOO_QUIET = Finding("too_quiet", "The voice is very quiet. Move the microphone closer.")
# The findings that can be mended on the spot, in words for someone who is in the room.
ADVICE = {
    SILENCE: "Nothing is heard. Check that the right microphone is chosen, and is not muted.",
    SPEECH: "That is speech. Ask for one long “ah”.",
    MELODY: "The pitch wanders. Ask for “ah” on one comfortable note.",
}


def watch(feed: Feed) -> Iterator[Glance[VoiceMeasurement | None]]:
    """The first glance is empty, and says that the libraries are ready."""
    yield Glance()
    blocks: deque[Sound] = deque(maxlen=round(WINDOW_S / BLOCK_S))
    longest, time_s, due_s = _Longest(), 0.0, MEASURE_EVERY_S
    with following(feed, LiveAudio) as audio:
        for block in chain(audio.blocks(), [None]):
            if block:
                blocks.append(block)
                time_s += block.duration_s
            if not blocks or (block and (time_s < due_s or audio.is_behind)):
                continue
            due_s = time_s + MEASURE_EVERY_S - BLOCK_S / 2
            window = Sound(np.concatenate([each.samples for each in blocks]), blocks[0].rate_hz)
            longest.consider(window, is_last=block is None)
            recent = window.between(max(window.duration_s - ADVICE_S, 0), window.duration_s)
            reading = Reading(time_s, longest.measurement, longest.held_s, (*_advice(recent),))
            yield Glance(time_s, reading, reading.advice)


class _Longest:
    """The longest vowel is the one that the stored analysis will measure."""

    def __init__(self) -> None:
        self.measurement: VoiceMeasurement | None = None
        self.held_s = self._measured_s = 0.0

    def consider(self, window: Sound, *, is_last: bool) -> None:
        found = find_vowel(window, Frames.of(window))
        held_s = 0.0 if isinstance(found, Finding) else (found.stop - found.start) * STEP_S
        growing, self.held_s = held_s > self.held_s and not is_last, max(held_s, self.held_s)
        # Measuring is slow, so a vowel that is still held is measured only as it doubles.
        due_s = 2 * self._measured_s if growing else self._measured_s + SHORTEST_S / 10
        if held_s > due_s:
            self.measurement, self._measured_s = measure_voice(window), held_s


def _advice(recent: Sound) -> Iterator[Finding]:
    found, size = find_vowel(recent, Frames.of(recent)), np.abs(recent.samples)
    if np.mean(size > FULL_SCALE) > MOST_AT_FULL_SCALE:
        yield CLIPPING
    elif isinstance(found, Finding):
        if found in ADVICE:
            yield Finding(found.code, ADVICE[found])
    elif clipped_share(recent.between(found.start * STEP_S, found.stop * STEP_S)) > HEAVY_CLIPPING:
        yield CLIPPING
    elif size.max() < QUIETEST_PEAK:
        yield TOO_QUIET
