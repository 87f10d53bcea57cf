"""A daily email to experts who ask for it. A study's name can be a diagnosis, so it has none."""

from datetime import timedelta

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from reviewapp.accounts.mail import send
from reviewapp.accounts.models import Digest, User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.links import absolute
from reviewapp.review.blinding import open_to

BETWEEN_MAILS = timedelta(days=1)
BETWEEN_LOOKS = timedelta(hours=1)


@log.writing()
def set_digest(user: User, wanted: bool) -> None:
    digest = Digest.objects.filter(user=user).first() or Digest(user=user)
    if digest.is_wanted != wanted:
        digest.is_wanted = wanted
        digest.save(update_fields=None if digest._state.adding else ["is_wanted"])
        log.append(Action.DIGEST_CHANGED, user, user, None, wrote=[digest], wanted=wanted)


def send_digests() -> None:
    """Every worker calls this as it sweeps. Of those that race for a digest, one UPDATE matches."""
    if not settings.MAIL_SENDER:
        return
    now = timezone.now()
    due = Digest.objects.filter(is_wanted=True, due_at__lte=now)
    for digest in due.filter(user__is_active=True).select_related("user"):
        counts = _waiting_for(digest.user)
        pause = BETWEEN_MAILS if counts else BETWEEN_LOOKS
        if due.filter(pk=digest.pk).update(due_at=now + pause) and counts:
            context = {
                "cases": sum(counts),
                "studies": len(counts),
                "link": absolute(reverse("home")),
                "account": absolute(reverse("account")),
            }
            if not send(digest.user.email, "account/mail/digest.txt", context):
                return  # Do not hold up the sweep once for each expert.


def _waiting_for(user: User) -> list[int]:
    """The number of cases in each study that has some for this expert."""
    experts = [each for each in user.memberships.select_related("study") if each.is_expert]
    return [count for expert in experts if (count := open_to(expert).count())]
