from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.forms import LoginForm
from allauth.mfa.base.forms import AuthenticateForm
from django import forms
from django.contrib.auth.password_validation import validate_password

from reviewapp.accounts.models import User


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 10 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password_again = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_password_again(self) -> str:
        again: str = self.cleaned_data["password_again"]
        if again != self.cleaned_data.get("password", again):
            raise forms.ValidationError("The two passwords differ.")
        return again


class AccountForm(NewPasswordForm):
    name = forms.CharField(
        label="Your name",
        max_length=100,
        help_text="Shown beside your verdicts and in the log.",
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
    )
    email = forms.EmailField(
        max_length=254,
        help_text="You sign in with it. MotorLens writes to you only if you ask it to.",
        widget=forms.EmailInput({"autocomplete": "username"}),
    )
    field_order = ["name", "email"]

    def unsaved_user(self) -> User:
        user = User(name=self.cleaned_data["name"], email=self.cleaned_data["email"])
        user.set_password(self.cleaned_data["password"])
        return user


class SignInForm(LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].widget.attrs["autofocus"] = True


class CodeForm(AuthenticateForm):  # type: ignore[misc]
    code = forms.CharField(
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "autofocus": True, "inputmode": "numeric"}
        )
    )


class AddressForm(forms.Form):
    email = forms.EmailField(
        max_length=254, widget=forms.EmailInput({"autocomplete": "username", "autofocus": True})
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “nightly export”.")
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        # Through allauth, so that guesses here are throttled and logged like any others.
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
