import pytest
from django.db import DatabaseError, transaction

from models.evaluation import proof
from models.evaluation.proof import Check
from reviewapp.audit.models import Entry
from reviewapp.review.routing import pull_into_review
from reviewapp.review.verdicts import record_verdict
from reviewapp.signoff.models import Signature, SignedDecision
from reviewapp.signoff.proof import checks_of
from reviewapp.studies.setup import change_settings
from reviewapp.training import versions
from reviewapp.withdrawals.withdrawing import withdraw
from tests.reviewapp.conftest import PASSWORD, browser_of, url


@pytest.fixture
def sign(study, cast):
    def post(*grounds, password=PASSWORD, expert=cast.expert):
        form = {"grounds": grounds, "meaning": "approval", "password": password}
        return browser_of(expert.user).post(url("sign_off", study), form, follow=True).text

    return post


def test_one_password_signs_a_batch_and_the_report_says_so(study, cast, make_case, sign):
    cases = [make_case(), make_case()]
    grounds = [record_verdict(case, cast.expert, "fading").id for case in cases]
    assert "not your password" in sign(*grounds, password="a guess")
    assert "Nothing was signed" in sign(*grounds, expert=cast.founder)
    assert "Choose at least one" in sign()
    assert "Select a valid choice" in sign("nonsense")
    assert "You signed 2 decisions" in sign(*grounds)
    assert "Nothing was signed" in sign(*grounds)
    assert Entry.objects.filter(action="case.signed").count() == Signature.objects.count() == 1

    report = browser_of(cast.auditor.user).get(url("report", study, cases[0])).text
    assert "Signed by <strong>Expert</strong>" in report
    assert "I approve these decisions" in report
    for model in (Signature, SignedDecision):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            model.objects.update(created_at="2020-01-01T00:00Z")


def test_guessing_the_password_is_throttled(cast, make_case, sign):
    verdict = record_verdict(make_case(), cast.expert, "slow")
    for _ in range(5):
        sign(verdict.id, password="a guess")
    assert "Too many failed" in sign(verdict.id)


def test_a_decision_that_changes_is_not_or_no_longer_signed(study, cast, make_case, sign):
    case = make_case()
    first = record_verdict(case, cast.expert, "slow")
    second = record_verdict(case, cast.expert, "fading", "A slip", amends=first.id)
    assert "Nothing was signed" in sign(first.id)
    assert "You signed 1 decision." in sign(second.id)
    record_verdict(case, cast.expert, "uneven", "Another", amends=second.id)
    assert not case.signed
    assert "Superseded: Fading" in browser_of(cast.expert.user).get(url("report", study, case)).text


def test_accepted_cases_are_signed_only_while_the_model_is_proven(
    study, cast, make_case, sign, monkeypatch
):
    monkeypatch.setattr(proof, "MIN_PARTICIPANTS", 2)
    monkeypatch.setattr(proof, "MIN_PER_LABEL", 1)
    one, two = (make_case(confidence=0.987, reference=known) for known in ("slow", ""))
    page = browser_of(cast.expert.user).get(url("sign_off", study)).text
    assert "is not proven" in page
    assert not any(secret in page for secret in ("Slow", "0.987"))
    assert "Nothing was signed" in sign(one.prediction_id)

    make_case(label="steady", confidence=0.99, reference="steady")
    assert "You signed 1 decision." in sign(one.prediction_id)
    coordinator = browser_of(cast.coordinator.user)
    assert "provisional" not in coordinator.get(url("recording", study, one.recording)).text
    assert "provisional" in coordinator.get(url("report", study, two)).text

    make_case(label="steady", confidence=0.99, reference="slow")
    assert "Nothing was signed" in sign(two.prediction_id)
    change_settings(study, cast.founder.user, spot_check_rate=1)
    assert study.cases.get(state="accepted") == one
    pull_into_review(one, cast.founder.user)
    assert (one.state, one.signed) == ("waiting", False)


def test_what_counts_as_a_check(study, cast, make_case, monkeypatch):
    def confident(draw=0.01, **details):
        return make_case(confidence=0.99, draw=draw, **details)

    def amend(case, first, second):
        record_verdict(
            case, cast.expert, second, "So", amends=record_verdict(case, cast.expert, first).id
        )

    record_verdict(confident(code="A"), cast.expert, "slow")
    record_verdict(confident(code="A"), cast.expert, "uneven")  # Not their first.
    confident(code="B", draw=0.9)
    record_verdict(confident(code="B"), cast.expert, "slow")  # Nor this.
    record_verdict(make_case(reference="slow"), cast.expert, "slow")  # Not confident.
    record_verdict(confident(), cast.expert, "unassessable")
    seen = confident()
    browser_of(cast.founder.user).post(url("reveal", study, seen.recording))
    record_verdict(seen, cast.founder, "slow")  # Not blinded.
    for reference in ("", "tourette"):
        pulled = confident(draw=0.9, reference=reference)
        pull_into_review(pulled, cast.founder.user)
        record_verdict(pulled, cast.expert, "slow")
    amend(confident(), "fading", "slow")
    amend(confident(), "slow", "steady")
    withdraw(confident(reference="slow").participant, cast.founder.user, erase=False)
    monkeypatch.setattr(versions, "was_fitted", lambda *_: True)
    record_verdict(confident(reference="slow"), cast.expert, "slow")  # The model knew the answer.

    truths = ["slow", "other", "fading", "steady"]
    version = seen.prediction.model_version
    assert checks_of(study, "tapping", version) == [Check("slow", truth) for truth in truths]
    assert checks_of(study, "tapping", "another") == []


def test_the_accepted_list_names_no_unproven_case_and_nobody_who_withdrew(study, cast, make_case):
    kept, gone = make_case(confidence=0.99), make_case(confidence=0.99)
    withdraw(gone.participant, cast.founder.user, erase=False)
    page = browser_of(cast.expert.user).get(url("sign_off", study))
    ((group, cases),) = page.context["accepted"]
    assert (group.count, list(cases)) == (1, [kept])
    assert [row for row in (kept, kept.recording) if row.id.hex[:8] in page.text.lower()] == []


def test_an_expert_pulls_an_accepted_case_and_lands_on_it(study, cast, make_case):
    case, expert = make_case(confidence=0.99), browser_of(cast.expert.user)
    pull = url("pull_accepted", study, case.prediction)
    assert pull in expert.get(url("sign_off", study)).text
    page = expert.post(pull, follow=True)
    assert page.redirect_chain == [(url("case", study, case), 302)]
    assert str(case.prediction_id) not in page.text
    assert study.cases.get().reason == "pulled"


def test_more_spot_checks_are_the_next_lowest_draws(study, cast, make_case):
    cases = [make_case(confidence=0.99, draw=0.2 + n / 20) for n in range(12)]
    version = cases[0].prediction.model_version
    browser_of(cast.expert.user).post(url("more_spot_checks", study), {"model": version})
    assert set(study.cases.filter(reason="spot_check")) == set(cases[:10])
    assert set(study.cases.values_list("peak_rate", flat=True)) == {0.66}


def test_the_report_is_withheld_like_the_prediction(study, cast, make_case):
    case = make_case()
    assert browser_of(cast.expert.user).get(url("report", study, case)).status_code == 404
    assert browser_of(cast.founder.user).get(url("report", study, case)).status_code == 302
    assert record_verdict(case, cast.founder, "slow").mode == "measurements"
