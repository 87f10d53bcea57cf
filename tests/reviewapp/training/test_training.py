import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse

from pipeline.errors import InputError
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.models import Job, Prediction
from reviewapp.annotations.revisions import revise
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.models import Entry
from reviewapp.audit.verification import verify
from reviewapp.review import routing
from reviewapp.review.corrections import correct_measurement
from reviewapp.review.models import Case
from reviewapp.review.verdicts import record_verdict
from reviewapp.studies.models import Study
from reviewapp.studies.setup import change_settings, create_study
from reviewapp.training import cohort, runs, versions
from reviewapp.training.suggestions import suggestions_for
from reviewapp.withdrawals.withdrawing import withdraw
from tests.models.learning.cohorts import face, stored, voice
from tests.reviewapp.conftest import browser_of, make_user, run_jobs, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.training.studies import add_case, add_version, undecoded

LABELS = ("control", "parkinson")


@pytest.fixture(autouse=True)
def small_recipes(monkeypatch):
    monkeypatch.setattr("models.tics.training.TREES", 8)
    monkeypatch.setattr("models.learning.regression.PENALTIES", (1,))


def add_voices(study, numbers, known=True):
    return [
        add_case(study, "voice", voice(n, 8 * (n % 2)), f"V{n}", LABELS[n % 2] if known else "")
        for n in numbers
    ]


def post(member, name, *rows, **data):
    """Press a button, let the workers finish, and return the page that it led to."""
    browser = browser_of(member.user)
    response = browser.post(url(name, member.study, *rows), data)
    with in_process():
        run_jobs()
    return browser.get(response.url).text


def logged(prefix="model."):
    entries = Entry.objects.filter(action__startswith=prefix).order_by("number")
    return [action.removeprefix(prefix) for action in entries.values_list("action", flat=True)]


def test_a_study_trains_promotes_rescores_and_rolls_back(study, cast):
    coordinator, starter = cast.coordinator, ASSESSMENTS["voice"].starter
    taught = add_voices(study, range(19))
    assert "1 more person labelled Parkinson" in post(coordinator, "start_model_job", kind="voice")
    taught += add_voices(study, [19, 20])
    withdraw(taught.pop().participant, coordinator.user, erase=False)
    fresh, read = add_voices(study, [31, 33], known=False)
    routing.pull_into_review(read, coordinator.user)
    verdict = record_verdict(read, cast.expert, "other")

    assert "A new version is trained" in post(coordinator, "start_model_job", kind="voice")
    version = study.model_versions.get()
    assert set(version.fitted_on.all()) == {case.participant for case in taught}
    assert versions.in_use(study, "voice") is None
    page = browser_of(cast.auditor.user).get(version.get_absolute_url()).text
    assert all(words in page for words in ("Balanced accuracy", starter.version, version.sha256))
    assert "Promote" not in page

    post(coordinator, "promote", version)
    (later,) = add_voices(study, [35], known=False)
    again = add_case(study, "voice", voice(50), "V0")
    assert (later.model_version, later.predicted, later.fitted) == (version.name, LABELS[1], False)
    assert again.fitted
    card = browser_of(cast.auditor.user).get(reverse("version_card", args=[study.id, "voice"]))
    assert version.sha256 in card.text
    assert Case.objects.get(id=fresh.id).model_version == starter.version

    for _ in range(2):
        assert "21 kept" in post(coordinator, "start_model_job", kind="voice", rescore="")
        added = Prediction.objects.filter(model_sha256=version.sha256)
        assert (added.count(), added.filter(fitted=True).count()) == (24, 21)
    for case in (fresh, read):
        case.refresh_from_db()
    assert (fresh.model_version, fresh.routings.count()) == (version.name, 2)
    assert (read.model_version, read.verdict) == (starter.version, verdict)

    post(coordinator, "use_starter", kind="voice")
    post(coordinator, "start_model_job", kind="voice", rescore="")
    assert Case.objects.get(id=later.id).model_version == starter.version
    post(coordinator, "promote", version)
    once = ["predictions_added", "rescored"]
    assert logged() == [
        "trained",
        "promoted",
        *once,
        "rescored",
        "rolled_back",
        *once,
        "rolled_back",
    ]
    with scratch_folder() as folder:
        for sha256 in (version.sha256, starter.sha256):
            assert versions.file_with_hash(study, "voice", sha256, folder).sha256 == sha256
        with pytest.raises(InputError, match="another release"):
            versions.file_with_hash(study, "voice", "0" * 64, folder)

    # The same file serves another site, and the command line.
    content = browser_of(coordinator.user).get(url("download_model", study, version)).getvalue()
    assert not any(case.participant_id.hex in version.card for case in taught)
    assert "already has this very model" in post(
        coordinator, "import_model", file=io.BytesIO(content)
    )
    elsewhere = create_study(Study(name="Elsewhere", reading_mode="assisted"), make_user("other"))
    owner = elsewhere.members.get()
    assert "Not yet tried" in post(owner, "import_model", file=io.BytesIO(content))
    copy = elsewhere.model_versions.get()
    assert (copy.sha256, copy.card, copy.recipe) == (version.sha256, version.card, version.recipe)
    assert "too little to compare on" in post(owner, "start_trial", copy)
    add_voices(elsewhere, range(60, 66))
    assert "On people new to both models" in post(owner, "start_trial", copy)
    assert copy.trials.get().figures["diagnosis"]["candidate"]["balanced_accuracy"]["value"] == 1
    with scratch_folder() as folder, undecoded("voice"):
        (folder / "model.zip").write_bytes(content)
        (folder / "vowel.wav").write_bytes(stored(voice(35, 8)).getvalue())
        options = {"kind": "voice", "json": True, "stdout": (printed := io.StringIO())}
        call_command("analyze", folder / "vowel.wav", model=folder / "model.zip", **options)
    result = json.loads(printed.getvalue())
    assert (result["model_version"], result["prediction"]["confidence"]) == (
        version.name,
        later.confidence,
    )


def test_annotating_and_retraining_lifts_the_held_out_f1(study, cast):
    for number in range(14):
        _, measurement, marks = face(number)
        revise(add_case(study, "tics", measurement, f"T{number}"), cast.expert, marks)
    post(cast.coordinator, "start_model_job", kind="tics")
    version = study.model_versions.get()
    seconds = version.figures["seconds"]
    assert seconds["candidate"]["f1"]["value"] - seconds["current"]["f1"]["value"] >= 0.2
    assert "The classifier was not retrained" in version.card

    # Its own people say nothing of it, nor of a later version against it.
    assert "too little to compare on" in post(cast.coordinator, "start_trial", version)
    post(cast.coordinator, "promote", version)
    for number in (15, 17):
        _, measurement, marks = face(number)
        revise(add_case(study, "tics", measurement, f"T{number}"), cast.expert, marks)
    post(cast.coordinator, "start_model_job", kind="tics")
    seconds = study.model_versions.get(against=version.name).figures["seconds"]
    assert [seconds[key]["people"] for key in ("everyone", "candidate", "current")] == [16, 2, 2]


def test_truth_is_a_reference_or_a_decision_and_weighs_as_it_was_selected(study, cast, make_case):
    def read(**details):
        case = make_case(**details)
        routing.pull_into_review(case, cast.expert.user)
        record_verdict(case, cast.expert, "steady")
        return case

    expected = {
        read(confidence=0.99, draw=0.01): ("steady", 10),
        read(confidence=0.99, draw=0.01, reference="fading"): ("fading", 1),
        read(confidence=0.99): ("steady", 1),
        read(confidence=0.5): ("steady", 1),
    }
    make_case(confidence=0.99), make_case(confidence=0.5), read(reference="other")
    cases = cohort.teaching_cases(cast.coordinator, "tapping")
    with scratch_folder() as folder:
        rows = cohort.as_json(cases[0].study, cases, None, folder, lambda share: None)
    found = [(example["label"], example["weight"]) for example, _ in rows]
    assert dict(zip(cases, found, strict=True)) == expected


@pytest.mark.tampers
def test_who_a_model_was_fitted_on_is_sealed(study, cast):
    add_voices(study, range(20))
    post(cast.coordinator, "start_model_job", kind="voice")
    version = study.model_versions.get()
    assert verify().problem is None
    version.fitted_on.remove(version.fitted_on.first())
    assert verify().bad_item == f"model version {version.id.hex}"


def test_no_figure_unblinds_an_expert_who_is_also_a_coordinator(study, cast):
    change_settings(study, cast.founder.user, spot_check_rate=1)
    cases = add_voices(study, range(19))
    blinded = browser_of(cast.founder.user)
    assert "1 more person" in post(cast.coordinator, "start_model_job", kind="voice")
    assert "1 more person" not in blinded.get(url("models", study)).text
    cases += add_voices(study, [19])
    assert "10 more people" in post(cast.founder, "start_model_job", kind="voice")
    post(cast.coordinator, "start_model_job", kind="voice")
    version = study.model_versions.get()
    pages = version.get_absolute_url(), reverse("version_card", args=[study.id, version.name])

    assert not any("Balanced accuracy" in blinded.get(page).text for page in pages)
    assert "Limits" in browser_of(cast.expert.user).get(pages[1]).text
    assert blinded.get(url("download_model", study, version)).status_code == 403
    for case in cases:
        record_verdict(case, cast.expert, "control")
    assert all("Mean age" in blinded.get(page).text for page in pages)

    erasure = withdraw(cases[0].participant, cast.coordinator.user, erase=True)
    assert erasure.receipt["models"] == [version.name]
    assert "has since withdrawn" in blinded.get(pages[0]).text


def test_someone_who_withdraws_during_training_is_not_learned_from(study, cast, monkeypatch):
    cases, run_child = add_voices(study, range(20)), runs.run_child

    def meanwhile(*arguments, **named):
        withdraw(cases[0].participant, cast.coordinator.user, erase=False)
        return run_child(*arguments, **named)

    monkeypatch.setattr(runs, "run_child", meanwhile)
    assert "withdrew in the meantime" in post(cast.coordinator, "start_model_job", kind="voice")
    assert not study.model_versions.exists()


def test_one_job_at_a_time_works_on_a_model(study, cast):
    runs.request(cast.coordinator, "gait", Job.Task.TRAINING)
    runs.request(cast.coordinator, "voice", Job.Task.TRAINING)
    with pytest.raises(InputError, match="under way"):
        runs.request(cast.coordinator, "gait", Job.Task.RESCORING)


def test_a_strangers_card_stays_text(study, cast):
    card = "<script>x</script> ![a](/a.png) [b](/b) <http://c.example> [d][e]\n\n[e]: /e\n\n**f**"
    version = add_version(cast.coordinator, card)
    page = browser_of(cast.expert.user).get(reverse("version_card", args=[study.id, version.name]))
    shown = page.text.partition("<article")[2]
    assert not any(tag in shown for tag in ("<script", "<img", "<a ", "<i>"))
    assert "<strong>f</strong>" in shown
    assert "&lt;i&gt;many" in shown


@pytest.mark.parametrize("content", [b"junk", ASSESSMENTS["voice"].starter.model.read_bytes()])
def test_a_file_that_is_no_exported_model_is_refused(content, study, cast):
    page = post(cast.coordinator, "import_model", file=io.BytesIO(content))
    assert "not a model downloaded from MotorLens" in page
    assert not study.model_versions.exists()


def test_a_changed_model_file_analyses_nothing(study, cast):
    version = add_version(cast.coordinator)
    versions.promote(cast.coordinator, "voice", version)
    with default_storage.open(version.file.name, "ab") as file:
        file.write(b" ")
    with pytest.raises(Case.DoesNotExist):
        add_voices(study, [0])
    assert study.jobs.get(task=Job.Task.ANALYSIS).error_code == "model_changed"


def test_a_correction_is_scored_by_the_model_in_use(study, cast, monkeypatch):
    change_settings(study, cast.founder.user, spot_check_rate=1)
    (case,) = add_voices(study, [0])
    versions.promote(cast.coordinator, "voice", version := add_version(cast.coordinator))
    monkeypatch.setattr(
        ASSESSMENTS["voice"], "correct", lambda file, _, path: path.write_bytes(file.read())
    )
    correct_measurement(case, cast.expert, case.prediction.measurement_id, {})
    assert case.corrected.model_version == version.name


def test_suggestions_are_of_cases_that_the_expert_may_see_measured(study, cast):
    change_settings(study, cast.founder.user, spot_check_rate=1)
    first, second, again = (add_case(study, "tics", face(n)[1], f"T{n % 4}") for n in (1, 3, 5))
    change_settings(study, cast.founder.user, reading_mode="blind")
    cast.expert.study.refresh_from_db()
    assert suggestions_for(cast.expert) == []
    record_verdict(second, cast.expert, "control")
    assert [each.case for each in suggestions_for(cast.expert)] == [second]

    change_settings(study, cast.founder.user, reading_mode="measurements")
    cast.expert.study.refresh_from_db()
    revise(second, cast.expert, face(3)[2])
    (only,) = suggestions_for(cast.expert)
    assert only.case in (first, again)
    link = f"{url('case', study, only.case)}?at={only.stretch.start_s}"
    assert link in browser_of(cast.expert.user).get(url("suggestions", study)).text
