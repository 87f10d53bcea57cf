"""A small OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT_ID, CLIENT_SECRET = "motorlens", "a secret that only the two servers know"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.issuer = f"http://localhost:{self.server_port}"
        self.claims, self.grants = {}, {}
        self.environment = {
            "MOTORLENS_OIDC_ISSUER": self.issuer,
            "MOTORLENS_OIDC_CLIENT_ID": CLIENT_ID,
            "MOTORLENS_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        if url.path == "/authorize":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            self.server.grants[code] = asked
            answer = urlencode({"code": code, "state": asked["state"]})
            self.answer({}, 302, Location=f"{asked['redirect_uri']}?{answer}")
        elif url.path == "/userinfo":
            self.answer(self.server.claims)
        else:
            names = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            endpoints = {f"{name}_endpoint": f"{issuer}/{path}" for name, path in names.items()}
            self.answer(endpoints | {"issuer": issuer, "jwks_uri": f"{issuer}/keys"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = self.server.grants.pop(form["code"], {}).get("code_challenge")
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (challenge, form["client_secret"]) != (proof.decode().rstrip("="), CLIENT_SECRET):
            self.answer({"error": "invalid_grant"}, 400)
            return
        now = int(time.time())
        frame = {"iss": self.server.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        key = jwt.Key.load(CLIENT_SECRET, "HS256")
        identity = jwt.encode(frame | self.server.claims, key, "HS256")
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": identity})

    def answer(self, document, status=200, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *arguments):
        pass
