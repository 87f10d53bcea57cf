"""What people do at the door."""

import base64
import io
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from reviewapp.audit.models import Entry
from tests.reviewapp.conftest import PASSWORD

SENDER = "motorlens@example.org"


def sign_in(user, password=PASSWORD, browser=None):
    browser = browser or Client()
    browser.post(reverse("account_login"), {"login": user.email, "password": password})
    return browser


def is_in(browser):
    return browser.get(reverse("home")).status_code == 200


def code_of(key):
    """As an authenticator app would work it out."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()


def turn_on_totp(browser):
    """Return the key and the recovery codes."""
    key = browser.get(reverse("mfa_activate_totp")).context["form"].secret
    page = browser.post(reverse("mfa_activate_totp"), {"code": code_of(key)}, follow=True)
    return key, page.context["unused_codes"]


def give_code(browser, code):
    return browser.post(reverse("mfa_authenticate"), {"code": code})


def let_pass(browser, minutes):
    session = browser.session
    for name in ("started_at", "active_at"):
        session[name] -= 60 * minutes
    session.save()


def account_command(*arguments):
    output = io.StringIO()
    call_command("account", *arguments, stdout=output)
    return output.getvalue()


def logged(action, fact):
    entries = Entry.objects.filter(action=f"account.{action}").order_by("number")
    return [entry.facts[fact] for entry in entries]


def actors(action):
    entries = Entry.objects.filter(action=f"account.{action}").order_by("number")
    return [entry.actor for entry in entries]
