"""A made-up assessment with four labels, whose recordings are JSON that says what to do."""

import json
import os
import time

from models.results import Prediction, Result
from models.starters import ModelFiles
from pipeline.annotations.scheme import Scheme
from pipeline.errors import InputError
from pipeline.media.playable import Playback
from pipeline.quality import Finding
from reviewapp.assessments.base import Assessment, DemoRecording, Figure


class Borrowed(ModelFiles):
    model, card = ModelFiles("tics").model, ModelFiles("tics").card


class Tapping(Assessment):
    kind = "tapping"
    suffixes = frozenset({".json"})
    title = "Tapping"
    labels = {"steady": "Steady", "slow": "Slow", "fading": "Fading", "uneven": "Uneven"}
    protocol = "Tap for ten seconds."
    pipeline_version = "tapping-1"
    evidence_template = "tapping.html"
    scheme = Scheme("tap", {"light": "", "heavy": "hard"}, {"thumb": "", "index": "forefinger"})
    starter = Borrowed("tapping")
    table = plot = train = evaluate = load = learner = None

    def check(self, recording):
        if not recording.read_bytes().startswith(b"{"):
            raise InputError("not_taps", "The file holds no taps.")

    def measure(self, recording, target, progress):
        print("Libraries print things.")
        progress(0.5)
        match json.loads(recording.read_text()).get("trouble"):
            case "truncated":
                raise InputError("truncated", "The file is truncated.")
            case "crash":
                os._exit(139)
            case "hang":
                time.sleep(60)
        target.write_text(recording.read_text() + "\n")

    def predict(self, measurement, model=None):
        script = json.loads(measurement.read_text())
        label, confidence = script["label"], script["confidence"]
        probabilities = dict.fromkeys(self.labels, (1 - confidence) / 3) | {label: confidence}
        quality = (Finding("shaky", "The table shook."),) if script.get("shaky") else ()
        prediction = Prediction(probabilities) if label else None
        return Result(10.0, quality, prediction, {"taps": 4711}, {"because": "the rhythm"})

    def write_playback(self, recording, folder, progress):
        match json.loads(recording.read_text()).get("sound"):
            case False:
                return None
            case "garbled":
                raise InputError("garbled", "The sound is garbled.")
        (folder / "copy.wav").write_bytes(b"0123456789")
        return Playback(folder / "copy.wav", "audio/wav")

    def figures(self, evidence):
        return [Figure("Tap count", str(evidence["taps"])), Figure("Force", None)]

    def demo_recordings(self):
        script = json.dumps({"label": "slow", "confidence": 0.6})
        return [DemoRecording("taps.json", "slow", lambda path: path.write_text(script))]
