"""A TensorFlow Lite network, run by OpenVINO on a square RGB crop."""

import sys
from functools import cache
from typing import Any

from pipeline.tracking.weights import network_path
from pipeline.types import Floats, Pixels

# Importing OpenVINO sends usage data, unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

# One thread gives the same result on any number of cores, and leaves the others to the decoder.
# Some processors would default to less than 32 bits.
CONFIG = {
    "INFERENCE_NUM_THREADS": 1,
    "INFERENCE_PRECISION_HINT": "f32",
    "ENABLE_CPU_PINNING": False,
}


class Network:
    """Not to be shared between threads. Each call overwrites the outputs of the one before."""

    def __init__(
        self, name: str, *, black: float = 0, outputs: tuple[int, ...] = (), lane: int = 0
    ) -> None:
        """The network expects values from `black` to 1.

        Given `outputs`, it computes only those. Copies in different lanes can run at once.
        """
        self._request = _compile(name, black, outputs, lane).create_infer_request()
        self._input = self._request.get_input_tensor().data[0]
        self._outputs = [tensor.data[0] for tensor in self._request.output_tensors]
        self.side: int = len(self._input)

    def __call__(self, crop: Pixels) -> list[Floats]:
        self._input[...] = crop
        self._request.infer(share_outputs=True)
        return self._outputs


@cache
def _compile(name: str, black: float, outputs: tuple[int, ...], lane: int) -> Any:
    core = ov.Core()
    model = core.read_model(network_path(name))
    if outputs:
        model = ov.Model([model.get_results()[index] for index in outputs], model.get_parameters())
    steps = ov.preprocess.PrePostProcessor(model)
    scale = 255 / (1 - black)
    scaling = steps.input().preprocess()
    (scaling.mean(-black * scale) if black else scaling).scale(scale)
    return core.compile_model(steps.build(), "CPU", CONFIG)
