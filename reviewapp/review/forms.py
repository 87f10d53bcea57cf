from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict

from models.evaluation.hybrid import OTHER, UNASSESSABLE
from reviewapp.assessments import ASSESSMENTS
from reviewapp.labels import verdict_labels
from reviewapp.review.models import Verdict
from reviewapp.review.verdicts import Effort

FIXED_KEYS = {OTHER: 8, UNASSESSABLE: 9}


class VerdictForm(forms.Form):
    note = forms.CharField(
        label="Note (optional)", required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )
    asks_second_opinion = forms.BooleanField(label="Ask for a second opinion", required=False)
    amends = forms.UUIDField(required=False, widget=forms.HiddenInput)
    spent_s = forms.FloatField(required=False, min_value=0, widget=forms.HiddenInput)
    played_s = forms.FloatField(required=False, min_value=0, widget=forms.HiddenInput)

    def __init__(
        self, data: QueryDict | None, kind: str, earlier: Verdict | None, reason: str = ""
    ) -> None:
        super().__init__(data)
        answers = sorted(verdict_labels(kind).items(), key=lambda answer: answer[0] != "control")
        self.fields["label"] = forms.ChoiceField(
            label="Your verdict", choices=answers, widget=forms.RadioSelect
        )
        self.scales = {key: asdict(s) for key, s in ASSESSMENTS[kind].severity_scales.items()}
        if self.scales:
            self.fields["severity"] = forms.FloatField(label="Severity (optional)", required=False)
        if earlier:
            self.initial = {"label": earlier.label, "amends": earlier.id, "note": reason}
            self.initial["severity"] = earlier.severity
            self.fields["note"].label = "Reason for the amendment"

    @property
    def keyed_answers(self) -> list[tuple[int, Any]]:
        """The queue mixes the assessments, so no key may be healthy in one and ill in another."""
        numbered = enumerate(self["label"], start=1)
        return [(FIXED_KEYS.get(each.data["value"], key), each) for key, each in numbered]

    @property
    def answer(self) -> dict[str, Any]:
        """The arguments of `record_verdict`."""
        answer = dict(self.cleaned_data)
        effort = Effort(answer.pop("spent_s"), answer.pop("played_s"))
        return answer | {"effort": effort}


class CorrectionForm(forms.Form):
    basis = forms.UUIDField()
    correction = forms.JSONField()
