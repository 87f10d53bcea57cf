"""A site beyond loopback: its variables, and a real server behind deploy/nginx.conf."""

import hashlib
import os
import re
import shutil
import socket
import ssl
import subprocess
from base64 import b64encode
from contextlib import closing, suppress
from http.client import HTTPSConnection
from urllib.parse import urljoin, urlsplit

import pytest
import requests

from benchmarks.servers import free_port, wait_for
from pipeline.synthetic.vowels import Vowel
from reviewapp import environment
from tests.needs import ROOT, need
from tests.reviewapp.stations import PASSWORD

READERS = {
    "MOTORLENS_URL": environment.site_url,
    "MOTORLENS_SECRET_KEY": environment.shared_secret,
    "MOTORLENS_MAIL_URL": environment.mail_server,
    "MOTORLENS_OIDC_ISSUER": environment.identity_providers,
    "MOTORLENS_REQUIRE_TOTP": lambda: environment.switch("MOTORLENS_REQUIRE_TOTP"),
    "MOTORLENS_IDLE_MINUTES": lambda: environment.positive("MOTORLENS_IDLE_MINUTES", 30),
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MOTORLENS_URL", "http://clinic.example.org"),
        ("MOTORLENS_URL", "clinic.example.org"),
        ("MOTORLENS_URL", "https://clinic.example.org/motorlens"),
        ("MOTORLENS_URL", "https://clinic.example.org:port"),
        ("MOTORLENS_SECRET_KEY", "too short"),
        ("MOTORLENS_MAIL_URL", "smtp://user:hidden@mail.example.org"),
        ("MOTORLENS_MAIL_URL", "imap://mail.example.org?from=a@example.org"),
        ("MOTORLENS_OIDC_ISSUER", "http://login.example.org"),
        ("MOTORLENS_OIDC_ISSUER", "https://login.example.org"),  # With no client.
        ("MOTORLENS_REQUIRE_TOTP", "yes"),
        ("MOTORLENS_IDLE_MINUTES", "-5"),
        ("MOTORLENS_IDLE_MINUTES", "nan"),
    ],
)
def test_a_bad_variable_is_named_but_not_quoted(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=name) as refusal:
        READERS[name]()
    assert value not in str(refusal.value)


def test_listening_beyond_loopback_needs_the_sites_address(site):
    with pytest.raises(AssertionError, match="set MOTORLENS_URL"):
        site.manage("serve", "--host", "0.0.0.0", "--port", "0")


def test_with_its_address_a_site_passes_the_deployment_checks(site):
    site.environment["MOTORLENS_URL"] = "https://motorlens.example.org/"
    site.environment["MOTORLENS_SECRET_KEY"] = os.urandom(32).hex()
    assert "no issues (0 silenced)" in site.manage("check", "--deploy")
    assert not (site.home / "secret-key").exists()


@pytest.fixture
def proxied(site, tmp_path):
    """A session that trusts the proxy's certificate. Only ports and paths differ from deploy/."""
    need(shutil.which("nginx"), "nginx")
    port = free_port()
    site.environment["MOTORLENS_URL"] = f"https://localhost:{port}"
    site.serve("--no-workers")
    site.port = int((site.home / "port").read_text())
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
        "-addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    servers = (ROOT / "deploy" / "nginx.conf").read_text()
    for theirs, ours in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "web:8000": f"127.0.0.1:{site.port}",
        "/etc/nginx/tls": str(tmp_path),
        "/var/log/nginx": str(tmp_path),
    }.items():
        servers = servers.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"user {tmp_path.owner()} {tmp_path.group()}; daemon off; pid nginx.pid; events {{}} "
        f"http {{ access_log off; {folders}\n{servers} }}"
    )

    def is_up():
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_for(is_up, seconds=10)
            with requests.Session() as browser:
                browser.trust_env, browser.verify = False, str(tmp_path / "certificate.pem")
                yield browser
        finally:
            nginx.terminate()


def submit(browser, url, **fields):
    browser.get(url)
    headers = {"Origin": re.match("https://[^/]+", url)[0], "X-Forwarded-For": "192.0.2.1"}
    fields["csrfmiddlewaretoken"] = browser.cookies["motorlens_csrf"]
    return browser.post(url, fields, headers=headers)


def check_uploads_stream(browser, uploads, path):
    made = submit(browser, urljoin(uploads, "/accounts/tokens/"), name="tus", password=PASSWORD)
    token = re.search(r'id="secret" value="([^"]+)"', made.text)[1]
    headers = {"Authorization": f"Bearer {token}", "Tus-Resumable": "1.0.0"}
    said = {"filename": b"vowel.wav", "kind": b"voice", "code": b"007"}
    Vowel().write(path)
    start = {
        "Upload-Length": str(path.stat().st_size),
        "Upload-Metadata": ",".join(f"{k} {b64encode(v).decode()}" for k, v in said.items()),
    }
    upload = browser.post(uploads, headers=headers | start).headers["Location"]
    chunk = headers | {"Content-Type": "application/offset+octet-stream", "Upload-Offset": "0"}

    # The application's own refusal of a 5 GB chunk comes back before the chunk has been sent.
    trust = ssl.create_default_context(cafile=browser.verify)
    with closing(HTTPSConnection(urlsplit(uploads).netloc, context=trust, timeout=10)) as link:
        huge = {"Content-Length": str(5 * 10**9), "Upload-Offset": "7"}
        link.request("PATCH", upload, b"the start", chunk | huge)
        assert link.getresponse().status == 409

    done = browser.patch(urljoin(uploads, upload), path.read_bytes(), headers=chunk)
    assert done.headers["Recording-SHA256"] == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_site_works_behind_the_example_proxy(site, proxied, tmp_path):
    address, first_account = site.links
    account = {"name": "Founder", "email": "founder@example.org"}
    home = submit(proxied, first_account, **account, password=PASSWORD, password_again=PASSWORD)
    assert "Create a study" in home.text
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert {cookie.secure for cookie in proxied.cookies} == {True}
    assert site.sql("SELECT content FROM audit_annex WHERE content LIKE '%network%'") == [
        ('{"network_address":"127.0.0.1"}',)
    ]

    study = submit(proxied, f"{address}studies/new/", name="Pilot").url
    members = re.sub(r"(studies/[^/]+/).*", r"\1members/", study)
    page = submit(proxied, members, email="guest@example.org", roles="expert")
    invitation = re.search(r'id="link" value="([^"]+)"', page.text)[1]
    assert invitation.startswith(f"{address}join/")
    assert proxied.get(invitation, params={"search": "P-0417"}).status_code == 200

    uploads = re.sub(r"(studies/[^/]+/).*", r"api/\1uploads/", study)
    check_uploads_stream(proxied, uploads, tmp_path / "vowel.wav")

    assert proxied.get(f"{address}metrics/").status_code == 404
    direct = proxied.get(f"http://127.0.0.1:{site.port}/", allow_redirects=False)
    assert direct.headers["Location"] == address
    access_log = tmp_path / "access.log"
    wait_for(lambda: "/metrics/" in access_log.read_text(), seconds=10)
    private = ["P-0417", invitation.split("/")[-2], first_account.split("/")[-2]]
    assert [word for word in private if word in access_log.read_text()] == []

    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(b"GET /?search=P-0417\r\n\r\n")  # gunicorn would quote this bad line.
        assert b"400" in connection.recv(100)
    assert "gunicorn.error" in site.output.read_text()
    assert "P-0417" not in site.output.read_text()
