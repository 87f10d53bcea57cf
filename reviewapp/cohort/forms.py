from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from reviewapp.analysis.models import Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.cohort import listing
from reviewapp.review.blinding import is_blinded
from reviewapp.review.triage import Reason
from reviewapp.studies.models import Member

NEWEST_FIRST = "-added"
TO_FILM_AGAIN = "refilm"


class FilterForm(forms.Form):
    """A blinded expert can neither sort by confidence nor filter by the reason for review."""

    q = forms.CharField(required=False, max_length=255)
    state = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(required=False)
    sort = forms.ChoiceField(required=False)

    def __init__(self, data: QueryDict, member: Member) -> None:
        super().__init__(data)
        self.member, self.study, blinded = member, member.study, is_blinded(member)
        self.sorts = [key for key in listing.SORTS if not (blinded and key == "confidence")]
        findings = [] if blinded else [(TO_FILM_AGAIN, "Poor quality")]
        self._offer("state", "Any state", [*listing.STATE_NAMES.items(), *findings])
        self._offer("kind", "Any assessment", [(k, each.title) for k, each in ASSESSMENTS.items()])
        self._offer("sort", "", [(sign + key, key) for key in self.sorts for sign in ("", "-")])
        self.is_valid()  # Whatever is not valid is left out.

    @property
    def order(self) -> str:
        return self.cleaned_data.get("sort") or NEWEST_FIRST

    @property
    def is_narrowed(self) -> bool:
        return any(self.cleaned_data.get(name) for name in ("q", "state", "kind"))

    def recordings(self) -> QuerySet[Recording]:
        asked, found = self.cleaned_data.get, self.study.recordings.all()
        if term := asked("q"):
            found = listing.matching(self.member, found, term)
        if kind := asked("kind"):
            found = found.filter(kind=kind)
        if asked("state") == TO_FILM_AGAIN:
            poor = self.study.cases.filter(reason__in=[Reason.NO_PREDICTION, Reason.UNDERMINED])
            found = listing.of_cases(found, poor)
        elif state := asked("state"):
            found = listing.in_state(self.study, found, listing.State(state))
        if "participant" in self.order:  # Always true, but then an index gives the order.
            found = found.filter(participant__study=self.study, participant__key__gte="")
        return listing.in_order(found, self.order)

    def _offer(self, name: str, blank: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name] = forms.ChoiceField(choices=[("", blank), *choices], required=False)
        self.fields[name].widget.attrs["aria-label"] = blank.removeprefix("Any ").title()
