"""When a playback copy's frames are shown, read from its packets without decoding them."""

from typing import IO

import av

from pipeline.media.container import read_packets

REORDERING_FRAMES = 16  # H.264's limit on how far a packet can come before its turn.


def frame_times(playback: IO[bytes], start_s: float, end_s: float) -> list[float]:
    """Every frame from the last key frame before `start_s` to the first frame after `end_s`."""
    with av.open(
        playback, "r", container_options={"format_whitelist": "mov,matroska"}
    ) as container:
        stream = container.streams.video[0]
        assert stream.time_base
        container.seek(int(max(start_s, 0) / stream.time_base), stream=stream)
        times_s, beyond = [], 0
        for packet in read_packets(container, stream):
            if packet.pts is not None and packet.pts >= 0:
                times_s.append(float(packet.pts * stream.time_base))
                beyond += times_s[-1] > end_s
            if beyond > REORDERING_FRAMES:
                break
    return sorted(times_s)[: len(times_s) - max(beyond - 1, 0)]
