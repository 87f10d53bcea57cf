import html
import re
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from models.evaluation.proof import Check
from reviewapp.accuracy.groups import by_period
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review import routing
from reviewapp.review.models import Sighting
from reviewapp.review.verdicts import Effort, record_verdict
from reviewapp.signoff.proof import checks_of
from reviewapp.studies.setup import change_settings
from tests.reviewapp.conftest import browser_of, upload, url
from tests.reviewapp.tapping import Tapping


@pytest.fixture
def look(study):
    return lambda member, page="dashboard", **query: browser_of(member.user).get(
        url(page, study), {"kind": "tapping"} | query
    )


@pytest.fixture
def listed(look):
    return lambda member, **query: set(look(member, "accuracy_cases", **query).context["rows"])


@log.writing()
def alter(study, row, **values):
    """Set what only other parts of the application do, and seal it."""
    vars(row).update(values)
    row.save()
    log.append(Action.PARTICIPANT_CHANGED, row, None, study.id, wrote=[row])


@log.writing()
def rescore(case, **values):
    prediction = type(case.prediction).objects.get(id=case.prediction_id)
    prediction.pk, prediction._state.adding = None, True
    alter(case.study, prediction, **values)
    assert routing.reroute(case, prediction)


def values(page):
    return {
        name: f and f.estimate and f.estimate.value for name, f in page.context["headline"].items()
    }


def test_cases_with_and_without_references_are_kept_apart(study, cast, make_case, look):
    assert "No accuracy to show yet" in look(cast.auditor).text
    upload(study)
    assert look(cast.auditor).context["unanalysed"] == 1
    for page in ("explorer", "accuracy_cases"):
        assert 'class="empty"' in look(cast.auditor, page).text
    make_case(label="slow", confidence=0.99, reference="slow")
    record_verdict(make_case(label="slow", reference="steady"), cast.expert, "steady")
    make_case(label="slow", confidence=0.99, reference="tourette")  # Another disorder, here.
    record_verdict(make_case(), cast.expert, "unassessable")

    page = look(cast.auditor)
    assert values(page) == {"model": 0.25, "experts": None, "overall": 0.75}
    assert page.context["standards"] == {"references": 3, "experts": 2}
    assert page.context["tallies"]["Cannot assess"] == page.context["waiting"] == 1
    assert "with 2 of the 4 diagnoses" in page.text
    text = look(cast.auditor, standard="experts").text
    assert "Not measurable" in text
    assert "taken to be right" in text


def test_each_figure_opens_the_cases_behind_it(study, cast, make_case, look, listed, monkeypatch):
    monkeypatch.setattr(Tapping, "labels", {"control": "Control", "slow": "Slow"})
    right, missed = (make_case(label="control", confidence=0.99, draw=0.01) for _ in range(2))
    unchecked = {make_case(label="control", confidence=0.99) for _ in range(4)}
    doubtful = make_case(label="slow")
    for case, label in [(right, "control"), (missed, "slow"), (doubtful, "slow")]:
        record_verdict(case, cast.expert, label, effort=Effort(spent_s=30))
    alter(study, missed.participant, sex="female", age=65)

    page = look(cast.auditor)
    assert values(page) == {"model": 0.625, "experts": None, "overall": 0.75}
    assert page.context["confusions"]["model"].rows[1].cells == {"control": 3, "slow": 1}
    assert page.context["curves"].roc.area.value == 0.625
    assert (page.context["hidden_errors"], page.context["pace"].median_s) == (2, 30)
    links = set(re.findall(r'href="([^"]*/dashboard/cases/[^"]*)"', page.text))
    assert len(links) > 25
    auditor = browser_of(cast.auditor.user)
    assert all(auditor.get(html.unescape(link)).context["rows"] for link in links)

    for query in (
        {"figure": "model", "truth": "slow", "given": "control"},
        {"by": "sex", "group": "Female"},
        {"by": "age", "group": "65 and over"},
    ):
        assert listed(cast.auditor, **query) == {missed}
    assert listed(cast.auditor, figure="model", not_truth="slow") == {right}
    assert listed(cast.auditor, figure="model", curves=1, band=0) == {right, missed}
    assert listed(cast.auditor, below=0.9) == {doubtful}
    assert listed(cast.auditor, show="Accepted, provisional") == unchecked
    for query in (
        {"show": "?"},
        {"band": 9},
        {"figure": "experts"},
        {"figure": "model", "truth": "?"},
    ):
        assert look(cast.auditor, "accuracy_cases", **query).status_code == 404


def test_a_rare_label_with_no_spot_check_is_left_out_in_the_open(cast, make_case, look):
    for label in ("slow", "steady") * 5:
        record_verdict(make_case(label=label, confidence=0.99, draw=0.01), cast.expert, label)
    make_case(label="uneven", confidence=0.99)
    page = look(cast.auditor)
    assert (values(page)["model"], "1 case is left out" in page.text) == (1, True)
    make_case(label="uneven", confidence=0.99)
    assert values(look(cast.auditor))["model"] is None


def test_no_breakdown_or_list_unblinds(study, cast, make_case, look, listed):
    read = make_case(label="steady", reference="steady")
    record_verdict(read, cast.expert, "steady")
    accepted = make_case(label="steady", confidence=0.99, reference="steady")
    waiting = make_case(label="fading", confidence=0.731, reference="uneven")

    cell = {"figure": "model", "truth": "uneven", "given": "fading"}
    for blinded in (cast.expert, cast.founder):
        page = look(blinded)
        assert page.context["headline"]["model"].cases == 2
        assert "would give them away" in page.text
        assert "leaves out the waiting cases" in page.text
        assert page.context["confusions"]["model"].cases == 2
        assert {sum(g.cases for g in groups) for *_, groups in page.context["breakdowns"]} == {1, 2}
        found = look(blinded, "accuracy_cases", **cell)
        assert (found.context["rows"], found.context.get("not_read", 0)) == ([], 0)
        assert not listed(blinded, show="Low confidence")
        points = look(blinded, "explorer").context["points"]
        assert {(p.share_reviewed, p.bound) for p, _ in points if 0.6 < p.threshold < 1} == {
            (0.55, None)
        }

    own = look(cast.expert, "accuracy_cases", figure="model")
    assert (own.context["rows"], own.context["not_read"]) == ([read], 1)
    assert listed(cast.founder, figure="model") == {read, accepted}
    assert values(look(cast.coordinator))["model"] == 0.5
    assert listed(cast.coordinator, **cell) == {waiting}
    assert Sighting.objects.get(case=waiting).user == cast.coordinator.user
    assert record_verdict(waiting, cast.founder, "slow").mode == "measurements"


def test_the_headline_counts_waiting_cases_once_none_can_be_told_from_it(cast, make_case, look):
    counted = []
    for _ in range(5):
        make_case(reference="steady")
        counted.append(look(cast.expert).context["headline"]["model"].cases)
    assert counted == [0, 0, 0, 0, 5]


def test_an_amendment_counts_against_but_never_for(cast, make_case, look, listed):
    def amended(first, then, **details):
        case = make_case(**details)
        verdict = record_verdict(case, cast.expert, first)
        record_verdict(case, cast.expert, then, "On reflection", amends=verdict.id)
        return case

    copied = amended("slow", "steady", reference="steady")
    amended("slow", "steady", reference="slow")
    page = look(cast.auditor)
    assert (values(page)["experts"], values(page)["overall"]) == (0, 0)
    assert "their first answer counts" in page.text

    swayed = amended("steady", "slow", label="slow")
    amended("steady", "slow", label="steady")
    assert values(look(cast.auditor, standard="experts"))["model"] == 0
    assert listed(cast.auditor, show="Amended to agree") == {copied, swayed}


def test_the_proof_does_not_give_away_a_lone_spot_check(cast, make_case, look):
    make_case(confidence=0.99, draw=0.01, reference="steady")
    assert "1 in 1" in look(cast.auditor, "proof").text
    assert "You read blinded" in look(cast.expert, "proof").text


def test_withdrawn_and_fitted_cases_are_counted_but_judge_nothing(study, cast, make_case, look):
    kept, fitted, gone = (
        make_case(confidence=0.99, reference="slow", code=code) for code in ("A", "B", "Gone")
    )
    assert look(cast.auditor).context["headline"]["model"].cases == 3
    alter(study, fitted, fitted=True)
    alter(study, gone.participant, withdrawn_at=timezone.now())
    page = look(cast.auditor)
    assert page.context["headline"]["model"].cases == 1
    assert (
        page.context["tallies"]["Withdrawn"]
        == page.context["tallies"]["Used to fit the model"]
        == 1
    )
    text = look(cast.auditor, "accuracy_cases", show="Withdrawn").text
    assert gone.short_id in text
    assert "Gone" not in text
    assert len(checks_of(study, "tapping", kept.model_version)) == 1


def test_rescoring_hides_no_error_from_the_proof(study, cast, make_case, look):
    wrong = make_case(confidence=0.99, reference="steady")
    first = wrong.model_version
    right = make_case(confidence=0.99, reference="slow")
    rescore(wrong, model_version="next")
    assert checks_of(study, "tapping", first) == [Check("slow", "steady"), Check("slow", "slow")]
    assert checks_of(study, "tapping", "next") == [Check("slow", "steady")]
    assert look(cast.auditor, "explorer").context["cases"] == 1
    rescore(right, model_version="next")
    assert "No cases since the model changed" in look(cast.auditor, "explorer").text


def test_kappa_takes_first_reads_and_no_amendment(study, cast, make_case, look, listed):
    change_settings(study, cast.founder.user, reads_per_case=2)
    pairs = [("slow", "slow"), ("steady", "steady"), ("slow", "steady"), ("slow", "slow")]
    cases = [make_case() for _ in pairs]
    for case, (first, second) in zip(cases, pairs, strict=True):
        record_verdict(case, cast.expert, first)
        last = record_verdict(case, cast.founder, second)
    record_verdict(case, cast.founder, "uneven", "On reflection", amends=last.id)
    record_verdict(make_case(), cast.expert, "fading")  # Read once so far.
    reads = look(cast.auditor, "agreement").context["reads"]
    assert reads.agreement.kappa.value == pytest.approx((3 / 4 - 34 / 64) / (1 - 34 / 64))
    assert listed(cast.auditor, show="Readers differed") == {cases[2]}


def test_a_threshold_is_recommended_logged_and_holds_for_later_cases(study, cast, make_case, look):
    earlier = [make_case(label=label, reference=label) for label in ("slow", "steady") * 8]
    assert "No threshold can be shown to reach 95" in look(cast.coordinator, "explorer").text
    assert look(cast.coordinator, "explorer", target="nan").context["form"].errors
    assert "Recommended threshold: 0.5" in look(cast.auditor, "explorer", target=50).text

    coordinator = browser_of(cast.coordinator.user)
    refused = coordinator.post(url("apply_threshold", study), {"threshold": "0.1"}, follow=True)
    assert "not one of" in refused.text
    coordinator.post(url("apply_threshold", study), {"threshold": "0.5"})
    assert '"to":0.5' in Entry.objects.get(action=Action.SETTINGS_CHANGED).details.replace(" ", "")
    assert make_case().state == "accepted"
    assert set(study.cases.filter(state="waiting")) == set(earlier)


def test_query_counts_do_not_grow(cast, make_case, look):
    def queries(page):
        record_verdict(make_case(reference="slow"), cast.expert, "slow")
        with CaptureQueriesContext(connection) as captured:
            look(cast.auditor, page)
        return len(captured)

    pages = ["dashboard", "explorer", "accuracy_cases", "proof", "agreement"]
    queries("dashboard")
    assert list(map(queries, pages)) == list(map(queries, pages))


@pytest.mark.parametrize(
    ("days", "names"),
    [
        (4, ["Week of 2025-12-29", "Week of 2026-01-05"]),
        (200, ["2026-01", "2026-07"]),
        (500, ["2026 Q1", "2027 Q2"]),
        (2000, ["2026", "2031"]),
    ],
)
def test_periods_lengthen_with_the_study(days, names):
    day = np.array([date(2026, 1, 1), date(2026, 1, 1) + timedelta(days)], "datetime64[D]")
    assert list(by_period(SimpleNamespace(day=day))) == names
