from dataclasses import asdict

from django import forms
from django.http import QueryDict

from reviewapp.assessments import ASSESSMENTS
from reviewapp.labels import verdict_labels


class VerdictForm(forms.Form):
    note = forms.CharField(
        label="Note (optional)", required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, data: QueryDict | None, kind: str) -> None:
        super().__init__(data)
        self.fields["label"] = forms.ChoiceField(
            label="Your verdict", choices=verdict_labels(kind).items(), widget=forms.RadioSelect
        )
        self.scales = {key: asdict(s) for key, s in ASSESSMENTS[kind].severity_scales.items()}
        if self.scales:
            self.fields["severity"] = forms.FloatField(label="Severity (optional)", required=False)
        self.order_fields(["label", "severity"])


class CorrectionForm(forms.Form):
    basis = forms.UUIDField()
    correction = forms.JSONField()
