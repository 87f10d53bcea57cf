from django.urls import include, path

from reviewapp.accounts.views.first_account import first_account
from reviewapp.accuracy.views import cases as accuracy_cases
from reviewapp.accuracy.views import dashboard, explorer
from reviewapp.analysis.views import cards, demo, playback, recordings, upload
from reviewapp.annotations import views as annotations
from reviewapp.api import root as api
from reviewapp.audit import downloads
from reviewapp.audit import views as audit
from reviewapp.cohort import views as cohort
from reviewapp.comparison import views as comparison
from reviewapp.exports import views as exports
from reviewapp.imports import views as imports
from reviewapp.live import views as live
from reviewapp.operations import monitoring
from reviewapp.review import evidence
from reviewapp.review import views as review
from reviewapp.signoff import views as signoff
from reviewapp.studies.views import members, participants, studies
from reviewapp.training import views as training
from reviewapp.withdrawals import views as withdrawals

within_study = [
    path("", studies.landing, name="study"),
    path("settings/", studies.settings, name="settings"),
    path("role/", demo.try_role, name="try_role"),
    path("members/", members.index, name="members"),
    path("members/<uuid:member_id>/", members.edit, name="member"),
    path("invitations/<uuid:invitation_id>/revoke/", members.revoke, name="revoke_invitation"),
    path("participants/", participants.index, name="participants"),
    path("participants/new/", participants.edit, name="new_participant"),
    path("participants/<uuid:participant_id>/", cohort.participant, name="participant"),
    path("participants/<uuid:participant_id>/edit/", participants.edit, name="edit_participant"),
    path("participants/<uuid:participant_id>/withdraw/", withdrawals.confirm, name="withdraw"),
    path("withdrawals/<uuid:withdrawal_id>/", withdrawals.receipt, name="withdrawal"),
    path("recordings/upload/", upload.page, name="upload"),
    path("recordings/record/", live.page, name="record"),
    path("recordings/record/codes/", live.codes, name="take_codes"),
    path("recordings/record/takes/", live.begin, name="begin_take"),
    path("recordings/record/takes/<uuid:upload_id>/", live.glance, name="glance"),
    path("recordings/", cohort.recordings, name="recordings"),
    path("recordings/act/", cohort.act, name="act_on_recordings"),
    path("recordings/export/", exports.index, name="exports"),
    path("recordings/export/<str:name>", exports.download, name="export"),
    path("recordings/import/", imports.page, name="import"),
    path("recordings/import/template/", imports.template, name="import_template"),
    path("recordings/import/alike/", imports.alike, name="alike_files"),
    path("recordings/import/preview/", imports.plan, {"start": False}, name="preview_import"),
    path("recordings/import/start/", imports.plan, {"start": True}, name="start_import"),
    path("recordings/<uuid:recording_id>/", recordings.detail, name="recording"),
    path("recordings/<uuid:recording_id>/reveal/", recordings.reveal, name="reveal"),
    path("recordings/<uuid:recording_id>/player/", playback.player, name="player"),
    path("recordings/<uuid:recording_id>/playback/", playback.stream, name="playback"),
    path("recordings/<uuid:recording_id>/overlay/", evidence.overlay, name="overlay"),
    path("recordings/<uuid:recording_id>/frames/", playback.frames, name="frames"),
    path("jobs/<uuid:job_id>/retry/", recordings.retry, name="retry"),
    path("queue/", review.queue, name="queue"),
    path("queue/next/", review.next_case, name="next_case"),
    path("queue/<uuid:case_id>/", review.read_case, name="case"),
    path("queue/<uuid:case_id>/skip/", review.skip, name="skip"),
    path("queue/<uuid:case_id>/lease/", review.renew_lease, name="lease"),
    path("queue/<uuid:case_id>/pull/", review.pull, name="pull"),
    path("cases/<uuid:case_id>/correct/", evidence.correct, name="correct"),
    path("cases/<uuid:case_id>/correction/", evidence.correction, name="correction"),
    path("queue/<uuid:case_id>/marks/", annotations.annotate, name="annotate"),
    path("queue/<uuid:case_id>/marks/import/", annotations.import_marks, name="import_marks"),
    path("marks/<uuid:revision_id>/", annotations.export, name="export_marks"),
    path("marks/<uuid:revision_id>/restore/", annotations.restore, name="restore_marks"),
    path("sign-off/", signoff.sign_off, name="sign_off"),
    path("sign-off/spot-checks/", signoff.more_spot_checks, name="more_spot_checks"),
    path("sign-off/<uuid:prediction_id>/pull/", signoff.pull_accepted, name="pull_accepted"),
    path("reports/<uuid:case_id>/", signoff.report, name="report"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/proof/", dashboard.proof, name="proof"),
    path("dashboard/agreement/", dashboard.agreement, name="agreement"),
    path("dashboard/cases/", accuracy_cases.index, name="accuracy_cases"),
    path("dashboard/thresholds/", explorer.explore_thresholds, name="explorer"),
    path("dashboard/thresholds/apply/", explorer.apply_threshold, name="apply_threshold"),
    path("comparisons/", comparison.index, name="comparisons"),
    path("comparisons/<uuid:comparison_id>/", comparison.detail, name="comparison"),
    path("models/", training.index, name="models"),
    path("models/jobs/", training.start, name="start_model_job"),
    path("models/jobs/<uuid:model_job_id>/", training.progress, name="model_job"),
    path("models/import/", training.import_model, name="import_model"),
    path("models/starter/promote/", training.promote, name="use_starter"),
    path("models/<uuid:version_id>/", training.detail, name="model_version"),
    path("models/<uuid:version_id>/promote/", training.promote, name="promote"),
    path("models/<uuid:version_id>/trial/", training.start_trial, name="start_trial"),
    path("models/<uuid:version_id>/file/", training.download, name="download_model"),
    path("models/cards/<slug:version_name>/", cards.version_card, name="version_card"),
    path("queue/suggestions/", training.suggestions, name="suggestions"),
    path("log/", audit.entries, name="log"),
    path("log/verification/", audit.verification, name="verification"),
    path("log/checkpoint/", downloads.checkpoint, name="checkpoint"),
    path("log/export/", downloads.export, name="export_log"),
    path("log/cases/<uuid:case_id>/", audit.trail, name="trail"),
    path("log/cases/<uuid:case_id>/reproduce/", audit.reproduce, name="reproduce"),
]

urlpatterns = [
    path("", studies.home, name="home"),
    path("api/", api.urls),
    path("health/", monitoring.health, name="health"),
    path("metrics/", monitoring.metrics, name="metrics"),
    path("demo/", demo.load, name="load_demo"),
    path("studies/new/", studies.create, name="new_study"),
    path("studies/<uuid:study_id>/", include(within_study)),
    path("models/<slug:kind>/", cards.card, name="model_card"),
    path("welcome/<str:token>/", first_account, name="first_account"),
    path("join/<str:token>/", members.join, name="join"),
    path("accounts/", include("reviewapp.accounts.urls")),
]
