"""Write this release's data folder, which every later one must open. All in it is synthetic."""

import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.callers import found_a_study
from benchmarks.servers import Site


def furnish():
    """Run inside the site."""
    from django.db import connection

    from models.files import Description, save_model
    from pipeline.annotations.marks import Mark
    from pipeline.synthetic.recordings import render_tics
    from pipeline.synthetic.vowels import Vowel
    from pipeline.synthetic.walks import render_walk
    from reviewapp.analysis.files import scratch_folder
    from reviewapp.annotations.revisions import revise
    from reviewapp.assessments import ASSESSMENTS
    from reviewapp.audit.witness import keep_checkpoint
    from reviewapp.review.verdicts import record_verdict
    from reviewapp.signoff.signing import sign
    from reviewapp.studies.models import Member
    from reviewapp.training import versions
    from reviewapp.withdrawals.withdrawing import withdraw
    from tests.pipeline.gait.tables import stride_rows, write_table
    from tests.reviewapp.conftest import run_jobs
    from tests.reviewapp.stations import add_file

    member = Member.objects.get()
    study = member.study
    with scratch_folder() as folder:
        for (
            kind,
            each,
        ) in ASSESSMENTS.items():  # As the study's own, since the starters will change.
            card = Description(kind, each.pipeline_version, "A copy of the starter.", {})
            save_model(folder / "model.zip", each.load(), card)
            versions.promote(member, kind, versions.import_version(member, folder / "model.zip"))
        render_tics(folder / "tics.mp4", "tourette", seed=1, duration_s=2)
        render_walk(folder / "gait.mp4", "control", seed=1, steps=4, passes=1)
        Vowel(duration_s=1.5).write(folder / "voice.wav")
        for seed in range(2):
            write_table(folder / f"gait.{seed}.ts", stride_rows(seed=seed))
        for number, path in enumerate(sorted(folder.iterdir())):
            add_file(study, path.read_bytes(), path.name, path.name.split(".")[0], f"SYN-{number}")
    run_jobs()
    for case in study.cases.all():
        first = record_verdict(case, member, "control", "A synthetic note")
        sign(
            member,
            [record_verdict(case, member, "other", "A reason", amends=first.id).id],
            "approval",
        )
    revise(study.cases.get(kind="tics"), member, [Mark(0, 500, "motor", "eyes")])
    withdraw(study.participants.get(code="SYN-0"), member.user, erase=True)
    run_jobs()
    keep_checkpoint()
    connection.close()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        site.call(found_a_study)
        site.manage("shell", "--no-imports", "-c", "from tests.releases.make import *; furnish()")
        with tarfile.open(
            Path(__file__).with_name(f"{version('motorlens')}.tar.xz"), "w:xz"
        ) as tar:
            for name in ("motorlens.sqlite3", "files", "secret-key", "checkpoint.json"):
                tar.add(site.home / name, name)
