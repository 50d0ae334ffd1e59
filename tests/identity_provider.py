"""A mock OpenID Connect provider on loopback. It signs in whoever `claims` describe, with no page."""

import base64
import hashlib
import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = self.signing_key = RSAKey.generate_key(2048, {"kid": "1"})
        self.claims, self.userinfo, self.grants = {}, {}, {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked = provider.grants[code := uuid.uuid4().hex] = dict(parse_qsl(address.query))
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            return self._reply({}, 302, Location=back)
        ends = {f"{name}_endpoint": f"{provider.url}/{name}" for name in ("token", "userinfo")}
        ends |= {"authorization_endpoint": f"{provider.url}/authorize", "jwks_uri": f"{provider.url}/keys"}
        replies = {
            "/.well-known/openid-configuration": {"issuer": provider.url, **ends},
            "/keys": {"keys": [provider.key.as_dict(private=False)]},
            "/userinfo": {"sub": provider.claims.get("sub"), **provider.userinfo},
        }
        return self._reply(replies.get(address.path, {}))

    def do_POST(self):
        provider, form = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, now = provider.grants.pop(form["code"]), int(time.time())
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if proof.decode() != asked["code_challenge"]:
            return self._reply({"error": "invalid_grant"}, 400)
        claims = {"iss": provider.url, "aud": asked["client_id"], "nonce": asked["nonce"], "iat": now, "exp": now + 60}
        token = jwt.encode({"alg": "RS256", "kid": "1"}, claims | provider.claims, provider.signing_key)
        return self._reply({"access_token": "any", "token_type": "Bearer", "id_token": token})

    def _reply(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
