"""The least that any tracker could cost: decoding every frame, and one network call for each."""

import time
from pathlib import Path

import av
import numpy as np

from pipeline.tracking.network import Network

CALLS = 500


def limit_cpu_s(recording: Path, network: Network) -> float:
    """Both on one thread, where neither pays for coordination. No start-up is counted."""
    with av.open(recording) as container:
        container.streams.video[0].cctx.thread_count = 1
        start = time.process_time()
        frames = sum(1 for _ in container.decode(video=0))
        decode_s = time.process_time() - start

    crop = np.random.default_rng(0).integers(0, 256, (network.side, network.side, 3), np.uint8)
    network(crop)
    start = time.process_time()
    for _ in range(CALLS):
        network(crop)
    return decode_s + frames * (time.process_time() - start) / CALLS
