from django.db.models import TextChoices


class Action(TextChoices):
    """What a log entry can record. The values are stored and hashed, so they never change."""

    ACCOUNT_CREATED = "account.created", "Created an account"
    PASSWORD_CHANGED = "account.password_changed", "Changed a password"
    STUDY_CREATED = "study.created", "Created the study"
    SETTINGS_CHANGED = "study.settings_changed", "Changed the settings"
    INVITED = "invitation.created", "Invited someone"
    INVITATION_REVOKED = "invitation.revoked", "Revoked an invitation"
    INVITATION_ACCEPTED = "invitation.accepted", "Accepted an invitation"
    ROLES_CHANGED = "member.roles_changed", "Set a member's roles"
    PARTICIPANT_ADDED = "participant.added", "Added a participant"
    PARTICIPANT_CHANGED = "participant.changed", "Changed a participant"
    UPLOADED = "recording.uploaded", "Added a recording"
    ANALYSED = "recording.analysed", "Analysed a recording"
    PLAYBACK_MADE = "recording.playback_made", "Made a playback copy"
    JOB_INTERRUPTED = "job.interrupted", "Queued an interrupted job again"
    JOB_FAILED = "job.failed", "Gave up on a job"
    JOB_RETRIED = "job.retried", "Retried a job"
    ROUTED = "case.routed", "Routed a case"
    SEEN = "case.seen", "Was shown cases"
    CORRECTED = "case.measurement_corrected", "Corrected a measurement"
    VERDICT_GIVEN = "case.verdict_given", "Gave a verdict"
    VERDICT_AMENDED = "case.verdict_amended", "Amended a verdict"
    COMPARISON_ASKED = "comparison.asked", "Asked for a comparison"
    COMPARED = "comparison.made", "Compared classifiers"
