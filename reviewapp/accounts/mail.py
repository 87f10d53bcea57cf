"""Plain-text mail, through the site's own server. It never holds anything that a user wrote."""

import logging
from collections.abc import Mapping

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def send(address: str, template: str, context: Mapping[str, object]) -> bool:
    """The template's first line is the subject. Return whether the server took the message."""
    subject, body = render_to_string(template, context).split("\n", 1)
    try:
        send_mail(subject, body.lstrip(), settings.MAIL_SENDER, [address])
    except OSError as error:  # smtplib's errors are among these.
        logger.error("Mail could not be sent: %s", error)
        return False
    return True
