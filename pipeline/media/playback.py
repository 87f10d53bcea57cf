"""The copy that experts watch: upright, with sound, without metadata, on the analysis's clock."""

from contextlib import suppress
from pathlib import Path

import av
from av import AudioStream
from av.container import OutputContainer

from pipeline.media.encoding import HDR_TRANSFERS, Copied, EncodedPicture, EncodedSound, Track
from pipeline.media.frames import Frame
from pipeline.media.playable import PLAYABLE, PLAYABLE_SOUND, Playback
from pipeline.media.video import Video
from pipeline.types import Progress, ignore_progress

MUXER_OPTIONS = {"mp4": {"movflags": "+faststart"}, "webm": {"cues_to_front": "1"}}


def write_playback(
    recording: Path, folder: Path, progress: Progress = ignore_progress, *, turns: int = 0
) -> Playback:
    """Write the copy into `folder`, turned anticlockwise by `turns` more than its tag says."""
    with Video(recording) as video:
        first = next(video.frames())
        origin_s = video.clock.origin_s or 0.0
        copyable = _copyable_as(video, first, turns)

    def write(extension: str, *, copy: bool) -> Playback:
        path = folder / f"playback.{extension}"
        options = {"fflags": "+bitexact", **MUXER_OPTIONS[extension]}
        with Video(recording) as video, av.open(path, "w", container_options=options) as output:
            picture: Track
            if copy:
                picture = _copied_picture(output, video, first, origin_s, turns)
            else:
                picture = EncodedPicture(output, video, first, turns)
            _mux(output, video, picture, origin_s, progress)
        return Playback(path, f"video/{extension}")

    if copyable:
        with suppress(av.ArgumentError):  # The muxer refuses timestamps that are out of order.
            return write(copyable, copy=True)
        (folder / f"playback.{copyable}").unlink(missing_ok=True)
    return write("mp4", copy=False)


def _copyable_as(video: Video, first: Frame, turns: int) -> str | None:
    demuxer = video.container.format.name.split(",")[0]
    extension = PLAYABLE.get((demuxer, video.stream.cctx.name))
    orientation = first.orientation.turned(turns)
    plain = (
        first.stored.format.name in ("yuv420p", "yuvj420p")
        and first.stored.color_trc not in HDR_TRANSFERS
        and not first.stored.interlaced_frame
        and (video.stream.sample_aspect_ratio or 1) == 1
        and not orientation.mirrored
        and (extension == "mp4" or not (orientation.turns or turns))
    )
    return extension if plain else None


def _copied_picture(
    output: OutputContainer, video: Video, first: Frame, origin_s: float, turns: int
) -> Track:
    picture = Copied(output, video.stream, origin_s)
    if turns and isinstance(picture.stream, av.VideoStream):
        picture.stream.set_display_rotation(90 * first.orientation.turned(turns).turns)
    return picture


def _sound(output: OutputContainer, source: AudioStream, origin_s: float, *, copy: bool) -> Track:
    playable = source.cctx.name in PLAYABLE_SOUND[output.format.name]
    if copy and playable and source.cctx.layout.nb_channels <= 2:
        return Copied(output, source, origin_s)
    return EncodedSound(output, source, origin_s)


def _mux(
    output: OutputContainer, video: Video, picture: Track, origin_s: float, progress: Progress
) -> None:
    tracks = {video.stream.index: picture}
    decodable = [stream for stream in video.container.streams.audio if stream.cctx]
    for source in decodable[:1]:
        tracks[source.index] = _sound(output, source, origin_s, copy=isinstance(picture, Copied))

    for packet in video.packets(progress, video.stream, *decodable[:1]):
        output.mux(list(tracks[packet.stream_index].convert(packet)))
    for track in tracks.values():
        output.mux(list(track.convert(None)))
