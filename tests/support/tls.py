"""A certificate for 127.0.0.1 that is its own CA."""

import ssl
import subprocess


def self_signed(folder):
    """The key's file, the certificate's (ca.pem), and a server's context."""
    key, certificate = folder / "key.pem", folder / "ca.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return key, certificate, context
