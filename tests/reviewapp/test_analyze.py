"""The command contract, through real processes."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from pipeline.synthetic.recordings import render_tics
from tests.needs import ROOT, need

SCORES = {
    "tic_proportion",
    "mean_probability",
    "longest_tic_s",
    "longest_tic_free_s",
    "clusters_per_min",
}
ANALYZE = [sys.executable, ROOT / "manage.py", "analyze", "--kind", "tics"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "visit.mp4"
    render_tics(path, "tourette", 1, 6)
    return path


@pytest.fixture
def run(tmp_path):
    def run(*command):
        environment = {key: value for key, value in os.environ.items() if key != "CI"}
        environment["MOTORLENS_HOME"] = str(tmp_path / "home")
        return subprocess.run(
            command, capture_output=True, text=True, env=environment, cwd=tmp_path
        )

    return run


def test_json_follows_the_contract_and_nothing_is_stored(run, recording, tmp_path):
    document = json.loads(run(*ANALYZE, recording, "--json").stdout)
    assert (document["kind"], document["duration_s"], document["needs_review"]) == ("tics", 6, True)
    assert "too_short" in [finding["code"] for finding in document["quality"] if finding["message"]]
    assert len(document["tic_probability"]) == 6
    assert set(document["scores"]) == SCORES
    prediction = document["prediction"]
    assert set(prediction["probabilities"]) == {"tourette", "control"}
    assert prediction["confidence"] == prediction["probabilities"][prediction["label"]] >= 0.5
    assert not list(tmp_path.iterdir())


def test_the_summary_is_for_people_and_out_holds_a_table_and_a_plot(run, recording, tmp_path):
    summary = run(*ANALYZE, recording, "--out", "results").stdout
    assert all(words in summary for words in ("Clusters per minute", "tracked for 6 s", "Research"))
    with (tmp_path / "results" / "visit.csv").open() as file:
        assert [row["second"] for row in csv.DictReader(file)] == list("012345")
    plot = (tmp_path / "results" / "visit.html").read_text("utf-8")
    assert '"showSendToCloud": false' in plot
    assert "<script src" not in plot


def test_a_folder_is_analysed_whole_although_one_file_is_bad(run, recording, tmp_path):
    for name in ("a/IMG.MP4", "b/IMG.mp4", "b/._IMG.mp4", "b/notes.txt"):
        (tmp_path / "disk" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(recording, tmp_path / "disk" / name)
    (tmp_path / "disk" / "a" / "EMPTY.mov").touch()

    done = run(*ANALYZE, "disk", "--json", "--out", "results")
    document = json.loads(done.stdout)
    assert [result["file"] for result in document["results"]] == [
        "disk/a/IMG.MP4",
        "disk/b/IMG.mp4",
    ]
    assert [error["code"] for error in document["errors"]] == ["empty"]
    assert done.returncode == 1
    assert {path.name for path in tmp_path.glob("results/*.csv")} == {"IMG.csv", "IMG-2.csv"}


@pytest.mark.parametrize(
    ("name", "cause"), [("no\nsuch.mp4", "no such file"), (".", "no recordings")]
)
def test_bad_input_exits_with_one_line_that_names_the_cause(run, name, cause):
    done = run(*ANALYZE, name, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_results_do_not_depend_on_the_number_of_cores(run, recording):
    need(shutil.which("taskset") and len(os.sched_getaffinity(0)) > 1, "taskset and two cores")
    one_core = run(
        "taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *ANALYZE, recording, "--json"
    )
    assert json.loads(one_core.stdout) == json.loads(run(*ANALYZE, recording, "--json").stdout)


def test_an_analysis_opens_no_network_connection(run, recording, tmp_path):
    """Watched at the system calls, so that native code and child processes are seen too."""
    need(shutil.which("strace"), "strace")

    def network_calls(*command):
        watch = [
            "strace",
            "-f",
            "-qq",
            "--seccomp-bpf",
            "-e",
            "trace=socket,connect",
            "-e",
            "signal=none",
        ]
        assert run(*watch, "-o", "calls", *command).returncode == 0
        return (tmp_path / "calls").read_text()

    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.create_connection({server.getsockname()})"
        assert "connect(" in network_calls(sys.executable, "-c", script)
    assert network_calls(*ANALYZE, recording, "--out", "results") == ""
