"""The recordings that MotorLens takes."""

from pipeline.errors import InputError

# Only for picking files out of a folder. What a file is, its content decides.
VIDEO_SUFFIXES = frozenset(
    f".{name}"
    for names in (
        "mp4 m4v mov 3gp mkv webm ogv",
        "avi wmv asf flv",
        "mts m2ts ts mpg mpeg mod dv mxf",
    )
    for name in names.split()
)
SOUND_SUFFIXES = frozenset(
    f".{name}"
    for names in ("wav w64 flac aif aiff caf", "mp3 m4a aac ogg oga opus weba wma amr")
    for name in names.split()
)
MAX_BYTES = 20 * 10**9
MAX_DURATION_S = 4 * 3600
MAX_SOUND_DURATION_S = 10 * 60
MAX_SIDE_PX = 8192
MAX_PIXELS = 8192 * 4320


def check_size(size_bytes: int) -> None:
    if size_bytes == 0:
        raise InputError("empty", "The file is empty.")
    if size_bytes > MAX_BYTES:
        raise InputError("too_large", f"The file is over the limit of {MAX_BYTES // 10**9} GB.")


def check_duration(duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        hours = MAX_DURATION_S // 3600
        raise InputError("too_long", f"The recording is over the limit of {hours} hours.")


def check_sound_duration(duration_s: float) -> None:
    if duration_s > MAX_SOUND_DURATION_S:
        minutes = MAX_SOUND_DURATION_S // 60
        raise InputError("too_long", f"The sound is over the limit of {minutes} minutes.")


def check_picture(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        message = f"The picture is {width} by {height} pixels, which is over the limit of 8K."
        raise InputError("too_many_pixels", message)
