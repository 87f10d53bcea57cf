from django import forms

from reviewapp.assessments import ASSESSMENTS
from reviewapp.studies.forms import reference_choices


class UploadForm(forms.Form):
    """What the upload page says about each file that it sends."""

    kind = forms.ChoiceField(label="Assessment", choices=lambda: [(k, k) for k in ASSESSMENTS])
    file_name = forms.CharField(label="File name", max_length=255)
    code = forms.CharField(label="Participant", max_length=64)
    reference = forms.ChoiceField(
        label="Reference diagnosis", choices=reference_choices, required=False
    )

    def first_error(self) -> str:
        field = next(field for field in self if field.errors)
        return f"{field.label}: {field.errors[0]}"
