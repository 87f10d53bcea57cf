"""What every current browser plays."""

from dataclasses import dataclass
from pathlib import Path

# From FFmpeg's demuxer and the video codec, to the format of a copy that needs no encoding.
PLAYABLE = {("mov", "h264"): "mp4", ("matroska", "vp8"): "webm", ("matroska", "vp9"): "webm"}
PLAYABLE_SOUND = {"mp4": {"aac"}, "webm": {"opus", "vorbis"}}


@dataclass(frozen=True)
class Playback:
    path: Path
    content_type: str
