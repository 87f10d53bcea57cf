"""The streams of a playback copy. Each turns the recording's packets into its own."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, Protocol

import av
from av import AudioFrame, AudioStream, VideoFrame
from av.container import OutputContainer
from av.filter import Graph
from av.packet import Packet
from av.stream import Stream
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from pipeline.media.clock import Clock
from pipeline.media.frames import Frame
from pipeline.media.orientation import Orientation
from pipeline.media.video import Video

MAX_SIDE_PX = 1920
CLOCK = Fraction(1, 90_000)
SOUND_RATE_HZ = 48_000
# No B-frames and a key frame a second keep seeking and frame stepping quick.
H264_OPTIONS = {"preset": "veryfast", "crf": "21", "g": "30", "bf": "0"}
HDR_TRANSFERS = {ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67}
TURN_FILTERS = [[], ["transpose=cclock"], ["hflip", "vflip"], ["transpose=clock"]]
AUDIO_PRIMING_S = 0.1
H264_SEI, SEI_RECOVERY_POINT = 6, 6


class Track(Protocol):
    def convert(self, packet: Packet[Any] | None) -> Iterator[Packet[Any]]:
        """The output for one input packet. None stands for the end of the stream."""


class Copied:
    """A stream that browsers play as it is, moved onto the analysis's clock."""

    def __init__(self, output: OutputContainer, source: Stream, origin_s: float) -> None:
        self.stream = output.add_stream_from_template(source, opaque=True)
        tick_s = float(source.time_base or 1)
        self._origin = round(origin_s / tick_s)
        # MP4 hides whatever comes before zero. WebM would shift the whole clock instead.
        lead_in_s = AUDIO_PRIMING_S if output.format.name == "mp4" else 0
        self._earliest = -lead_in_s / tick_s if source.type == "audio" else -float("inf")
        codec = source.cctx
        header = codec.extradata if codec and codec.name == "h264" else None
        self._nal_length_bytes = (header[4] & 3) + 1 if header else 0

    def convert(self, packet: Packet[Any] | None) -> Iterator[Packet[Any]]:
        if packet is None or packet.pts is None or packet.is_corrupt:
            return
        copy = self._without_camera_data(packet) if self._nal_length_bytes else packet
        pts, dts = packet.pts, packet.pts if packet.dts is None else packet.dts
        copy.pts, copy.dts, copy.stream = pts - self._origin, dts - self._origin, self.stream
        if copy.pts >= self._earliest:
            yield copy

    def _without_camera_data(self, packet: Packet[Any]) -> Packet[Any]:
        """Drop H.264's side messages, where camcorders write the date and the GPS position."""
        data, kept, start = memoryview(packet), [], 0
        while (body := start + self._nal_length_bytes) + 1 < len(data):
            end = body + int.from_bytes(data[start:body])
            if data[body] & 0x1F != H264_SEI or data[body + 1] == SEI_RECOVERY_POINT:
                kept.append(data[start:end])
            start = end
        copy: Packet[Any] = Packet(b"".join(kept))
        copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
        copy.duration = packet.duration or 0
        return copy


class EncodedPicture:
    """Upright, progressive, 8-bit SDR H.264 with square pixels."""

    def __init__(self, output: OutputContainer, video: Video, first: Frame, turns: int) -> None:
        self._video = video
        self._orientation = first.orientation.turned(turns)
        shown = Orientation(turns % 4).shown_size(*first.size)
        scale = min(1, MAX_SIDE_PX / max(shown))
        width, height = (2 * max(1, round(side * scale / 2)) for side in shown)
        self._unturned_size = self._orientation.shown_size(width, height)

        self.stream = output.add_stream("libx264", options=H264_OPTIONS, width=width, height=height)
        encoder = self.stream.cctx
        encoder.time_base, encoder.pix_fmt, encoder.thread_type = CLOCK, "yuv420p", "FRAME"
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        encoder.color_trc, encoder.color_primaries = ColorTrc.BT709, ColorPrimaries.BT709
        self._filters = _Filters(self._chain)

    def convert(self, packet: Packet[Any] | None) -> Iterator[Packet[Any]]:
        for frame in self._video.decode(packet):
            stored = frame.stored
            stored.pts, stored.time_base = round(frame.time_s / CLOCK), CLOCK
            stored.pict_type = PictureType.NONE
            for shown in self._filters.apply(
                stored, (stored.width, stored.height, stored.format.name)
            ):
                yield from self.stream.encode(shown)
        if packet is None:
            for shown in (*self._filters.flush(), None):
                yield from self.stream.encode(shown)

    def _chain(self, stored: VideoFrame) -> list[str]:
        width, height = self._unturned_size
        to_sdr = "scale=out_color_matrix=bt709:out_range=tv"
        if stored.color_trc in HDR_TRANSFERS:
            to_sdr += ":out_transfer=bt709:out_primaries=bt709:intent=perceptual"
        return [
            f"buffer=video_size={stored.width}x{stored.height}:pix_fmt={stored.format.name}"
            f":time_base={CLOCK}:colorspace={stored.colorspace}:range={stored.color_range}",
            "sidedata=mode=delete",  # Some phones' HDR notes are wrong, and turn the sky pink.
            *(["bwdif=mode=send_frame"] if stored.interlaced_frame else []),
            f"scale={width}:{height}",
            to_sdr,
            "format=yuv420p",
            *TURN_FILTERS[self._orientation.turns],
            *(["hflip"] if self._orientation.mirrored else []),
            "setsar=1",
            "buffersink",
        ]


class EncodedSound:
    """Stereo sound with its gaps filled by silence, so that it stays in step with the picture."""

    def __init__(self, output: OutputContainer, source: AudioStream, origin_s: float) -> None:
        codec: Any = "libopus" if output.format.name == "webm" else "aac"
        self.stream = output.add_stream(codec, rate=SOUND_RATE_HZ, layout="stereo")
        self._source = source
        self._clock = Clock(float(source.time_base or 0), origin_s)
        self._filters = _Filters(self._chain)
        self._end_s = 0.0

    def convert(self, packet: Packet[Any] | None) -> Iterator[Packet[Any]]:
        try:
            frames = self._source.decode(packet)
        except av.FFmpegError:
            frames = []  # A damaged packet leaves a gap.
        for frame in frames:
            time_s = self._clock.place(frame.pts, self._end_s)
            frame.pts, frame.time_base = round(time_s / CLOCK), CLOCK
            for even in self._filters.apply(
                frame, (frame.rate, frame.format.name, frame.layout.name)
            ):
                yield from self.stream.encode(even)
            self._end_s = time_s + frame.samples / frame.rate
        if packet is None:
            for even in (*self._filters.flush(), None):
                yield from self.stream.encode(even)

    def _chain(self, frame: AudioFrame) -> list[str]:
        return [
            f"abuffer=sample_rate={frame.rate}:sample_fmt={frame.format.name}"
            f":channel_layout={frame.layout.name}:time_base={CLOCK}",
            f"aresample={SOUND_RATE_HZ}:async=1:first_pts={round(self._end_s * frame.rate)}",
            "aformat=sample_fmts=fltp:channel_layouts=stereo",
            "abuffersink",
        ]


class _Filters:
    """A chain of FFmpeg filters, built anew whenever the frames change shape, as browsers' do."""

    def __init__(self, chain_for: Callable[[Any], list[str]]) -> None:
        self._chain_for = chain_for
        self._graph: Graph | None = None
        self._shape: object = None

    def apply(self, frame: AudioFrame | VideoFrame, shape: object) -> Iterator[Any]:
        if self._graph is None or shape != self._shape:
            yield from self.flush()
            self._graph, self._shape = Graph(), shape
            nodes = [self._graph.add(*step.split("=", 1)) for step in self._chain_for(frame)]
            self._graph.link_nodes(*nodes).configure()
        yield from self._push(frame)

    def flush(self) -> Iterator[Any]:
        return self._push(None)

    def _push(self, frame: AudioFrame | VideoFrame | None) -> Iterator[Any]:
        if self._graph:
            self._graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield self._graph.pull()
