"""A tenant's client. A tenant is a base URL and headers, whether of a broker or of a gateway."""

import base64
import http.client
import json
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode, urlsplit

from localbroker import PATIENCE_S

SECRET = "a-gateway-secret-of-thirty-two-bytes"


def gateway_headers(caller, tenant=None, role="admin", is_operator=False):
    """What a gateway sends to a broker. The tenant is a new one unless it is given."""
    headers = {"X-Laneway-Gateway-Secret": SECRET, "X-Queen-Tenant": tenant or str(uuid.uuid4()),
               "X-Laneway-Caller": quote(caller), "X-Laneway-Role": role}
    return headers | ({"X-Laneway-Operator": "true"} if is_operator else {})


@dataclass
class Ask:
    """A request. A path without a leading slash is under /api/v1. Bytes are sent as they are."""

    method: str
    path: str
    body: object = None
    query: dict = field(default_factory=dict)

    @property
    def target(self):
        path = self.path if self.path.startswith("/") else "/api/v1/" + self.path
        return path + ("?" + urlencode(self.query, quote_via=quote) if self.query else "")

    @property
    def content(self):
        is_json = self.body is not None and not isinstance(self.body, bytes)
        return json.dumps(self.body).encode() if is_json else self.body or b""

    def __str__(self):
        return f"{self.method} {self.target} {self.content.decode()}".rstrip()


def get(path, **query):
    return Ask("GET", path, None, query)


def post(path, body=None, **query):
    return Ask("POST", path, body, query)


def put(path, body):
    return Ask("PUT", path, body)


def delete(path):
    return Ask("DELETE", path)


def preview(action, **inputs):
    return post("ops/previews", {"action": action, **inputs})


def push(queue, payload, **members):
    return post("push", {"items": [{"queue": queue, "payload": payload, **members}]})


def timer(queue, key, payload, delay_ms=3_600_000):
    return {"op": "schedule", "queue": queue, "timerKey": key, "delayMs": delay_ms, "txn": key,
            "payload": base64.b64encode(json.dumps(payload).encode()).decode()}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def value(self):
        is_json = self.text and self.headers.get_content_type() == "application/json"
        return json.loads(self.text) if is_json else self.text


class Tenant:
    def __init__(self, url, headers):
        self.url = url
        self.headers = headers
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE_S)

    def close(self):
        self._connection.close()

    def send(self, ask):
        self._connection.request(ask.method, ask.target, ask.content or None, self.headers)
        reply = self._connection.getresponse()
        return Answer(reply.status, reply.headers, reply.read().decode(errors="replace"))

    def do(self, ask):
        """The body of an answer that must be a success."""
        answer = self.send(ask)
        assert answer.status < 400, f"{ask}: {answer.status} {answer.text[:300]}"
        return answer.value

    def until(self, condition, ask):
        """The body of the first answer that meets the condition."""
        deadline = time.monotonic() + PATIENCE_S
        while not condition(value := self.send(ask).value):
            assert time.monotonic() < deadline, f"{ask} still answers {str(value)[:500]}"
            time.sleep(0.05)
        return value

    def apply(self, previewing, reason=None):
        """Previews an action, applies it, and gives the operation once it is done."""
        shown = self.do(previewing)
        self.do(post("ops/operations", {"previewId": shown["id"], "confirm": shown["confirm"], "reason": reason}))
        operation = self.until(lambda o: o["state"] != "running", get(f"ops/operations/{shown['id']}"))
        assert operation["state"] == "done", f"{previewing}: {operation}"
        return operation
