"""What the commands have in common."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError
from tqdm import tqdm

from pipeline.errors import InputError
from pipeline.types import Progress


class FileCommand(BaseCommand):
    """Starts without Django's checks, and ends on bad input with one line that names the cause."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--force-color",
        "--no-color",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, OSError) as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database failed: {str(error).splitlines()[0]}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def write_json(self, document: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(document, allow_nan=False))


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shown on standard error, once the work has gone on for long enough to need it."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(
        desc=title, total=1, bar_format=layout, leave=False, delay=0.5, mininterval=0.25
    ) as bar:
        yield lambda share: bar.update(min(share, 1) - bar.n)
