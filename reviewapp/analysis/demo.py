"""The demo: one study of rendered recordings, which every account may explore in every role."""

from reviewapp.accounts.credentials import create_account
from reviewapp.accounts.models import User
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.studies.members import set_roles
from reviewapp.studies.models import Role, Study
from reviewapp.studies.setup import create_study


def load_demo() -> Study:
    """Create the study unless it exists. Workers then render and analyse its recordings."""
    files = [
        (kind, recording.file_name)
        for kind, assessment in ASSESSMENTS.items()
        for recording in assessment.demo_recordings()
    ]
    with log.writing():
        if study := Study.objects.filter(is_demo=True).first():
            return study
        study = create_study(Study(name="Demo study", is_demo=True), creator=None)
        for role in Role:
            set_roles(study, _stand_in(role), [role], actor=None)
        for number, (kind, file_name) in enumerate(files, start=1):
            arguments = {"kind": kind, "file_name": file_name, "code": f"SYN-{number:02}"}
            jobs.enqueue(Job(study=study, task=Job.Task.DEMO, arguments=arguments))
    return study


def _stand_in(role: Role) -> User:
    user = User(name=f"Demo {role}", is_active=False, is_stand_in=True)
    user.email = f"{user.id}@demo.invalid"
    user.set_unusable_password()
    create_account(user)
    return user
