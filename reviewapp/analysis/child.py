"""The process that decodes, so that a file which crashes or hangs a decoder harms no worker.

For each JSON request that it reads, it writes JSON lines: any number of `progress`, and at last an
`answer` or an `error`. It needs no database, and stays for the next job with its models loaded.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from queue import SimpleQueue
from threading import Thread
from typing import Any

from models.files import ModelFile
from pipeline.errors import InputError, naming_a_full_disk
from pipeline.types import Progress
from reviewapp.analysis.digests import sha256_of
from reviewapp.assessments.base import Assessment
from reviewapp.logs import keep_private
from reviewapp.training.lessons import training, trial

REPORT_EVERY_S = 0.25


def analysis(
    assessment: Assessment, source: str, folder: Path, progress: Progress, model: str
) -> Any:
    """Measure a recording, and answer with the fields of its stored prediction."""
    path = folder / "measurement.zip"
    assessment.measure(Path(source), path, progress)
    file = ModelFile.at(assessment.kind, Path(model))
    return {
        "path": str(path),
        "pipeline_version": assessment.pipeline_version,
        "prediction": prediction_fields(assessment, path, file),
    }


def prediction_fields(
    assessment: Assessment, measurement: Path, model: ModelFile
) -> dict[str, Any]:
    result = assessment.predict(measurement, model)
    prediction = result.prediction
    return {
        "model_version": model.version,
        "model_sha256": model.sha256,
        "label": prediction.label if prediction else "",
        "confidence": prediction.confidence if prediction else None,
        "probabilities": prediction.probabilities if prediction else {},
        "duration_s": result.duration_s,
        "quality": [asdict(finding) for finding in result.quality],
        "evidence": result.evidence,
        "explanation": result.explanation,
    }


def correction(
    assessment: Assessment, source: str, folder: Path, progress: Progress, earlier: str, asked: Any
) -> Any:
    path = folder / "measurement.zip"
    assessment.measure_again(Path(source), Path(earlier), asked, path, progress)
    return {"path": str(path)}


def rescoring(
    assessment: Assessment, source: str, folder: Path, progress: Progress, paths: dict[str, str]
) -> Any:
    """Apply the model in `source` to each stored measurement that can be read."""
    model, fields = ModelFile.at(assessment.kind, Path(source)), {}
    for done, (key, path) in enumerate(paths.items(), start=1):
        with suppress(InputError):
            fields[key] = prediction_fields(assessment, Path(path), model)
        progress(done / len(paths))
    return fields


def playback(assessment: Assessment, source: str, folder: Path, progress: Progress) -> Any:
    copy = assessment.write_playback(Path(source), folder, progress)
    return copy and {"path": str(copy.path), "content_type": copy.content_type}


def demo(assessment: Assessment, source: str, folder: Path, progress: Progress) -> Any:
    (recording,) = (each for each in assessment.demo_recordings() if each.file_name == source)
    recording.render(folder / source)
    return {"path": str(folder / source), "reference": recording.reference}


def comparison(assessment: Assessment, source: str, folder: Path, progress: Progress) -> Any:
    from models.evaluation.comparison.dataset import Dataset
    from models.evaluation.comparison.experiment import compare

    data = Dataset.of_records(json.loads((folder / source).read_text()))
    path = folder / "figures.json"
    path.write_text(json.dumps(compare(data, progress=progress), allow_nan=False))
    return {"path": str(path)}


TASKS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        analysis,
        correction,
        playback,
        demo,
        comparison,
        training,
        trial,
        rescoring,
    )
}


def answer(request: dict[str, Any], progress: Progress) -> Any:
    """A task's answer. One that names a file gains that file's hash."""
    task, assessment = TASKS[request["task"]], _assessment(request["assessment"])
    source, folder = request["source"], Path(request["folder"])
    answered = task(assessment, source, folder, progress, **request["arguments"])
    if answered and "path" in answered:
        answered["sha256"] = sha256_of(Path(answered["path"]))
    return answered


def main() -> None:
    keep_private()
    requests: SimpleQueue[str] = SimpleQueue()
    Thread(target=_listen, args=(requests,), daemon=True).start()
    # Keep the pipe for ourselves: whatever a library prints goes to standard error.
    pipe = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    reported_at = 0.0

    def send(**message: object) -> None:
        pipe.write(json.dumps(message, allow_nan=False) + "\n")

    def progress(share: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > REPORT_EVERY_S:
            reported_at = time.monotonic()
            send(progress=float(share))

    while True:
        try:
            with naming_a_full_disk():
                send(answer=answer(json.loads(requests.get()), progress))
        except InputError as error:
            send(error=[error.code, error.message])


@cache
def _assessment(name: str) -> Assessment:
    assessment: Assessment = resolve_name(name)()
    return assessment


def _listen(requests: SimpleQueue[str]) -> None:
    for line in sys.stdin:  # Ends when the worker's end of the pipe closes, however it died.
        requests.put(line)
    os._exit(1)


if __name__ == "__main__":
    main()
