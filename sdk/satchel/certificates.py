"""The certificates that Satchel trusts. Internal to Satchel."""

import os
import ssl

import httpx


def trusted_certificates() -> ssl.SSLContext:
    """Those of the operating system, where a company's or a home's own authority is, and those that httpx brings."""
    context = httpx.create_ssl_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):  # These name all that is trusted.
        context.load_default_certs()
    return context
