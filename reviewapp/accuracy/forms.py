from django import forms

from models.evaluation.thresholds import CANDIDATES


class Assumptions(forms.Form):
    target = forms.FloatField(
        label="Target, in percent",
        min_value=50,
        max_value=100,
        help_text="The overall balanced accuracy to reach.",
    )
    expert_accuracy = forms.FloatField(
        label="Experts' accuracy, in percent",
        min_value=50,
        max_value=100,
        help_text="Assumed for every case that they review, hard ones too.",
    )
    minutes = forms.FloatField(label="Minutes for each case", min_value=0.01, max_value=600)


class ThresholdForm(forms.Form):
    threshold = forms.TypedChoiceField(choices=[(each, each) for each in CANDIDATES], coerce=float)
