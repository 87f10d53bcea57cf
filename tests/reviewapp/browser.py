"""Chromium, and the steps that every visit to a new installation begins with."""

import json
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.needs import need

PATIENCE_MS = 60_000


@pytest.fixture
def page():
    """A page that fails its test if a script throws, or the console shows an error."""
    chromium = shutil.which("chromium")
    need(chromium, "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    errors = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert errors == []


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def found_a_study(page, first_account):
    page.goto(first_account)
    page.get_by_label("Your name").fill("Founder")
    page.get_by_label("Email").fill("founder@example.org")
    for box in page.get_by_label("Password").all():
        box.fill("a long pass phrase")
    press(page, "Create account")
    go(page, "Create a study")
    page.get_by_label("Name").fill("Pilot")
    press(page, "Create study")


def axe_findings(page):
    """The serious and critical violations of the page as it stands, in dark and in light."""
    findings = []
    for scheme, only in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page, options={"resultTypes": ["violations"], **only})
        findings += [
            f"{violation['id']} ({scheme}) at {node['html'][:160]}"
            for violation in results.response["violations"]
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return findings


class Station:
    """A served site. `furnish` is given each study's recordings, as pairs of kind and file."""

    def __init__(self, site, browser, furnish, studies):
        self.site, self.browser, self.errors = site, browser, []
        files = {name: [(k, str(path)) for k, path in each] for name, each in studies.items()}
        furnished = json.loads(site.call(furnish, files))
        site.serve()
        self.sessions, self.studies = furnished["sessions"], furnished["studies"]

    def address(self, study, path=""):
        return f"{self.site.links[0].rstrip('/')}/{self.studies[study]['path']}{path}"

    def case(self, study, number=0):
        return self.address(study, f"queue/{self.studies[study]['cases'][number]}/")

    def page(self, user=1, **options):
        """A new browser, signed in as the founder (0) or as the expert (1)."""
        context = self.browser.new_context(**options)
        session = {"name": "motorlens_session", "value": self.sessions[user]}
        context.add_cookies([session | {"url": self.site.links[0]}])
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        return page
