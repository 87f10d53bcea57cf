"""Gait through the application: corrections, severity, height and the command."""

import json
import re

import pytest
from django.db import DatabaseError, transaction

from pipeline import archive
from pipeline.errors import InputError
from pipeline.synthetic.walker import Gait
from pipeline.synthetic.walks import GAITS, render_walk, to_and_fro
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.models import Entry
from reviewapp.review.models import Case, Verdict
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Participant, Study
from tests.pipeline.gait.tables import stride_rows, write_table
from tests.pipeline.gait.tracks import measured, track_of
from tests.reviewapp.conftest import browser_of, run_jobs, url
from tests.reviewapp.stations import add_file, in_process


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "walk.ts", stride_rows(stride_s=1.15, jitter_s=0.09))


@pytest.fixture
def analysed(study, table):
    """Uploads the table, and runs its jobs in this process."""

    def analyse():
        add_file(study, table.read_bytes(), "walk.ts", "gait", "P1")
        with in_process():
            run_jobs()
        return Case.objects.get()

    return analyse


@pytest.fixture
def case(analysed, monkeypatch):
    """As of a video in which a slow walker and a brisk one were tracked."""
    walks = (
        to_and_fro(gait, steps, 1, 30)[0] for gait, steps in ((GAITS["als"], 10), (Gait(), 14))
    )
    measurement = measured(*map(track_of, walks))
    monkeypatch.setattr(
        type(ASSESSMENTS["gait"]),
        "measure",
        lambda _, source, to, progress: archive.save(to, measurement),
    )
    return analysed()


def send(member, case, correction, basis=None):
    basis = basis or Case.objects.get().shown.measurement_id
    fields = {"basis": basis, "correction": json.dumps(correction)}
    return browser_of(member.user).post(url("correct", case.study, case), fields, follow=True)


def test_picking_another_person_is_a_new_logged_measurement_on_the_same_case(case, cast):
    first = case.prediction
    page = send(cast.expert, case, {"walker": 0})
    assert "Corrected by Expert" in page.text
    assert "confidence" not in page.text

    case = Case.objects.get()
    assert (first.label, case.shown.label) == ("control", "als")
    assert (case.prediction, case.state, case.routings.count()) == (first, "waiting", 1)
    assert case.shown.measurement.corrects == first.measurement
    entry = Entry.objects.get(action="case.measurement_corrected")
    assert entry.actor == cast.expert.user
    assert case.shown.measurement.id.hex in entry.seals
    assert "als" not in json.loads(entry.details).values()
    coordinator = browser_of(cast.coordinator.user)
    assert "first answer:" in coordinator.get(url("recording", case.study, case.recording)).text
    assert coordinator.get(url("overlay", case.study, case.recording)).json()["walker"] == 0


@pytest.mark.parametrize(
    "correction",
    [
        {"walker": 2},
        {"walker": "0"},
        {"walker": 0, "note": "free text"},
        {"events": [{"time_s": 1, "side": "middle", "type": "toe_off"}]},
        {"events": [{"time_s": "1", "side": "left", "type": "toe_off"}]},
        {"events": [{"time_s": 1e9, "side": "left", "type": "toe_off"}]},
        {"events": [7]},
        [],
    ],
)
def test_a_correction_that_makes_no_sense_changes_nothing(correction, case, cast):
    assert 'class="notice error"' in send(cast.expert, case, correction).text
    assert case.recording.measurements.count() == 1


def test_a_correction_needs_the_newest_measurement_and_a_waiting_case(case, cast):
    opened = case.prediction.measurement_id
    send(cast.founder, case, {"events": []})
    assert "corrected since you opened it" in send(cast.expert, case, {"walker": 0}, opened).text
    record_verdict(case, cast.founder, "control")
    assert "left the queue. Nothing" in send(cast.founder, case, {"walker": 0}).text
    assert case.recording.measurements.count() == 2


@pytest.mark.tampers
def test_a_blind_reader_gets_no_skeleton_and_corrects_nothing(case, cast):
    Study.objects.update(reading_mode="blind")
    case.recording.jobs.filter(task="playback").update(state="queued")
    overlay = browser_of(cast.expert.user).get(url("overlay", case.study, case.recording))
    assert overlay.status_code == 403
    assert "without the measurements" in send(cast.expert, case, {"walker": 0}).text


def test_every_score_has_a_title_for_the_exports_dictionary(case):
    gait = ASSESSMENTS["gait"]
    assert gait.scores(case.evidence).keys() == gait.score_titles.keys()


def test_the_height_gives_step_length_and_speed(case, cast):
    expert = browser_of(cast.expert.user)
    assert "needs the height" in expert.get(url("case", case.study, case)).text
    address = url("edit_participant", case.study, case.recording.participant)
    coordinator = browser_of(cast.coordinator.user)
    coordinator.post(address, {"code": "P1", "height_cm": "1.75"})
    assert Participant.objects.get().height_cm is None
    coordinator.post(address, {"code": "P1", "height_cm": "175"})
    step_m, speed = re.findall(r"(\d\.\d\d) m\b", expert.get(url("case", case.study, case)).text)
    assert (float(step_m), float(speed)) == pytest.approx((0.65, 1.2), rel=0.06)


def test_a_table_s_verdict_takes_a_severity_on_its_disease_s_scale(analysed, cast):
    case = analysed()
    expert, address = browser_of(cast.expert.user), url("case", case.study, case)
    assert "80% interval" not in expert.get(address).text
    assert "runs from 1 to 5" in expert.post(address, {"label": "parkinson", "severity": 9}).text
    with pytest.raises(InputError, match="no severity"):
        record_verdict(case, cast.expert, "control", severity=1)

    expert.post(address, {"label": "huntington", "severity": 0})
    page = expert.get(address).text
    assert "Total functional capacity: 0" in page
    assert "80% interval" in page
    assert "not an estimate for this person" in page
    assert json.loads(Entry.objects.get(action="case.verdict_given").details)["severity"] == 0
    with pytest.raises(DatabaseError), transaction.atomic():
        Verdict.objects.update(severity=1)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("walks") / "walk.mp4"
    render_walk(path, "als", seed=3, steps=11, passes=1)
    return path


def test_the_command_keeps_its_contract(site, clip, table, tmp_path):
    options = ["--kind", "gait", "--height", "175", "--out", tmp_path / "out"]
    video, rows = json.loads(site.manage("analyze", clip, table, "--json", *options))["results"]
    for result in (video, rows):
        assert result["needs_review"]
        assert result["prediction"]["probabilities"].keys() == ASSESSMENTS["gait"].labels.keys()
        first, _ = result["top_diseases"]
        assert first["label"] == result["prediction"]["label"]
        assert first["severity"].keys() == {"scale", "value", "low", "high", "basis"}
        keys = {"side", "start_s", "stride_s", "stance_s", "swing_s", "double_support_s"}
        assert result["strides"][0].keys() >= keys
    assert video["events"][0].keys() == {"time_s", "side", "type"}
    assert video["measures"]["step_length_m"] == pytest.approx(0.45, rel=0.1)

    # What `--out` wrote of the video is a stride table in its turn.
    summary = site.manage("analyze", tmp_path / "out" / "walk.csv", "--kind", "gait")
    assert re.search(r"Stride time +1\.[45]\d s \(above controls", summary)
    assert "Months since diagnosis" in summary
