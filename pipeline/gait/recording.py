"""A gait recording is a video or a stride table. Both may be named `.ts`, so content decides."""

from pathlib import Path

from pipeline.errors import InputError
from pipeline.gait.table import read_rows
from pipeline.media.video import check_video


def is_table(recording: Path) -> bool:
    """Raises `InputError` if it is neither."""
    try:
        check_video(recording)
    except InputError as error:
        if error.code != "not_media":
            raise
    else:
        return False
    try:
        read_rows(recording)
    except InputError as error:
        raise InputError(error.code, f"Neither a video nor a stride table. {error}") from error
    return True
