from uuid import UUID

from allauth.account.adapter import get_adapter
from django import forms
from django.http import HttpRequest

from reviewapp.forms import submitted
from reviewapp.signoff.models import Signature
from reviewapp.studies.access import signed_in


class IdsField(forms.TypedMultipleChoiceField):
    def __init__(self) -> None:
        super().__init__(coerce=UUID, required=False)

    def valid_value(self, value: str) -> bool:
        return True  # Whether each may be signed is settled under the log's lock.


class SignatureForm(forms.Form):
    grounds = IdsField()
    meaning = forms.ChoiceField(
        label="Meaning of your signature", choices=Signature.Meaning.choices
    )
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(submitted(request))
        self._request = request

    def clean_password(self) -> None:
        """Through allauth, so that wrong guesses count towards the sign-in throttle."""
        user, password = signed_in(self._request), self.cleaned_data["password"]
        if get_adapter().authenticate(self._request, email=user.email, password=password) != user:
            raise forms.ValidationError("That is not your password. Nothing was signed.")
