"""Whether a file ends before its own structure says that it should.

FFmpeg reads what is there and says nothing, and declared durations are too often wrong to go by.
Most containers, though, are a chain of elements that each state their length.
"""

import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

HEADER_BYTES = 27 + 255  # The longest is an Ogg page's.
MOST_TRIMMED = 0.1
WRITTEN_TO_A_PIPE = 0x7F00_0000  # A writer that cannot go back states a length from here up.
TS_SYNC = b"\x47"
EBML_MAGIC = b"\x1a\x45\xdf\xa3"
ASF_HEADER = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
ASF_DATA = bytes.fromhex("3626b2758e66cf11a6d900aa0062ce6c")
FLV_TAGS = {8, 9, 18}  # Sound, video and metadata.
MXF_KEY = bytes.fromhex("060e2b34")
MPEG_START, MPEG_PACK = b"\0\0\1", 0xBA
DV_START, DV_SEQUENCE_BYTES = b"\x1f\x07\0", 12_000
MP4_BOXES = {b"ftyp", b"moov", b"mdat", b"moof", b"free", b"skip", b"wide", b"sidx", b"uuid"}

ElementLength = Callable[[bytes], int]
"""From an element's header, the bytes to the next one, or 0 where the chain cannot be followed."""


def is_truncated(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(512)
        # Transport streams are whole packets. AVCHD puts a four-byte time stamp before each.
        for packet, offset in ((188, 0), (192, 4)):
            if head[offset::packet][:3] == TS_SYNC * 3:
                return size % packet != 0
        if head.startswith(DV_START):
            return size % DV_SEQUENCE_BYTES != 0
        return _broken_element(file, size) is not None


def trim_broken_end(path: Path) -> None:
    """Drop the part of a frame in which a stream was cut off. A larger loss is left to be seen."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = _broken_element(file, size)
    if start and size - start < MOST_TRIMMED * size:
        os.truncate(path, start)


def _broken_element(file: BinaryIO, size: int) -> int | None:
    """Where the element starts that runs past the end, if one does."""
    file.seek(0)
    length_of, position = _element_length(file.read(HEADER_BYTES)), 0
    while position < size:
        file.seek(position)
        length = length_of(file.read(HEADER_BYTES).ljust(HEADER_BYTES, b"\0"))
        if not length:
            return None
        if position + length > size:
            return position
        position += length
    return None


def _element_length(head: bytes) -> ElementLength:
    by_start: dict[bytes, ElementLength] = {
        b"RIFF": _riff_chunk,
        b"FORM": _aiff_form,
        b"OggS": _ogg_page,
        b"FLV": _flv_tag,
        EBML_MAGIC: _ebml_element,
        ASF_HEADER: _asf_object,
        MXF_KEY: _mxf_packet,
        MPEG_START + bytes([MPEG_PACK]): _mpeg_packet,
    }
    return next((each for start, each in by_start.items() if head.startswith(start)), _mp4_box)


def _mp4_box(header: bytes) -> int:
    length, kind, long_length = struct.unpack_from(">I4sQ", header)
    if kind not in MP4_BOXES:  # Some phones append a trailer that is not a box.
        return 0
    return int(long_length if length == 1 else length)


def _riff_chunk(header: bytes) -> int:
    kind, length = struct.unpack_from("<4sI", header)
    return int(8 + length) if kind == b"RIFF" and length < WRITTEN_TO_A_PIPE else 0


def _aiff_form(header: bytes) -> int:
    length = int.from_bytes(header[4:8])
    return 8 + length if header.startswith(b"FORM") and length < WRITTEN_TO_A_PIPE else 0


def _ogg_page(header: bytes) -> int:
    segments = header[27 : 27 + header[26]]
    return 27 + len(segments) + sum(segments) if header.startswith(b"OggS") else 0


def _flv_tag(header: bytes) -> int:
    """With the four bytes after each that repeat its length."""
    if header.startswith(b"FLV"):
        return int.from_bytes(header[5:9]) + 4
    return 11 + int.from_bytes(header[1:4]) + 4 if header[0] in FLV_TAGS else 0


def _mxf_packet(header: bytes) -> int:
    more = max(header[16] - 0x80, 0)  # From 128 up, the byte counts those that hold the length.
    length = int.from_bytes(header[17 : 17 + more]) if more else header[16]
    return 17 + more + length if header.startswith(MXF_KEY) else 0


def _mpeg_packet(header: bytes) -> int:
    if not header.startswith(MPEG_START) or header[3] < MPEG_PACK:
        return 0
    if header[3] > MPEG_PACK:
        return 6 + int.from_bytes(header[4:6])
    is_mpeg_2 = header[4] >> 6 == 1
    return 14 + (header[13] & 7) if is_mpeg_2 else 12


def _asf_object(header: bytes) -> int:
    kind, length = struct.unpack_from("<16sQ", header)
    return int(length) if kind in (ASF_HEADER, ASF_DATA) else 0


def _ebml_element(header: bytes) -> int:
    # The leading zeros of an identifier or a length count the bytes that follow its first.
    id_bytes = 9 - header[0].bit_length()
    length_bytes = 9 - header[id_bytes].bit_length()
    if id_bytes > 4 or length_bytes > 8:
        return 0
    start = id_bytes + length_bytes
    unknown = (1 << 7 * length_bytes) - 1
    length = int.from_bytes(header[id_bytes:start]) & unknown
    return start if length == unknown else start + length  # Browsers leave lengths open: step in.
