from itertools import count

import pytest

from models.evaluation.comparison import experiment
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.models import Sighting
from tests.reviewapp.conftest import browser_of, run_jobs, url
from tests.reviewapp.stations import in_process
from tests.reviewapp.tapping import Tapping


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Two classifiers, in this process. The browser test runs them all in a real worker."""
    two = {name: experiment.CLASSIFIERS[name] for name in ("ZeroR", "Logistic")}
    speeds = count()
    monkeypatch.setattr(experiment, "CLASSIFIERS", two)
    monkeypatch.setattr(experiment, "KNN_ENTRIES", {})
    monkeypatch.setattr(Tapping, "measures", lambda *_: {"speed": next(speeds), "force": None})
    with in_process():
        yield


@pytest.fixture
def accepted(make_case):
    """Two people of each label, all of whom the model confidently calls slow."""
    return [make_case(reference=label, confidence=0.99) for label in ("steady", "slow") * 2]


def ask(member):
    path = url("comparisons", member.study)
    return browser_of(member.user).post(path, {"kind": "tapping"}, follow=True)


def compared(member):
    comparison = ask(member).context["comparison"]
    run_jobs()
    return browser_of(member.user).get(comparison.get_absolute_url())


def test_a_comparison_is_one_logged_job(study, cast, accepted):
    assert "Waiting for a worker" in ask(cast.coordinator).text

    page = compared(cast.coordinator)

    assert study.comparisons.count() == 1
    assert "4 recordings of 4 people" in page.text
    assert "<code>force</code>: it is empty" in page.text
    logged = Entry.objects.filter(action__startswith="comparison").values_list("action", flat=True)
    assert sorted(logged) == [Action.COMPARISON_ASKED, Action.COMPARED]


def test_the_truth_is_the_reference_or_the_verdict_and_never_the_model(
    study, cast, accepted, make_case
):
    again = accepted[0].recording.participant.code
    verdicts = [
        (make_case(), "steady"),
        (make_case(code=again), "slow"),
        (make_case(), "unassessable"),
    ]
    for case, label in verdicts:
        browser_of(cast.expert.user).post(url("case", study, case), {"label": label})
    make_case(confidence=0.99)
    make_case(reference="slow", label="")

    figures = compared(cast.coordinator).context["figures"]

    confusion = figures["classifiers"][0]["people_held_out"]["confusion"]
    assert dict(zip(figures["labels"], map(sum, confusion), strict=True)) == {
        "slow": 2,
        "steady": 4,
    }
    assert figures["people"] == 5


def test_it_tells_an_expert_nothing_of_a_waiting_case(study, cast, accepted, make_case):
    founder = browser_of(cast.founder.user)
    offered = founder.get(url("comparisons", study)).context["offers"]
    make_case(code="P-new", reference="slow", confidence=0.99)
    waiting = make_case(code="P-new")

    assert founder.get(url("comparisons", study)).context["offers"] == offered
    assert compared(cast.founder).context["figures"]["rows"] == 4
    everyone = compared(cast.coordinator)
    assert everyone.context["figures"]["rows"] == 6
    hidden = founder.get(everyone.request["PATH_INFO"])
    assert "Hidden while you review" in hidden.text
    assert "figures" not in hidden.context
    assert not Sighting.objects.exists()

    founder.post(url("case", study, waiting), {"label": "slow"})
    assert founder.get(everyone.request["PATH_INFO"]).context["figures"]["rows"] == 6


def test_too_little_to_go_on_is_said_and_queues_nothing(study, cast, make_case):
    assert "Nothing to compare on yet" in ask(cast.coordinator).text
    make_case(reference="slow")
    assert "two people or more in each" in ask(cast.coordinator).text
    assert not study.comparisons.exists()


def test_a_comparison_that_fails_says_why(cast, accepted, monkeypatch):
    monkeypatch.setattr(Tapping, "measures", lambda *_: {"speed": 1})
    assert "No column is left to learn from" in compared(cast.coordinator).text


def test_an_assessments_measures_are_by_default_its_scores():
    evidence = {"scores": {"rate": 0.5, "run": None}, "series": [1], "tracked_s": 9}
    assert ASSESSMENTS["tics"].measures(evidence) == {"rate": 0.5, "run": None}
