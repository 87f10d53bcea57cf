from dataclasses import fields

from django import forms

from pipeline.errors import InputError
from reviewapp.analysis.ingest import Details
from reviewapp.assessments import ASSESSMENTS
from reviewapp.studies.forms import reference_choices

DIGEST = r"^[0-9a-f]{64}\Z"


class UploadForm(forms.Form):
    """What a sender says about a file, in an upload's metadata."""

    filename = forms.CharField(label="File name", max_length=255)
    kind = forms.ChoiceField(label="Assessment", choices=lambda: [(k, k) for k in ASSESSMENTS])
    code = forms.CharField(label="Participant", max_length=64)
    reference = forms.ChoiceField(
        label="Reference diagnosis", choices=reference_choices, required=False
    )
    visit = forms.CharField(label="Visit", max_length=64, required=False)
    recorded_on = forms.DateField(label="Date", input_formats=["%Y-%m-%d"], required=False)
    condition = forms.CharField(label="Condition", max_length=100, required=False)
    bulk = forms.BooleanField(required=False)
    fingerprint = forms.RegexField(DIGEST, label="Fingerprint", required=False)
    sha256 = forms.RegexField(DIGEST, label="SHA-256", required=False)

    def details(self) -> Details:
        for field in self:
            if field.errors:
                raise InputError("bad_metadata", f"{field.label} ({field.name}): {field.errors[0]}")
        return Details(**{each.name: self.cleaned_data[each.name] for each in fields(Details)})
