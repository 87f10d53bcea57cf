"""A recording's sound: decoding it, and the copy that experts listen to."""

from collections.abc import Iterator
from io import BytesIO
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any, Self

import av
import numpy as np
from av import AudioFrame, AudioResampler
from av.container import InputContainer
from av.packet import Packet
from av.stream import Stream

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.container import open_media, read_packets, unreadable
from pipeline.media.playable import Playback
from pipeline.media.truncation import is_truncated
from pipeline.quality import Finding
from pipeline.sound import Sound
from pipeline.types import Floats

LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 8000, 48_000
PLAYBACK_PEAK, PLAYBACK_MAX_GAIN = 0.7, 30


class Audio:
    """An open recording's first sound track, to be read once."""

    def __init__(self, path: Path, container: InputContainer | None = None) -> None:
        self.path = path
        self.container = container or open_media(path)
        self._damaged = False
        self._rate_hz = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.container.close()

    def read(self) -> Sound:
        """The loudest channel. A mix would cancel microphones that are wired in opposite phase."""
        blocks, duration_s, rate_hz = [], 0.0, 0
        for _, frames in groupby(self.frames(), lambda f: (f.rate, f.format.name, f.layout.name)):
            rate_hz = rate_hz or min(max(self._rate_hz, LOWEST_RATE_HZ), HIGHEST_RATE_HZ)
            run = []
            for block in as_floats(frames, rate_hz):
                run.append(block)
                duration_s += block.shape[1] / rate_hz
                limits.check_sound_duration(duration_s)
            if run:
                loudest = np.sum([block.var(axis=1) for block in run], axis=0).argmax()
                blocks += [block[loudest] for block in run]
        if not blocks:
            raise unreadable(self.path)
        return Sound(np.concatenate(blocks), rate_hz)

    def frames(self) -> Iterator[AudioFrame]:
        streams = self.container.streams
        if not streams.audio and streams.video:
            raise InputError("no_sound", "The file has no sound.")
        if not streams.audio:
            raise unreadable(self.path)
        if streams.audio[0].cctx is None:
            raise InputError("unknown_codec", "The sound is in a format that cannot be decoded.")
        limits.check_sound_duration((self.container.duration or 0) / av.time_base)
        for packet in self.packets(streams.audio[0]):
            try:
                frames = streams.audio[0].decode(packet)
            except av.FFmpegError:
                self._damaged |= self._rate_hz > 0
                continue
            for frame in frames:
                self._rate_hz, frame.pts = frame.rate, None
                yield frame

    def packets(self, stream: Stream) -> Iterator[Packet[Stream]]:
        return read_packets(self.container, stream)

    def findings(self) -> list[Finding]:
        """What is wrong with the file, once it has been read."""
        if is_truncated(self.path):
            return [Finding("truncated", "The file is truncated. Copy it again from the recorder.")]
        if self._damaged:
            return [Finding("damaged", "Some sound is damaged. Copy it again from the recorder.")]
        if self._rate_hz < LOWEST_RATE_HZ:
            message = f"The sound was sampled at {self._rate_hz} Hz, less than a telephone's 8000."
            return [Finding("low_rate", message)]
        return []


def check_audio(path: Path) -> None:
    """Raise `InputError` unless the file has sound within the limits. Decodes one frame."""
    with Audio(path) as audio:
        if next(audio.frames(), None) is None:
            raise unreadable(path)


def read_sound(path: Path) -> Sound:
    with Audio(path) as audio:
        return audio.read()


def write_sound_playback(sound: Sound, folder: Path) -> Playback:
    """What was analysed, at an even volume. It is lossless, since codecs make a voice rougher."""
    gain = PLAYBACK_PEAK / max(np.abs(sound.samples).max(), PLAYBACK_PEAK / PLAYBACK_MAX_GAIN)
    path = folder / "playback.flac"
    write_sound(Sound(sound.samples * gain, sound.rate_hz), path, "flac")
    return Playback(path, "audio/flac")


def write_sound(sound: Sound, target: Path | IO[bytes], codec: Any, **settings: Any) -> None:
    """Write the format that the name's suffix stands for. The settings are the stream's."""
    with av.open(target, "w", container_options={"fflags": "+bitexact"}) as output:
        settings.setdefault("layout", "mono")
        stream = output.add_stream(codec, rate=sound.rate_hz, **settings)
        frame = AudioFrame.from_ndarray(sound.samples[None].astype(np.float32), "flt", "mono")
        frame.rate, frame.pts = sound.rate_hz, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])


def through_aac(sound: Sound, bit_rate: int) -> Sound:
    """The sound as it comes back from an M4A file."""
    file = BytesIO()
    file.name = "sound.m4a"
    write_sound(sound.resampled(44_100), file, "aac", bit_rate=bit_rate)
    file.seek(0)
    with av.open(file, "r") as container:
        return Sound(np.hstack(list(as_floats(container.decode(audio=0), 44_100)))[0], 44_100)


def as_floats(frames: Iterator[AudioFrame], rate_hz: int, block_s: float = 1) -> Iterator[Floats]:
    """Blocks with a row for each channel."""
    # Interleaved, because PyAV cannot list the planes of eight channels or more.
    resampler = AudioResampler("flt", rate=rate_hz, frame_size=round(block_s * rate_hz))
    for frame in chain(frames, [None]):
        for block in resampler.resample(frame):
            samples = block.to_ndarray().reshape(block.samples, -1).T.astype(np.float32)
            if not (np.abs(samples) < 2**32).all():
                raise InputError("damaged", "The sound is damaged: some samples are not numbers.")
            yield samples
