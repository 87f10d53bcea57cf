"""The one place where a user's file is handed to FFmpeg."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import av
from av.container import InputContainer
from av.packet import Packet
from av.stream import Stream

from pipeline.errors import InputError
from pipeline.media import limits
from pipeline.media.truncation import is_truncated

# Formats that hold their own media. Playlists and image sequences would open other files.
FORMATS = "mov,matroska,avi,asf,mpegts,mpeg,flv,ogg,dv,mxf,wav,w64,flac,mp3,aac,aiff,caf,amr"
WHITELISTS = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
SHORT_PROBE = {"analyzeduration": "100000", "fpsprobesize": "0", "max_probe_packets": "4"}
PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"<MPD", b"[playlist]")


class Readable(Protocol):
    def read(self, size: int) -> bytes: ...


def open_media(path: Path) -> InputContainer:
    """Open a recording, or raise `InputError` if it is not one or is past a limit."""
    try:
        if not path.is_file():
            raise InputError("missing", "There is no such file.")
        limits.check_size(path.stat().st_size)
        container = av.open(f"file:{path.absolute()}", "r", container_options=WHITELISTS)
    except PermissionError as error:
        raise InputError("forbidden", "There is no permission to read the file.") from error
    except av.FFmpegError as error:
        raise unreadable(path) from error
    try:
        limits.check_duration((container.duration or 0) / av.time_base)
    except InputError:
        container.close()
        raise
    return container


def open_stream(stream: str | Readable) -> InputContainer:
    """Open what can only be read forwards, as soon as its first moments have arrived."""
    options = WHITELISTS | SHORT_PROBE
    try:
        return av.open(stream, "r", container_options=options)
    except av.FFmpegError as error:
        raise InputError("not_media", "What arrived is not video or sound.") from error


def unreadable(path: Path) -> InputError:
    """Why nothing could be decoded from a file."""
    with path.open("rb") as file:
        head = file.read(512)
    # A camera writes an MP4's index last, so one that ran out of power leaves none.
    if is_truncated(path) or head[4:8] == b"ftyp":
        message = "The file is truncated or damaged, and nothing in it can be read. Copy it again."
        return InputError("truncated", message)
    if any(mark in head for mark in PLAYLIST_MARKS):
        return InputError("playlist", "The file is a playlist, not a recording.")
    return InputError("not_media", "The file is not a video or sound recording that can be read.")


def read_packets(container: InputContainer, *streams: Stream) -> Iterator[Packet[Stream]]:
    """The streams' packets, up to the end of the file or the point where it is broken off."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except av.InvalidDataError, av.EOFError:
        return
