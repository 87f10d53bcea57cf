"""axe on every page in the URL table. The real evidence is checked in `test_workstation`."""

from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders
from django.test import Client

from tests.reviewapp.browser import axe_findings
from tests.reviewapp.conftest import browser_of
from tests.reviewapp.routes import addresses
from tests.reviewapp.test_permissions import rows  # noqa: F401


@pytest.fixture
def documents(study, cast, rows, make_case):  # noqa: F811
    """Each route's page, for each template that it has. Fetched before a browser starts."""
    make_case()
    make_case(confidence=0.99)
    known = {key: getattr(row, "pk", row) for key, row in rows.items()}
    readers = [*(browser_of(member.user) for member in vars(cast).values()), Client()]
    found = {}
    routes = addresses(**{"study_id": study.id, "kind": "tics"} | known)
    for name, address in [*routes, ("nowhere", "/nowhere/")]:
        for reader in readers:
            response = reader.get(address)
            if response.templates and response.text.lower().startswith("<!doctype html"):
                route = name if response.status_code == 200 else "error"
                found.setdefault(f"{route}: {response.templates[0].name}", response.text)
    return found


def test_no_page_has_a_serious_violation(documents, page):
    assert {"case: review/case.html", "error: 404.html"} < set(documents)

    def serve(route):
        path = urlsplit(route.request.url).path
        if route.request.is_navigation_request():
            route.fulfill(body=documents[name], content_type="text/html")
        elif path.startswith("/static/"):
            route.fulfill(path=finders.find(path.removeprefix("/static/")))
        else:
            route.fulfill(status=204)

    page.route("**/*", serve)
    findings = []
    for name in documents:
        page.goto("http://localhost/")  # Nothing is sent: `serve` answers every request.
        findings += [f"{name}: {finding}" for finding in axe_findings(page)]
    assert not findings, "\n".join(findings)

    page.evaluate("document.body.append(document.createElement('button'))")
    assert "button-name" in axe_findings(page)[0]
