"""Real parts for these tests: brokers, a certificate authority and tokens. LANEWAY_TEST_BROKER and
LANEWAY_TEST_LANECTL name the programs."""

import atexit
import base64
import hmac
import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_S = 60
BUILT = Path(__file__).parents[2] / "build/bin"
BROKER = os.environ.get("LANEWAY_TEST_BROKER", BUILT / "lanewayd")
CLI = os.environ.get("LANEWAY_TEST_LANECTL", BUILT / "lanectl")
NEUTRAL = {k: v for k, v in os.environ.items() if re.fullmatch("PATH|LD_.*|.*SAN_.*", k)}


def scratch():
    """A folder that is removed at exit, and that a database's own user can enter."""
    folder = Path(tempfile.mkdtemp(prefix="laneway-"))
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def run(*command, **environment):
    return subprocess.run(command, env=NEUTRAL | environment, capture_output=True, text=True,
                          timeout=PATIENCE_S, check=False)


def token(secret, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    text = encoded(b'{"alg":"HS256"}') + b"." + encoded(json.dumps(claims).encode())
    return (text + b"." + encoded(hmac.digest(secret.encode(), text, "sha256"))).decode()


class Authority:
    """A private certificate authority, whose own certificate is in `file`."""

    def __init__(self):
        self.folder = scratch()
        self.file, self.key = self._make("authority", "-addext", "keyUsage=keyCertSign")

    def issue(self, name, subject="IP:127.0.0.1"):
        """Gives the files of a certificate and of its key."""
        return self._make(name, "-CA", self.file, "-CAkey", self.key, "-addext",
                          f"subjectAltName={subject}", "-addext", "basicConstraints=CA:FALSE")

    def _make(self, name, *options):
        files = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        made = run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-noenc",
                   "-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1], *options)
        assert made.returncode == 0, made.stderr
        return files


class Broker:
    """A lanewayd on a free loopback port, which has started or has exited. As a context manager
    it is stopped at the end. `tls` is what its client trusts."""

    def __init__(self, tls=None, **settings):
        folder = scratch()
        self.tls = tls
        self.log_file = folder / "log"
        self.data = folder / "data"
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [BROKER, "--port=0", f"--data-dir={self.data}"], stdout=log, stderr=log,
                env=NEUTRAL | {"HOME": folder} | settings)
        atexit.register(self.stop)
        banner = re.compile(r"listening on (https?://127\.0\.0\.1:(\d+))\s")
        eventually(lambda: self.process.poll() is not None or banner.search(self.log))
        found = banner.search(self.log)
        self.url, self.port = (found[1], int(found[2])) if found else (None, None)

    def __enter__(self):
        assert self.port, self.log
        return self

    def __exit__(self, kind, *_):
        code = self.stop()
        assert kind or code == 0, f"the broker exited with {code}:\n{self.log[-2000:]}"

    @property
    def log(self):
        return self.log_file.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_S,
                                               context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def call(self, method, target, body=None, headers=None):
        """Gives the reply, with its content in `body`. A dictionary is sent as JSON."""
        connection = self.connect()
        connection.request(method, target, json.dumps(body) if isinstance(body, dict) else body,
                           headers or {})
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def push(self, queue, payloads, headers=None):
        """Each payload goes to a partition of its own."""
        items = [{"queue": queue, "partition": str(i), "payload": payload}
                 for i, payload in enumerate(payloads)]
        reply = self.call("POST", "/api/v1/push", {"items": items}, headers)
        assert reply.status == 201, reply.body

    def pop(self, queue, headers=None):
        reply = self.call("GET", f"/api/v1/pop/queue/{queue}?partitions=0&autoAck=true", None, headers)
        assert reply.status == 200, reply.body
        return [message["data"] for message in json.loads(reply.body)["messages"]]
