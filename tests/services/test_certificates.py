"""A loopback server whose certificate only the system's store vouches for, as behind TLS inspection."""

import ipaddress
import ssl
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from citewell import CitewellError
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.services.naming import named_model
from citewell.services.pages import fetch_page
from citewell.services.tracing import Tracer
from citewell.services.web_search import chosen_web_search
from citewell.settings import load_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the system's store is no file")


class Nod(ChatReply):
    agrees: bool


def write_certificate(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)


@pytest.fixture
def inspected(server, tmp_path, monkeypatch, waits):
    """Gives the server's address, and a call that puts its certificate in the system's store."""
    write_certificate(file := tmp_path / "certificate.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)

    def accept(plain=server._server.get_request):
        connection, client = plain()
        return context.wrap_socket(connection, server_side=True), client

    monkeypatch.setattr(server._server, "get_request", accept)
    url = server.url.replace("http:", "https:")
    for name in "GROQ_BASE_URL", "GEMINI_BASE_URL", "OLLAMA_BASE_URL", "TAVILY_BASE_URL", "LANGSMITH_ENDPOINT":
        monkeypatch.setenv(name, url)
    for name in "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE":
        monkeypatch.delenv(name, raising=False)
    server.script({"/search": {"results": []}, "/page": "<p>Hello", "/info": {"version": "0.12"}}, Nod={"agrees": True})
    store = ssl.get_default_verify_paths()._replace(cafile=str(file), openssl_cafile=str(file))
    return url, lambda: monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: store)


def call(service, url):
    if service == "page":
        return fetch_page(f"{url}/page", 5)
    if service == "tavily":
        return chosen_web_search(load_settings(web="tavily")).search("weather")
    model = named_model("model", load_settings(model=service))
    try:
        return ChatModel(model, 0, 512).decide(Nod, "Agree.", {})
    finally:
        model.close()


@pytest.mark.parametrize("service", ["groq", "gemini", "ollama", "tavily", "page"])
def test_a_certificate_is_refused_by_name_until_the_system_trusts_it(inspected, server, waits, service):
    url, trust = inspected
    with pytest.raises(CitewellError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        call(service, url)
    assert (server.seen, waits) == ([], [])
    trust()
    call(service, url)
    assert len(server.seen) == 1


def test_traces_trust_the_systems_certificates_too(inspected):
    url, trust = inspected
    trust()
    tracer = Tracer(load_settings())
    assert tracer._client.session.get(f"{url}/info", timeout=5).ok
    tracer.close()
