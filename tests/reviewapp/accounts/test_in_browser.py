"""A site with every rule on, as an expert meets it in Chromium."""

import json
import re

from playwright.sync_api import expect

from pipeline.synthetic.recordings import render_tics
from tests.reviewapp.accounts.provider import Provider
from tests.reviewapp.accounts.steps import code_of
from tests.reviewapp.browser import go, press
from tests.reviewapp.stations import PASSWORD, furnish


def let_minutes_pass(minutes):
    """Run inside the site."""
    from django.contrib.sessions.backends.db import SessionStore
    from django.contrib.sessions.models import Session

    for key in Session.objects.values_list("session_key", flat=True):
        session = SessionStore(key)
        session["active_at"] -= 60 * minutes
        session.save()


def test_from_single_sign_on_through_a_time_out_back_to_the_draft(site, page, tmp_path):
    render_tics(tmp_path / "clip.mp4", "control", seed=0, duration_s=1)
    furnished = json.loads(site.call(furnish, {"Pilot": [("tics", str(tmp_path / "clip.mp4"))]}))
    study = furnished["studies"]["Pilot"]
    with Provider() as provider:
        provider.claims = {"sub": "2", "email": "two@example.org", "email_verified": True}
        site.environment |= provider.environment | {"MOTORLENS_REQUIRE_TOTP": "1"}
        site.serve("--no-workers")
        assert len(site.server.children()) == 1
        page.clock.install()
        page.goto(f"{site.links[0]}{study['path']}queue/{study['cases'][0]}/")

        go(page, "Sign in with your organisation")
        expect(page.get_by_text("password this once")).to_be_visible()
        page.get_by_label("Email").fill("two@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        expect(page.get_by_alt_text("QR code")).to_have_js_property("complete", True)
        key = page.locator("#key").inner_text()
        page.get_by_label("Authenticator code").fill(code_of(key))
        press(page, "Turn on")
        expect(page.locator(".codes li")).to_have_count(10)
        go(page, "Continue")

        page.wait_for_load_state()
        page.get_by_label("Healthy control").check()
        site.call(let_minutes_pass, 31)
        page.clock.fast_forward("31:00")
        expect(page).to_have_title(re.compile("Sign in"))
        expect(page.get_by_text("without activity")).to_be_visible()

        go(page, "Sign in with your organisation")
        page.get_by_label("Code").fill(code_of(key))
        press(page, "Sign in")
        expect(page.get_by_label("Healthy control")).to_be_checked()
    assert "ERROR" not in site.output.read_text()
