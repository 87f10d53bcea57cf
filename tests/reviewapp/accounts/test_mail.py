import email
from datetime import timedelta
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

import pytest
from django.db.models import F
from django.urls import reverse

from reviewapp import environment
from reviewapp.accounts import digests
from reviewapp.accounts.mail import send
from reviewapp.accounts.models import Digest
from tests.reviewapp.accounts.steps import SENDER, account_command, logged
from tests.reviewapp.conftest import browser_of


def let_hours_pass(hours):
    Digest.objects.update(due_at=F("due_at") - timedelta(hours=hours))
    digests.send_digests()


@pytest.fixture
def expert(cast, settings):
    settings.MAIL_SENDER = SENDER
    browser = browser_of(cast.expert.user)
    browser.post(reverse("digest"), {"wanted": ""})
    return browser


def test_a_digest_holds_counts_and_comes_at_most_daily(expert, cast, make_case, mailoutbox):
    digests.set_digest(cast.auditor.user, True)
    digests.send_digests()
    assert mailoutbox == []
    cases = [make_case(code=f"SECRET-{number}") for number in range(2)]
    let_hours_pass(1)
    (mail,) = mailoutbox
    assert (mail.to, mail.subject) == (["expert@example.org"], "2 cases to review in MotorLens")
    private = ["Pilot", "SECRET", "taps", "slow", "Expert", cases[0].short_id]
    assert [word for word in private if word in mail.body] == []

    expert.post(reverse("digest"))
    expert.post(reverse("digest"), {"wanted": ""})
    let_hours_pass(23)
    assert len(mailoutbox) == 1
    let_hours_pass(1)
    assert len(mailoutbox) == 2
    assert logged("digest_changed", "wanted") == [True, True, False, True]


@pytest.mark.parametrize("end", ["turned off", "deactivated"])
def test_a_digest_stops(end, expert, make_case, mailoutbox):
    make_case()
    if end == "deactivated":
        account_command("deactivate", "expert@example.org")
    else:
        expert.post(reverse("digest"))
    digests.send_digests()
    assert mailoutbox == []


def test_of_two_workers_that_find_a_digest_due_one_sends(
    expert, make_case, mailoutbox, monkeypatch
):
    make_case()
    count = digests._waiting_for

    def overtaken(user):
        monkeypatch.setattr(digests, "_waiting_for", count)
        digests.send_digests()
        return count(user)

    monkeypatch.setattr(digests, "_waiting_for", overtaken)
    digests.send_digests()
    assert len(mailoutbox) == 1


class Relay(StreamRequestHandler):
    """As much of SMTP as takes a message, with no encryption."""

    def handle(self):
        self.wfile.write(b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.taken.append(email.message_from_bytes(content))
            self.wfile.write(b"250 OK\r\n")


@pytest.mark.parametrize(("scheme", "arrives"), [("smtp+plain", True), ("smtp", False)])
def test_mail_goes_unencrypted_only_if_the_site_says_so(scheme, arrives, settings, monkeypatch):
    with TCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.taken = []
        Thread(target=relay.handle_request, daemon=True).start()
        url = f"{scheme}://127.0.0.1:{relay.server_address[1]}?from=motorlens@example.org"
        monkeypatch.setenv("MOTORLENS_MAIL_URL", url)
        settings.MAIL_SENDER, mailer = environment.mail_server()
        settings.MAILERS = {"default": mailer}
        assert send("owner@example.org", "account/mail/reset.txt", {"link": "here"}) == arrives
    headers = [(mail["From"], mail.get_content_type()) for mail in relay.taken]
    assert headers == [("motorlens@example.org", "text/plain")] * arrives
