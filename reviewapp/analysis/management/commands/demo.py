from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from reviewapp.analysis.demo import load_demo
from reviewapp.analysis.models import Job
from reviewapp.analysis.supervisor import WORKERS, Supervisor, prepare
from reviewapp.review.models import Case


class Command(BaseCommand):
    help = "Load the demo study of synthetic recordings, and wait until workers have analysed it."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        study = load_demo()
        active = study.jobs.filter(state__in=Job.ACTIVE)
        total = study.jobs.filter(task=Job.Task.DEMO).count()
        # Workers claim jobs from the database, so these and a running server's simply share them.
        with (
            Supervisor(WORKERS if active.exists() else []) as supervisor,
            tqdm(total=total, unit="recording", disable=None, leave=False) as bar,
        ):
            while active.exists():
                if not supervisor.tend():
                    raise CommandError("Stopped. The rest will be done when a worker next runs.")
                bar.update(study.cases.count() - bar.n)
        if failed := study.jobs.filter(state=Job.State.FAILED).first():
            raise CommandError(f"A {failed.task} job failed: {failed.error_message}")
        accepted = study.cases.filter(state=Case.State.ACCEPTED).count()
        waiting = study.cases.filter(state=Case.State.WAITING).count()
        self.stdout.write(
            f"The demo has {total} synthetic recordings: {accepted} accepted, {waiting} waiting "
            "for an expert. Open it from the application's first page."
        )
