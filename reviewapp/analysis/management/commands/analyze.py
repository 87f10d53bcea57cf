from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandError

from models.files import ModelFile
from models.results import Result
from pipeline.errors import InputError
from reviewapp.analysis import reports
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import HEIGHT_RANGE_CM, Assessment
from reviewapp.commands import FileCommand, progress_bar


class Command(FileCommand):
    help = "Analyse recordings. Needs no database or server, and stores nothing unless asked to."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="*", type=Path, metavar="FILE", help="or a folder")
        parser.add_argument(
            "--camera",
            metavar="DEVICE",
            help="record from a camera or a microphone, with live results, until Ctrl-C",
        )
        parser.add_argument("--kind", required=True, choices=ASSESSMENTS)
        parser.add_argument(
            "--height",
            type=float,
            metavar="CM",
            help="the participant's, for step length and speed",
        )
        parser.add_argument(
            "--model", type=Path, metavar="FILE", help="a study's model, in place of the starter"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument(
            "--out", type=Path, metavar="FOLDER", help="write a table and a plot for each recording"
        )

    def handle(self, paths: list[Path], camera: str | None, **options: Any) -> None:
        if bool(paths) == bool(camera):
            raise CommandError("Give either files or --camera.")
        if not camera:
            return self.analyse(paths, **options)
        from reviewapp.live.terminal import recorded

        assessment = ASSESSMENTS[options["kind"]]
        _height_m(options["height"])  # Refused before the participant is put to any trouble.
        model = _model(options["model"], assessment)
        with recorded(camera, assessment, model, options["out"]) as recording:
            return self.analyse([recording], **options)

    def analyse(self, paths: list[Path], kind: str, out: Path | None, **options: Any) -> None:
        assessment = ASSESSMENTS[kind]
        recordings = _recordings(paths, assessment)
        height_m = _height_m(options["height"])
        model = _model(options["model"], assessment)
        if out:
            out.mkdir(parents=True, exist_ok=True)

        results, errors = [], []
        for recording, stem in zip(recordings, reports.distinct_stems(recordings), strict=True):
            try:
                result = _analyse(recording, assessment, model, height_m)
            except InputError as error:
                errors.append(
                    {"file": str(recording), "code": error.code, "message": error.message}
                )
                continue
            results.append(reports.document(recording, assessment, result, model.version))
            if out:
                reports.write_files(out, stem, assessment, result)
            if not options["json"]:
                self.stdout.write(reports.summary(recording, assessment, result, model.version))

        if options["json"] and recordings != paths[:1]:
            self.write_json({"kind": kind, "results": results, "errors": errors})
        elif options["json"] and results:
            self.write_json(results[0])
        if errors:
            causes = (f"{reports.printable(error['file'])}: {error['message']}" for error in errors)
            raise CommandError("\n".join(causes))


def _recordings(paths: list[Path], assessment: Assessment) -> list[Path]:
    recordings = []
    for path in paths:
        if not path.is_dir():
            recordings.append(path)
        elif found := sorted(
            file
            for file in path.rglob("[!.]*")
            if file.suffix.lower() in assessment.suffixes and file.is_file()
        ):
            recordings += found
        else:
            raise CommandError(f"{reports.printable(path)}: The folder holds no recordings.")
    return recordings


def _height_m(height_cm: float | None) -> float | None:
    lowest, highest = HEIGHT_RANGE_CM
    if height_cm is not None and not lowest <= height_cm <= highest:
        raise CommandError(f"Give the height in centimetres, from {lowest} to {highest}.")
    return height_cm and height_cm / 100


def _model(path: Path | None, assessment: Assessment) -> ModelFile:
    if path is None:
        return assessment.starter.file
    model = ModelFile.at(assessment.kind, path)
    assessment.load(model)  # A bad file is refused before any recording is decoded.
    return model


def _analyse(
    recording: Path, assessment: Assessment, model: ModelFile, height_m: float | None
) -> Result:
    with (
        TemporaryDirectory() as scratch,
        progress_bar(reports.printable(recording.name)) as progress,
    ):
        measurement = Path(scratch, "measurement.zip")
        assessment.measure(recording, measurement, progress)
        result = assessment.predict(measurement, model)
    return replace(result, evidence=assessment.with_height(result.evidence, height_m))
