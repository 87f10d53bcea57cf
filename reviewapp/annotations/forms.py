from typing import Any

from django import forms

from pipeline.annotations.marks import Mark


class MarksField(forms.JSONField):
    def clean(self, value: Any) -> list[Mark]:
        marks = super().clean(value) or []
        if not isinstance(marks, list) or not all(map(_is_mark, marks)):
            raise forms.ValidationError("These are not marks.")
        return [Mark(*mark) for mark in marks]


class ChangeForm(forms.Form):
    added = MarksField(required=False)
    removed = MarksField(required=False)


def _is_mark(value: object) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [int, int, str, str]
