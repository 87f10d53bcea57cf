"""A script's side of the API, and the account that it needs."""

import json
from base64 import b64encode
from typing import Any

import requests

from benchmarks.servers import Site

CHUNK = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}


def found_a_study() -> None:
    """Run inside the site. Prints a study's id, and the token of someone who holds every role."""
    from django.core.management import call_command

    from reviewapp.accounts.credentials import create_account
    from reviewapp.accounts.models import User
    from reviewapp.accounts.tokens import create_token
    from reviewapp.studies.models import Study
    from reviewapp.studies.setup import create_study

    call_command("migrate", verbosity=0)
    create_account(user := User(name="Founder", email="founder@example.org"))
    study = create_study(Study(name="Pilot", reading_mode="assisted"), user)
    print(json.dumps([str(study.id), create_token(user, "Script")]))


class Caller:
    def __init__(self, site: Site, study_and_token: tuple[str, str] | None = None) -> None:
        self.site = site
        known: tuple[str, str] = study_and_token or json.loads(site.call(found_a_study))
        self.study, token = known
        self.headers = {"Authorization": f"Bearer {token}"}

    def address(self, path: str) -> str:
        return f"{self.site.links[0]}api/studies/{self.study}/{path}"

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = self.headers | options.pop("headers", {})
        return requests.request(method, self.address(path), headers=headers, timeout=120, **options)

    def get(self, path: str) -> Any:
        answer = self.call("GET", path)
        answer.raise_for_status()
        return answer.json()

    def upload(self, content: Any, length: int | None = None, **said: str) -> requests.Response:
        """In one request."""
        metadata = ",".join(
            f"{key} {b64encode(text.encode()).decode()}" for key, text in said.items()
        )
        headers = CHUNK | {
            "Upload-Length": str(length or len(content)),
            "Upload-Metadata": metadata,
        }
        return self.call("POST", "uploads/", data=content, headers=headers)
