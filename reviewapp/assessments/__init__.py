"""The only code that tells the kinds of recording apart."""

from reviewapp.assessments.base import Assessment
from reviewapp.assessments.gait import Gait
from reviewapp.assessments.tics import Tics
from reviewapp.assessments.voice import Voice

ASSESSMENTS: dict[str, Assessment] = {
    assessment.kind: assessment for assessment in (Tics(), Gait(), Voice())
}
