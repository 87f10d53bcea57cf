"""Plain-text mail, through the site's own server. It never holds anything that a user wrote."""

import logging
from collections.abc import Mapping

from django.conf import settings
from django.core.mail import get_connection, send_mail
from django.template.loader import render_to_string

TIMEOUT_S = 10

logger = logging.getLogger(__name__)


def send(address: str, template: str, context: Mapping[str, object]) -> bool:
    """The template's first line is the subject. Return whether the server took the message."""
    subject, body = render_to_string(template, context).split("\n", 1)
    server = dict(settings.MAIL_SERVER)
    sender = server.pop("sender")
    connection = get_connection(**server, timeout=TIMEOUT_S)
    try:
        send_mail(subject, body.lstrip(), sender, [address], connection=connection)
    except OSError as error:  # smtplib's errors are among these.
        logger.error("Mail could not be sent: %s", error)
        return False
    return True
