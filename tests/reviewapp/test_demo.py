from unittest.mock import patch

import pytest
from django.urls import reverse

from reviewapp.analysis.demo import load_demo
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review.models import Verdict
from tests.reviewapp.conftest import browser_of, run_jobs, url


@pytest.fixture
def demo(app):
    with patch.dict(ASSESSMENTS, {"tapping": ASSESSMENTS["tapping"]}, clear=True):
        yield load_demo()


def test_loading_only_queues_work_and_does_so_once(demo, cast):
    page = browser_of(cast.expert.user).post(reverse("load_demo"), follow=True)
    assert "Rendering the demo: 1 recording to go" in page.text
    assert "Synthetic demo" in page.text
    assert demo.jobs.count() == 1


def test_each_role_is_tried_through_its_stand_in(demo, cast):
    run_jobs()
    visitor = browser_of(cast.auditor.user)
    assert "0.600" in visitor.get(url("study", demo), follow=True).text
    for role, landing in [("auditor", "log"), ("expert", "queue")]:
        page = visitor.post(url("try_role", demo), {"role": role}, follow=True)
        assert page.request["PATH_INFO"] == url(landing, demo)
    visitor.post(url("case", demo, demo.cases.get()), {"label": "slow"})
    verdict = Verdict.objects.get()
    assert (verdict.expert.name, verdict.mode) == ("Demo expert", "measurements")


def test_a_demo_role_grants_nothing_in_a_real_study(demo, study, cast):
    visitor = browser_of(cast.expert.user)
    visitor.post(url("try_role", demo), {"role": "coordinator"})
    assert visitor.get(url("recordings", study)).status_code == 403
    assert visitor.post(url("try_role", study), {"role": "coordinator"}).status_code == 404
    assert not any(member.user.has_usable_password() for member in demo.members.all())


def test_the_demo_takes_no_uploads_and_no_members(demo, cast):
    visitor = browser_of(cast.founder.user)
    headers = {"Tus-Resumable": "1.0.0", "Upload-Length": "2"}
    assert visitor.post(url("api:uploads", demo), headers=headers).json()["code"] == "demo"
    visitor.post(url("members", demo), {"email": "guest@example.org", "roles": ["expert"]})
    assert not demo.invitations.exists()
    assert visitor.post(url("member", demo, demo.members.first())).status_code == 404
