from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError

from pipeline.errors import InputError
from reviewapp.accounts import administration, resets
from reviewapp.accounts.credentials import find_account
from reviewapp.accounts.models import User

ACTIONS = {
    "deactivate": "close the account, and end its sessions and tokens",
    "reactivate": "open it again",
    "reset-link": "print a one-time link that sets a new password",
    "remove-totp": "turn two-step sign-in off, after a lost phone",
    "make-manager": "let it manage accounts",
    "make-coordinator": "let it coordinate a study whose coordinators have left",
}


class Command(BaseCommand):
    help = "Close or reopen an account, or help someone who is locked out of theirs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
        for name, purpose in ACTIONS.items():
            actions.add_parser(name, help=purpose).add_argument("email")
        actions.choices["make-coordinator"].add_argument(
            "study", type=UUID, help="the id in the address of the study's pages"
        )

    def handle(self, *args: Any, action: str, email: str, **options: Any) -> None:
        user = find_account(email)
        if user is None:
            raise CommandError(f"No account has the address {email}.")
        try:
            self.stdout.write(_perform(action, user, options))
        except InputError as error:
            raise CommandError(error.message) from error


def _perform(action: str, user: User, options: dict[str, Any]) -> str:
    match action:
        case "deactivate":
            administration.deactivate(user, None)
            return "The account is deactivated. Its sessions and tokens have ended."
        case "reactivate":
            administration.reactivate(user, None)
            return "The account is active. Its earlier sessions and tokens stay ended."
        case "reset-link":
            link = resets.make_link(user, given_by="command")
            return f"Pass this link to the account's owner. It works once, for an hour:\n  {link}"
        case "remove-totp":
            administration.remove_totp(user)
            return "Two-step sign-in is off, until the account's owner sets it up again."
        case "make-coordinator":
            administration.make_coordinator(user, options["study"])
            return "The account coordinates the study."
    administration.set_manager(user, None)
    return "The account manages accounts."
