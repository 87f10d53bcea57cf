"""Reading a site's environment variables. A bad one ends the command with a line that names it."""

import os
from importlib.util import find_spec
from math import inf
from typing import Any, NoReturn
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

LOOPBACK = ("127.0.0.1", "localhost")
MAIL_SCHEMES = ("smtp", "smtps", "smtp+plain")
MAIL_TIMEOUT_S = 10


def refuse(name: str, expected: str) -> NoReturn:
    # Django would hide an ImproperlyConfigured behind "Unknown command". The value may be a secret.
    raise SystemExit(f"{name} must be {expected}.")


def switch(name: str) -> bool:
    value = os.environ.get(name) or "0"
    if value not in ("0", "1"):
        refuse(name, "1 or 0")
    return value == "1"


def positive(name: str, default: float) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = 0
    if not 0 < value < inf:
        refuse(name, "a number above 0")
    return value


def site_url() -> str:
    """Where people reach the site, with no slash at the end. Empty if it is only on loopback."""
    expected = "an https address with no path, such as https://motorlens.example.org"
    url = _url("MOTORLENS_URL", expected)
    if url is None:
        return ""
    if url.scheme != "https" or url.path.strip("/") or url.query or url.username:
        refuse("MOTORLENS_URL", expected)
    return f"https://{url.netloc.lower().removesuffix(':443')}"


def shared_secret() -> str:
    secret = os.environ.get("MOTORLENS_SECRET_KEY", "")
    if secret and (len(secret) < 50 or len(set(secret)) < 5):  # What `check --deploy` asks.
        refuse("MOTORLENS_SECRET_KEY", "50 or more random characters: try `openssl rand -hex 32`")
    return secret


def file_store() -> dict[str, Any]:
    """Django's default storage: the data folder's, a shared folder, or a bucket."""
    place = os.environ.get("FILES_URL", "")
    if not place.startswith("s3://"):
        folder = place.removeprefix("file://")
        if folder and not folder.startswith("/"):
            refuse("FILES_URL", "a folder's full path, or like s3://BUCKET/PREFIX")
        backend = "django.core.files.storage.FileSystemStorage"
        return {"BACKEND": backend, "OPTIONS": {"location": folder or None}}
    if not find_spec("smart_open"):
        refuse("FILES_URL", "a folder, until the extra is installed: pip install 'motorlens[s3]'")
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        if not os.environ.get(name):  # Or boto3 would go looking for Amazon, or for credentials.
            refuse(name, "set along with an S3 FILES_URL")
    bucket, _, prefix = place.removeprefix("s3://").partition("/")
    options = {"bucket_name": bucket, "location": prefix.strip("/")}
    return {"BACKEND": "reviewapp.buckets.Bucket", "OPTIONS": options}


def mail_server() -> tuple[str, dict[str, Any]]:
    """The sender and Django's mailer, both empty if the site has none."""
    expected = "like smtp://USER:PASSWORD@HOST:587?from=motorlens@example.org"
    url = _url("MOTORLENS_MAIL_URL", expected)
    if url is None:
        return "", {}
    sender = parse_qs(url.query).get("from", [""])[0]
    if url.scheme not in MAIL_SCHEMES or "@" not in sender:
        refuse("MOTORLENS_MAIL_URL", expected)
    options = {
        "host": url.hostname,
        "port": url.port,
        "username": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "use_tls": url.scheme == "smtp",
        "use_ssl": url.scheme == "smtps",
        "timeout": MAIL_TIMEOUT_S,
    }
    return sender, {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": options}


def identity_providers() -> list[dict[str, Any]]:
    """The site's OpenID Connect provider, if it has one, as allauth's list of apps."""
    expected = "the provider's https address"
    issuer = _url("MOTORLENS_OIDC_ISSUER", expected)
    if issuer is None:
        return []
    if issuer.scheme != "https" and issuer.hostname not in LOOPBACK:
        refuse("MOTORLENS_OIDC_ISSUER", expected)
    for name in ("MOTORLENS_OIDC_CLIENT_ID", "MOTORLENS_OIDC_CLIENT_SECRET"):
        if not os.environ.get(name):
            refuse(name, "set along with MOTORLENS_OIDC_ISSUER")
    provider = {
        "provider_id": "site",
        "name": os.environ.get("MOTORLENS_OIDC_NAME") or "your organisation",
        "client_id": os.environ["MOTORLENS_OIDC_CLIENT_ID"],
        "secret": os.environ["MOTORLENS_OIDC_CLIENT_SECRET"],
        "settings": {
            "server_url": issuer.geturl().rstrip("/"),
            "oauth_pkce_enabled": True,
            # Or, on a shared computer, one click would undo a sign-out or an idle time-out.
            "auth_params": {"prompt": "login"},
        },
    }
    return [provider]


def _url(name: str, expected: str) -> SplitResult | None:
    if not (text := os.environ.get(name)):
        return None
    try:
        url = urlsplit(text)
        if url.hostname and url.port != 0:
            return url
    except ValueError:  # Such as a port that is no number.
        pass
    refuse(name, expected)
