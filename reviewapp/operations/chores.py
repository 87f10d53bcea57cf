"""Periodic work. Web servers do some too, since their host may have no worker."""

import logging
import time
from collections.abc import Callable, Iterable

from django.db import close_old_connections

from reviewapp.analysis.files import clear_abandoned_scratch
from reviewapp.analysis.strays import remove_strays
from reviewapp.live import takes
from reviewapp.uploads import transfer

Chore = Callable[[], object]

ON_EVERY_HOST: tuple[Chore, ...] = (clear_abandoned_scratch, remove_strays, transfer.expire)

logger = logging.getLogger(__name__)


def do_each(chores: Iterable[Chore]) -> None:
    for chore in chores:
        try:
            close_old_connections()
            chore()
        except Exception:
            logger.exception("Part of the sweep failed, and will be tried again.")


def sweep_a_web_host() -> None:
    while True:
        time.sleep(takes.SWEEP_EVERY_S)
        do_each([takes.sweep, *ON_EVERY_HOST])
