"""`analyze --camera`, with files that play at their own pace in place of a camera."""

import json
import signal
import subprocess
import sys

from pipeline.synthetic.recordings import render_tics
from pipeline.synthetic.vowels import Vowel
from tests.needs import ROOT

ANALYZE = [sys.executable, ROOT / "manage.py", "analyze", "--json"]


def test_it_stops_by_itself_at_enough_and_keeps_the_recording(tmp_path):
    Vowel(duration_s=60).write(tmp_path / "ah.wav")
    command = [*ANALYZE, "--kind", "voice", "--camera", tmp_path / "ah.wav", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    document = json.loads(done.stdout)
    assert 5 < document["duration_s"] < 60
    assert round(document["features"]["pitch_median_hz"]) == 120
    assert "of 5 seconds of held voice" in done.stderr
    assert [str(path) for path in tmp_path.glob("voice-*.mkv")] == [document["file"]]


def test_ctrl_c_stops_the_recording_and_starts_the_analysis(tmp_path):
    render_tics(tmp_path / "face.mp4", "control", 1, 12)
    command = [*ANALYZE, "--kind", "tics", "--camera", tmp_path / "face.mp4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        assert any("of 150 tracked seconds" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.stdout.read())
    assert process.returncode == 0
    assert 1 <= document["tracked_s"] < 12


def test_it_takes_files_or_a_camera(tmp_path):
    for extra in ([], ["take.mp4", "--camera", tmp_path / "video9"]):
        done = subprocess.run([*ANALYZE, "--kind", "gait", *extra], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (1, "")
        assert "either files or --camera" in done.stderr
