import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pipeline.annotations.files import FORMATS
from pipeline.annotations.marks import Mark
from reviewapp.annotations.models import Revision
from reviewapp.annotations.revisions import latest, marks_at, revise
from reviewapp.annotations.summary import Count, summarise
from reviewapp.audit.models import Entry
from reviewapp.review.verdicts import record_verdict
from tests.reviewapp.conftest import browser_of, url

LIGHT, HEAVY = Mark(1000, 1500, "light", "thumb"), Mark(7000, 8000, "heavy")


def test_each_change_is_one_logged_version_and_any_can_be_restored(study, cast, make_case):
    case, expert = make_case(), browser_of(cast.expert.user)
    for change in [{"added": [LIGHT]}] * 2 + [{"added": [HEAVY], "removed": [LIGHT]}]:
        form = {name: json.dumps(marks) for name, marks in change.items()}
        answer = expert.post(url("annotate", study, case), form).json()
    assert answer["marks"] == [list(HEAVY)]
    expert.post(url("restore_marks", study, case.revisions.get(number=1)))
    assert [marks_at(each) for each in case.revisions.order_by("number")] == [
        [LIGHT],
        [HEAVY],
        [LIGHT],
    ]
    assert Entry.objects.filter(action="case.annotated").count() == 3


@pytest.mark.parametrize(
    "added",
    ["[", "7", '[[1.5, 2, "light", ""]]', '[[2, 1, "light", ""]]', '[[1, 10001, "light", ""]]',
     '[[1, 2, "=odd", ""]]', '[[1, 2, "light", "=odd"]]'],
)  # fmt: skip
def test_what_is_no_mark_is_refused(added, study, cast, make_case):
    page = url("annotate", study, make_case())
    assert browser_of(cast.expert.user).post(page, {"added": added}).status_code == 400
    assert not Revision.objects.exists()


def test_rates_are_over_the_checked_time(cast, make_case):
    case = make_case()
    unchecked = summarise(revise(case, cast.expert, [LIGHT, HEAVY]))
    assert unchecked.counts == [Count("light", 1, 6), Count("heavy", 1, 6)]
    assert (unchecked.free_s, unchecked.regions) == (0, [("thumb", 1)])
    checked = summarise(revise(case, cast.expert, [Mark(0, 5000, "checked")]))
    assert checked.counts == [Count("light", 1, 12), Count("heavy", 1, 0)]
    assert (checked.checked_s, checked.free_s) == (5, 4)


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_names_nobody_and_imports_whole(name, study, cast, make_case):
    case = make_case(code="TELLING", file_name="telling.json")
    revision = revise(case, cast.expert, [LIGHT, HEAVY])
    export = browser_of(cast.expert.user).get(
        url("export_marks", study, revision), {"format": name}
    )
    assert "telling" not in export.serialize().decode().lower()

    def upload(content):
        form = {"file": SimpleUploadedFile("marks", content)}
        founder = browser_of(cast.founder.user)
        return founder.post(url("import_marks", study, case), form, follow=True).text

    assert "Nothing was imported" in upload(b"\x89PNG\0\1\2")
    assert "as light tap, thumb (1)" in upload(export.content)
    assert marks_at(latest(case, cast.founder)) == [LIGHT, HEAVY]


def test_a_colleagues_marks_are_hidden_while_the_case_waits(study, cast, make_case):
    case = make_case()
    export = url("export_marks", study, revise(case, cast.expert, [LIGHT]))
    founder = browser_of(cast.founder.user)
    founder.post(url("reveal", study, case.recording))
    pages = [url("case", study, case), url("report", study, case), case.get_absolute_url()]
    assert not any("thumb (1)" in founder.get(page).text for page in pages)
    assert founder.get(export).status_code == 404
    assert browser_of(cast.coordinator.user).get(export).status_code == 200
    record_verdict(case, cast.expert, "slow")
    assert "thumb (1)" in founder.get(url("report", study, case)).text
