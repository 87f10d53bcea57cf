from django.urls import reverse

from reviewapp.accounts.models import ApiToken
from reviewapp.accounts.tokens import user_of
from reviewapp.audit.models import Entry
from tests.reviewapp.conftest import PASSWORD, browser_of, make_user


def test_a_token_works_from_its_making_until_its_revocation(app, django_assert_num_queries):
    owner = make_user("owner")
    browser = browser_of(owner)
    form = {"name": "<b>export</b>", "password": PASSWORD}
    secret = browser.post(reverse("tokens"), form).context["secret"]
    assert user_of(secret) == owner
    with django_assert_num_queries(1):  # Its use was noted a moment ago.
        user_of(secret)
    token = ApiToken.objects.get()
    assert token.last_used_at
    assert [user_of(guess) for guess in ("", secret[:-1], token.digest, "\0\ud800")] == [None] * 4
    assert secret not in str(ApiToken.objects.values()[0])
    page = browser.get(reverse("tokens")).text
    assert secret not in page
    assert "&lt;b&gt;export" in page

    revoke = reverse("revoke_token", args=[token.id])
    assert browser_of(make_user("bystander")).post(revoke).status_code == 404
    assert user_of(secret) == owner
    browser.post(revoke)
    browser.post(revoke)
    assert user_of(secret) is None
    logged = Entry.objects.filter(action__startswith="account.token").order_by("number")
    assert [entry.summary for entry in logged] == ["Created an API token", "Revoked an API token"]


def test_a_token_needs_the_password_and_guesses_are_throttled(app):
    browser = browser_of(make_user("owner"))
    for _ in range(5):
        answer = browser.post(reverse("tokens"), {"name": "export", "password": "a guess"})
        assert "not your password" in answer.text
    assert "Too many" in browser.post(reverse("tokens"), {"name": "a", "password": PASSWORD}).text
    assert not ApiToken.objects.exists()
