import csv
import json
import subprocess
import sys
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from models.voice import starter, validation
from models.voice.model import VoiceModel
from pipeline import archive
from pipeline.media.audio import read_sound, write_sound
from pipeline.sound import Sound
from pipeline.synthetic.copies import write_copies
from pipeline.synthetic.vowels import Vowel
from pipeline.voice.praat import REPORT_LINES
from tests.needs import ROOT, shared


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def analyze(path):
    return json.loads(run("analyze", path, "--kind", "voice", "--json"))


def test_analyze_keeps_the_contract_without_loading_scipy(tmp_path):
    Vowel(duration_s=2, pitch_hz=140).write(tmp_path / "ah.wav")
    arguments = "analyze", tmp_path / "ah.wav", "--kind", "voice", "--json", "--out", tmp_path
    command = sys.executable, "-X", "importtime", ROOT / "manage.py", *arguments

    done = subprocess.run(command, capture_output=True, text=True, check=True)

    result = json.loads(done.stdout)
    assert (result["kind"], result["duration_s"], result["needs_review"]) == ("voice", 3, True)
    assert set(result["prediction"]["probabilities"]) == {"parkinson", "control"}
    assert set(result["features"]) > {*REPORT_LINES, "rpde", "dfa", "d2", "ppe", "cpps_db"}
    assert result["vowel"] == pytest.approx({"start_s": 0.5, "end_s": 2.5}, abs=0.03)
    assert "overview" not in result
    assert " scipy\n" not in done.stderr
    with (tmp_path / "ah.csv").open() as file:
        pitch = next(csv.DictReader(file))
    assert float(pitch["as_recorded"]) == pytest.approx(140, abs=0.5)
    assert float(pitch["controls_low"]) < 140 < float(pitch["controls_high"])


@pytest.mark.parametrize(("gain", "code"), [(0, "silence"), (20, "clipping")])
def test_a_finding_takes_the_place_of_a_diagnosis(tmp_path, gain, code):
    samples = Vowel(duration_s=1.5).render(8000).samples
    write_sound(Sound(np.clip(gain * samples, -1, 1), 8000), tmp_path / "ah.wav", "pcm_s16le")

    result = analyze(tmp_path / "ah.wav")

    assert [finding["code"] for finding in result["quality"]] == [code]
    assert (result["prediction"], result["needs_review"]) == (None, True)
    assert "No prediction" in run("analyze", tmp_path / "ah.wav", "--kind", "voice")


@pytest.mark.parametrize("group", ["HC_AH", "PD_AH"])
def test_a_real_vowel_scores_the_same_however_it_was_saved(tmp_path, group):
    original = min(shared(f"uams-voice/{group}").glob("*.wav"))
    expected = analyze(original)["prediction"]["probabilities"]

    for copy in write_copies(read_sound(original), tmp_path):
        result = analyze(copy)
        assert result["quality"] == []
        assert result["prediction"]["probabilities"] == pytest.approx(expected, abs=0.1)


def test_train_and_evaluate_work_on_a_sites_own_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "FOLDS", 2)
    monkeypatch.setattr(validation, "REPEATS", 1)
    lines = ["File;Label;Age;Sex"]
    for n in range(21):
        sound = Vowel.draw(disordered=n % 2, seed=n).render(8000).between(0, 1.2 if n else 0.5)
        write_sound(sound, tmp_path / f"{n}.wav", "pcm_s16le")
        lines.append(f"{n}.wav;{'Parkinson' if n % 2 else 'HC'};{40 + n};{'fm'[n // 2 % 2]}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))

    corpus = starter.measure_corpus(tmp_path)
    monkeypatch.setattr(starter, "measure_corpus", lambda *_: corpus)  # Once is slow enough.

    run("train", "voice", "--data", tmp_path, "--out", tmp_path)
    figures = json.loads(run("evaluate", "voice", "--data", tmp_path, "--json"))

    card = (tmp_path / "voice.md").read_text()
    assert archive.load(tmp_path / "voice.zip", VoiceModel).control_ranges["hnr_db"][0] > 15
    assert "20 people, 10 of them" in card
    assert "1 for too_short" in card
    assert "Prior et al." not in card
    assert figures["starter"]["auc"] > 0.8
    assert {"auc_age_50_plus", "auc_age_only"} < set(figures["starter"])
    assert figures["little"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [("a.wav,HC,,M", "Line 2 .* needs an age"), ("a.wav,HC,50,M", "a.wav: There is no such file")],
)
def test_train_names_what_is_wrong_with_the_labels(tmp_path, line, cause):
    (tmp_path / "labels.csv").write_text(f"file,label,age,sex\n{line}\n")
    with pytest.raises(CommandError, match=cause):
        run("train", "voice", "--data", tmp_path, "--out", tmp_path)


def test_compare_prints_one_json_object_or_one_line(tmp_path):
    rows = (f"p{n // 2},{n // 2 % 2},{n * 5 % 7},{n // 2 % 2 * 30}" for n in range(8))
    (tmp_path / "t.csv").write_text("\n".join(["person,ill,pitch,updrs", *rows]))
    command = sys.executable, ROOT / "manage.py", "compare", tmp_path / "t.csv", "--label", "ill"

    done = subprocess.run([*command, "--group", "person", "--json"], capture_output=True)

    comparison = json.loads(done.stdout)
    assert (comparison["people"], comparison["features"]) == (4, ["pitch"])
    assert comparison["left_out"] == [{"column": "updrs", "reason": "it gives the label away"}]
    assert b"Warning" not in done.stderr
    with pytest.raises(CommandError, match="no column 'who'"):
        run(*command[2:], "--group", "who")
