from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from reviewapp.accounts.credentials import change_password, find_account


class Command(BaseCommand):
    """Takes the place of Django's command, which would leave no entry in the log."""

    help = "Set a new password for someone who has forgotten theirs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        user = find_account(email)
        if user is None:
            raise CommandError(f"No account has the address {email}.")
        password = getpass("New password: ")
        try:
            validate_password(password)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        change_password(user, password, actor=None)
        self.stdout.write("The password is changed.")
