"""Users of a gateway, and a browser that holds each reply to resources/openapi-accounts.yaml."""

import base64
import hashlib
import http.client
import itertools
import json
import unittest
from dataclasses import dataclass
from functools import cache
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

import yaml

from deployment import Deployment
from description import SOURCE, Description

PASSWORD = "correct horse é&=+"
DESCRIPTION = Description(yaml.load(SOURCE.with_name("openapi-accounts.yaml").read_bytes(), yaml.CSafeLoader))
ADDRESSES = (f"198.18.{n // 250}.{n % 250 + 1}" for n in itertools.count())


@cache
def cheap_hash(password=PASSWORD):
    salt = b"sixteen bytes ok"
    parts = (salt, hashlib.scrypt(password.encode(), salt=salt, n=16, r=8, p=1, dklen=32))
    return "$scrypt$ln=4,r=8,p=1$" + "$".join(base64.b64encode(part).decode().rstrip("=") for part in parts)


def to_base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def from_base64url(text):
    return base64.urlsafe_b64decode(text + "==")


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def refusal(self):
        return self.status, self.json.get("code")


class Browser:
    """It keeps cookies and follows no redirect. Each claims an address of its own in X-Forwarded-For,
    so that the throttle of one test spares the others. It connects from `source`, on loopback."""

    def __init__(self, gateway, cluster=None, token=None, source="127.0.0.1"):
        self.port, self.source = urlsplit(gateway.url).port, source
        self.cookies = {}
        self.headers = {"X-Forwarded-For": next(ADDRESSES)}
        self.headers |= {"Host": f"{cluster}.laneway.test"} if cluster else {}
        self.headers |= {"Authorization": f"Bearer {token}"} if token else {}

    def send(self, method, target, body=None, form=None, headers=None):
        """A `body` that is bytes is sent as it is."""
        sent = self.headers | (headers or {})
        if self.cookies:
            sent["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        if form is not None:
            body, sent["Content-Type"] = urlencode(form).encode(), "application/x-www-form-urlencoded"
        elif body is not None and not isinstance(body, bytes):
            body, sent["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, 60, (self.source, 0))
        try:
            connection.request(method, target, body, sent)
            reply = connection.getresponse()
            answer = Answer(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

        for line in answer.headers.get_all("Set-Cookie", []):
            for name, cookie in SimpleCookie(line).items():
                self.cookies[name] = cookie.value
                if cookie["max-age"] == "0":
                    del self.cookies[name]
        if not target.startswith("/api/v1/"):
            faults = DESCRIPTION.reply_faults(method, target, answer.status,
                                              answer.headers.get("Content-Type", ""), answer.text)
            assert not faults, f"{method} {target}: {faults}"
        return answer

    def get(self, target, **options):
        return self.send("GET", target, **options)

    def post(self, target, body=None, **options):
        return self.send("POST", target, body, **options)

    def try_password(self, email, password=PASSWORD, **options):
        return self.post("/auth/login", form={"email": email, "password": password}, **options)

    def sign_in(self, email, password=PASSWORD):
        answer = self.try_password(email, password)
        assert answer.status == 303, answer
        return self


class AccountsTest(unittest.TestCase):
    """Its tests share a deployment, whose gateway trusts 127.0.0.1 as a proxy."""

    @classmethod
    def flags(cls):
        return []

    @classmethod
    def setUpClass(cls):
        cls.site = cls.enterClassContext(Deployment(flags=["--trusted-proxies=127.0.0.1", *cls.flags()]))
        cls.gateway = cls.site.gateway

    def add_cluster(self, **options):
        """Its `admin` is the e-mail address of its admin."""
        cluster = self.site.add_cluster(password_hash=cheap_hash(), **options)
        cluster.admin = f"admin@{cluster.slug}.test"
        return cluster

    def add_user(self, cluster, role=None):
        email = f"{self.site.unique('user')}@{cluster.slug}.test"
        self.site.sql(f"SELECT create_user('{cluster.tenant_id}', '{email}', '{cheap_hash()}');"
                      + (f"SELECT grant_cluster_role('{cluster.id}', '{email}', '{role}')" if role else ""))
        return email

    def browser(self, cluster=None, token=None, **options):
        return Browser(self.gateway, cluster and cluster.slug, token, **options)

    def signed_in(self, cluster, email=None):
        return self.browser(cluster).sign_in(email or cluster.admin)
