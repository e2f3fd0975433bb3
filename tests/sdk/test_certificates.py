import ssl
from pathlib import Path

import certifi

from satchel.certificates import trusted_certificates


def test_the_systems_authorities_are_trusted_unless_the_user_names_others(tmp_path, monkeypatch):
    one = tmp_path / "one.pem"
    first, end, _ = Path(certifi.where()).read_bytes().partition(b"-----END CERTIFICATE-----")
    one.write_bytes(first + end)
    monkeypatch.setattr(certifi, "where", lambda: str(one))
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)

    trusted = trusted_certificates().get_ca_certs(binary_form=True)

    assert set(trusted) >= set(ssl.create_default_context().get_ca_certs(binary_form=True))
    monkeypatch.setenv("SSL_CERT_FILE", str(one))
    assert len(trusted_certificates().get_ca_certs()) == 1
