"""Which model a study uses, and adding, promoting and finding its versions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from models.files import ModelFile, read_description
from pipeline.errors import InputError
from pipeline.types import Progress, ignore_progress
from reviewapp.analysis.files import local_copy, storing
from reviewapp.analysis.models import Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.models import Member, Study
from reviewapp.training.models import ModelVersion, Promotion


def in_use(study: Study, kind: str) -> ModelVersion | None:
    """None stands for the starter."""
    latest = study.promotions.filter(kind=kind).select_related("version").order_by("number").last()
    return latest.version if latest else None


def name_of(version: ModelVersion | None, kind: str) -> str:
    return version.name if version else ASSESSMENTS[kind].starter.version


def file_of(
    version: ModelVersion | None, kind: str, folder: Path, heartbeat: Progress = ignore_progress
) -> ModelFile:
    """A version's file or the starter's, on this machine. Any copy is made in `folder`."""
    if version is None:
        return ASSESSMENTS[kind].starter.file
    file = ModelFile.at(kind, local_copy(version.file, folder, heartbeat))
    if file.sha256 != version.sha256:
        raise InputError("model_changed", f"The stored file of {version} has been changed.")
    return file


def file_in_use(
    study: Study, kind: str, folder: Path, heartbeat: Progress = ignore_progress
) -> ModelFile:
    return file_of(in_use(study, kind), kind, folder, heartbeat)


def file_with_hash(
    study: Study, kind: str, sha256: str, folder: Path, heartbeat: Progress = ignore_progress
) -> ModelFile:
    """The model that made a prediction with this `model_sha256`."""
    version = study.model_versions.filter(kind=kind, sha256=sha256).first()
    if version is None and sha256 != ASSESSMENTS[kind].starter.sha256:
        raise InputError("no_model", "The model was the starter of another release of MotorLens.")
    return file_of(version, kind, folder, heartbeat)


def was_fitted(recording: Recording, model_sha256: str) -> bool:
    return recording.participant.model_versions.filter(sha256=model_sha256).exists()


@log.writing()
def promote(member: Member, kind: str, version: ModelVersion | None) -> None:
    """Use this version, or the starter, for later analyses. No case is changed."""
    study = member.study
    if (before := in_use(study, kind)) == version:
        return
    goes_back = version is None or version.promotions.exists()
    number = study.promotions.filter(kind=kind).count() + 1
    promotion = Promotion.objects.create(
        study=study, kind=kind, number=number, version=version, promoted_by=member.user
    )
    log.append(
        Action.MODEL_ROLLED_BACK if goes_back else Action.MODEL_PROMOTED,
        version or study,
        member.user,
        study.id,
        wrote=[promotion],
        model=name_of(version, kind),
        replaced=name_of(before, kind),
    )


def import_version(member: Member, path: Path) -> ModelVersion:
    """Check a file from another site in full, and keep it as a version that is not yet in use."""
    with stored_version(member, path, imported=True) as version, log.writing():
        save_new(version)
        log.append(
            Action.MODEL_IMPORTED,
            version,
            member.user,
            member.study_id,
            wrote=[version],
            sha256=version.sha256,
        )
    return version


@contextmanager
def stored_version(
    member: Member, path: Path, heartbeat: Progress = ignore_progress, **fields: Any
) -> Iterator[ModelVersion]:
    """Move a sound model file into storage, and give the row for the block to save."""
    description = read_description(path)
    assessment = ASSESSMENTS.get(description.kind)
    if assessment is None or description.pipeline_version != assessment.pipeline_version:
        message = "The model was trained on measurements that this release does not make."
        raise InputError("other_features", message)
    file = ModelFile.at(assessment.kind, path)
    assessment.load(file)
    version = ModelVersion(
        study=member.study,
        kind=file.kind,
        name=file.version,
        sha256=file.sha256,
        card=description.card,
        recipe=description.recipe,
        added_by=member.user,
        **fields,
    )
    with storing(path, "model", version.id, heartbeat) as version.file:
        yield version


def save_new(version: ModelVersion) -> None:
    if version.study.model_versions.filter(name=version.name).exists():
        raise InputError("same_model", f"The study already has this very model, as {version}.")
    version.save()
