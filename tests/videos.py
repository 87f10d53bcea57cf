"""Small videos for tests."""

from fractions import Fraction

import av
import numpy as np

from pipeline.media.video import Video

FPS = 25
SOUND_HZ = 48_000


def write(path, pictures, codec="libx264", *, start_s=0, beep_s=None, sound="aac", **settings):
    """Pictures at 25 fps from `start_s` on, with sound from zero that beeps once, if asked for."""
    pictures = list(pictures)
    with av.open(path, "w", container_options=settings.get("container", {})) as output:
        output.metadata.update(settings.get("metadata", {}))
        options = {"preset": "ultrafast", "bf": "2", "crf": "18"} if codec == "libx264" else {}
        stream = output.add_stream(codec, FPS, options, bit_rate=0 if options else 2_000_000)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt = settings.get("pix_fmt", "yuv420p")
        if "tag" in settings:
            stream.set_display_rotation(*settings["tag"])
        if beep_s is not None:
            audio = output.add_stream(sound, SOUND_HZ, layout="mono", bit_rate=64_000)
            time_s = np.arange(round((start_s + len(pictures) / FPS) * SOUND_HZ)) / SOUND_HZ
            wave = 0.5 * np.sin(2000 * np.pi * time_s) * (time_s >= start_s + beep_s)
            frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
            frame.rate, frame.pts, frame.time_base = SOUND_HZ, 0, Fraction(1, SOUND_HZ)
            output.mux([*audio.encode(frame), *audio.encode(None)])
        for number, picture in enumerate(pictures, start=round(start_s * FPS)):
            if picture is not None:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
                frame.pts, frame.time_base = number, Fraction(1, FPS)
                output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def counting(seconds):
    """Pictures whose brightness is 40 times the second, over some texture."""
    texture = np.random.default_rng(0).integers(0, 9, (seconds * FPS, 48, 64, 1))
    return [np.uint8(grain + 40 * (n // FPS)).repeat(3, axis=2) for n, grain in enumerate(texture)]


def read(path):
    """The times of a video's frames, and the frames as a player shows them, made small."""
    times_s, pictures = [], []
    with Video(path) as video:
        for frame in video.frames():
            times_s.append(frame.time_s)
            scale_x, scale_y = np.divide(frame.size, 32)
            to_picture = np.array([[scale_x, 0, scale_x / 2], [0, scale_y, scale_y / 2], [0, 0, 1]])
            pictures.append(frame.crop(to_picture, (32, 32)))
    return video, np.array(times_s), np.array(pictures, float)


def beep_s(path):
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            if len(loud := np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.1)):
                return frame.time + loud[0] / frame.rate
    return None
