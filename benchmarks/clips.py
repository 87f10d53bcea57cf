"""Long synthetic clips that cost as much to decode as a camera's."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from pipeline.synthetic.writer import write_video
from pipeline.types import Pixels

FOLDER = Path(__file__).with_name("clips")
FPS = 30
GRAIN = 4


def clip(
    name: str, pictures: Callable[[], Iterable[Pixels]], mbit_s: float, duration_s: int
) -> Path:
    """Encode the pictures once, with a sensor's grain, and repeat them. Kept for the next run."""
    path = FOLDER / f"{name}-{duration_s}s.mp4"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=FOLDER) as scratch:
            once, repeated = Path(scratch, "once.mp4"), Path(scratch, "repeated.mp4")
            encoding = {"preset": "faster", "b": f"{mbit_s}M"}
            write_video(once, _grainy(pictures()), FPS, encoding)
            repeat(once, repeated, duration_s)
            repeated.replace(path)
    return path


def _grainy(pictures: Iterable[Pixels]) -> Iterable[Pixels]:
    rng = np.random.default_rng(0)
    for picture in pictures:
        height, width = picture.shape[:2]
        grain = GRAIN * rng.standard_normal((height // 2, width // 2), np.float32)
        yield np.clip(picture + cv2.resize(grain, (width, height))[..., None], 0, 255).astype(
            np.uint8
        )


def repeat(source: Path, target: Path, duration_s: int) -> None:
    with av.open(target, "w") as output:
        stream, start = None, 0
        while True:
            with av.open(source) as once:
                video = once.streams.video[0]
                assert video.duration
                assert video.time_base
                if start * video.time_base >= duration_s:
                    return
                stream = stream or output.add_stream_from_template(video)
                for packet in once.demux(video):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts = packet.pts + start, packet.dts + start
                        packet.stream = stream
                        output.mux(packet)
                start += video.duration
