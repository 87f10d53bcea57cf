"""Chromium, and the steps that every visit to a new installation begins with."""

import shutil

import pytest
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
