"""No secret appears in a broker's most talkative log, or in any reply that describes the broker."""

import ssl
import unittest
from pathlib import Path

import yaml

from parts import Authority, Broker, token
from postgres import PASSWORD, postgres

SECRET = "the-signing-secret-of-more-than-thirty-two-bytes"


def readable_paths():
    """Every GET that needs no name in its path."""
    text = (Path(__file__).parents[2] / "resources/openapi.yaml").read_text()
    paths = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["paths"]
    return [path for path, methods in paths.items() if "get" in methods and "{" not in path]


class SecretsTest(unittest.TestCase):
    def test_no_secret_is_logged_or_served(self):
        authority = Authority()
        certificate, key = authority.issue("both")
        tokens = [token(SECRET, role="admin", sub="ada"), token(SECRET, role="admin", exp=1),
                  token(SECRET, role="write-only"), token("another secret", role="admin")]
        admin = {"Authorization": "Bearer " + tokens[0]}
        settings = {"JWT_ENABLED": "true", "JWT_SECRET": SECRET, "LOG_LEVEL": "debug",
                    "LANEWAY_TLS_CERT_FILE": certificate, "LANEWAY_TLS_KEY_FILE": key,
                    "PG_SSL_ROOT_CERT": authority.file}
        unnamed = {"LANEWAY_ENCRYPTION_KEY": "5ec2e7" * 10 + "0123",
                   "LANEWAY_GATEWAY_SECRET": "the-gateway-secret-of-more-than-thirty-two-bytes",
                   "QUEEN_SYNC_SECRET": "the-secret-of-a-setting-without-effect"}
        secrets = [PASSWORD, SECRET, key.read_text().splitlines()[2], *unnamed.values(),
                   *(each.rsplit(".")[-1] for each in tokens)]

        seen = {}
        with postgres(certificate, key) as (port, _):
            url = f"postgres://postgres:{PASSWORD}@127.0.0.1:{port}/postgres"
            with Broker(ssl.create_default_context(cafile=authority.file), DATABASE_URL=url,
                        **settings, **unnamed) as broker:
                broker.push("orders", [1], admin)
                answered = 0
                for path in readable_paths():
                    reply = broker.call("GET", path, None, admin)
                    answered += reply.status == 200
                    seen[path] = str(reply.headers) + reply.body.decode(errors="replace")
                self.assertGreater(answered, 30)
                for index, refused in enumerate(tokens[1:]):
                    reply = broker.call("GET", "/status", None, {"Authorization": refused})
                    self.assertIn(reply.status, (401, 403))
                    seen[f"refusal {index}"] = reply.body.decode()
                # A header line without its colon has no name to quote.
                malformed = broker.connect()
                malformed.connect()
                with malformed.sock as stream:
                    stream.sendall(f"GET / HTTP/1.1\r\nX-Secret {SECRET}\r\n\r\n".encode())
                    seen["malformed"] = stream.recv(4096).decode()
            seen["log"] = broker.log
            seen["failed start"] = Broker(DATABASE_URL=url.replace("@", "-wrong@"), **settings).log
        self.assertIn("password authentication failed", seen["failed start"])
        self.assertIn("malformed header line", seen["malformed"])
        self.assertEqual([(where, secret) for where, text in seen.items() for secret in secrets
                          if secret in text], [])


if __name__ == "__main__":
    unittest.main()
