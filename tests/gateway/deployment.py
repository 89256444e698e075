"""A PostgreSQL, cells and gateways, all run from the program that LANEWAY_TEST_BROKER names."""

import itertools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "openapi"))

from localbroker import PATIENCE_S
from tenant import SECRET, Ask, Tenant

FEATURES = ["kv", "streams", "timers", "traces"]


def eventually(produce):
    """The first true value that `produce` gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := produce()):
        assert time.monotonic() < deadline, f"{produce} stayed false"
        time.sleep(0.02)
    return value


def literal(value):
    """As SQL."""
    if value is None:
        return "NULL"
    text = json.dumps(value) if isinstance(value, dict) else str(value)
    if isinstance(value, list):
        text = "{" + ",".join(map(json.dumps, value)) + "}"
    return "'" + text.replace("'", "''") + "'"


def environment(**more):
    return {k: v for k, v in os.environ.items() if re.fullmatch("PATH|HOME|LD_.*|.*SAN_.*", k)} | more


class Server:
    """A lanewayd on a free port. Its `url` waits until it listens."""

    def __init__(self, *arguments, env=None):
        self._log = tempfile.TemporaryFile("a+")
        self._url = None
        self.process = subprocess.Popen(
            [os.environ["LANEWAY_TEST_BROKER"], *arguments, "--port=0"], env=environment(**env or {}),
            stdout=subprocess.PIPE, stderr=self._log, text=True)

    @property
    def url(self):
        if not self._url:
            found = re.search(r"https?://127\.0\.0\.1:\d+", self.process.stdout.readline())
            assert found, f"it did not start: {self.log}"
            self._url = found[0]
        return self._url

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            assert self.process.wait(PATIENCE_S) == 0, f"it exited with {self.process.returncode}: {self.log}"

    def close(self):
        with self._log, self.process.stdout:
            self.stop()


class Cluster(Tenant):
    """A client of one cluster, by default with a key that has every scope."""

    def __init__(self, deployment, slug, made, gateway, token):
        super().__init__(gateway.url, {"Host": f"{slug}.laneway.test"} | ({"Authorization": f"Bearer {token}"} if token else {}))
        self.deployment, self.slug, self._made, self._gateway = deployment, slug, made, gateway
        self.id, self.tenant_id, self.key = made["cluster_id"], made["tenant_id"], token
        deployment.exits.callback(self.close)

    def call(self, method, path, body=None, token=None, headers=None):
        """One request on a connection of its own. An empty token sends none."""
        client = self.using(self.key if token is None else token)
        client.headers |= headers or {}
        try:
            return client.send(Ask(method, path, body))
        finally:
            client.close()

    def using(self, token):
        return Cluster(self.deployment, self.slug, self._made, self._gateway, token)

    def through(self, gateway):
        return Cluster(self.deployment, self.slug, self._made, gateway, self.key)

    def with_key(self, name, *scopes):
        return self.using(json.loads(self.deployment.run("make_api_key", self.id, name, list(scopes)))["key"])


class Deployment:
    """Use it in a `with`. Cell n is `c<n>`, and its brokers are `brokers[n]`. `flags` and `env` go to
    `gateway`. The cells and the gateway have a database each, in the PostgreSQL of `keeper`, which is
    a broker without tenancy."""

    def __init__(self, cells=1, brokers=1, flags=(), env=None):
        self.exits = ExitStack()
        self._plan = (cells, brokers, flags, env)
        self._serial = itertools.count()

    def __enter__(self):
        cells, brokers, flags, env = self._plan
        with self.exits:
            self.directory = self.exits.enter_context(tempfile.TemporaryDirectory(prefix="laneway-gw-"))
            # Under root, the database runs as another user.
            os.chmod(self.directory, 0o755)
            self.keeper = self.start(f"--data-dir={self.directory}/pg")
            assert self.keeper.url
            for name in ["gateway"] + [f"c{n}" for n in range(cells)]:
                self.sql(f"CREATE DATABASE {name}", "postgres")
            self.gateway = self.start_gateway(*flags, env=env)
            self.brokers = [[self.start_broker(f"c{n}") for _ in range(brokers)] for n in range(cells)]
            assert self.gateway.url
            for n, cell in enumerate(self.brokers):
                self.add_cell([broker.url for broker in cell], f"c{n}")
            self.run("create_plan", "open", {"features": FEATURES})
            self.exits = self.exits.pop_all()
        return self

    def __exit__(self, *failure):
        self.exits.close()

    def address(self, database="gateway"):
        socket = Path(self.directory, "pg/postgres/postmaster.pid").read_text().splitlines()[4]
        return f"host={socket} user=laneway dbname={database}"

    def sql(self, text, database="gateway"):
        done = subprocess.run(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", text, self.address(database)],
                              env=environment(PGOPTIONS="-c search_path=laneway_gateway"), capture_output=True, text=True)
        assert done.returncode == 0, f"{text}: {done.stderr}"
        return done.stdout.strip()

    def run(self, function, *arguments):
        """Calls a function of the gateway's schema."""
        return self.sql(f"SELECT {function}({', '.join(map(literal, arguments))})")

    def unique(self, stem):
        return f"{stem}-{next(self._serial)}"

    def folder(self, stem):
        return Path(self.directory, self.unique(stem))

    def start(self, *arguments, env=None):
        server = Server(*arguments, env=env)
        self.exits.callback(server.close)
        return server

    def start_broker(self, database, *flags):
        name = self.unique("broker-in-rack")
        return self.start(f"--database-url={self.address(database)}", f"--gateway-secret={SECRET}",
                          f"--data-dir={self.directory}/{name}", f"--server-id={name}", *flags)

    def start_gateway(self, *flags, env=None):
        return self.start("gateway", f"--database-url={self.address()}",
                          f"--data-dir={self.folder('gateway')}", *flags, env=env)

    def add_cell(self, urls, slug=None, secret=SECRET):
        slug = slug or self.unique("cell")
        self.run("create_cell", slug, urls, secret)
        return slug

    def add_cluster(self, slug=None, plan="open", overrides=None, cell="c0", password_hash=None):
        """With a tenant of the same name, whose admin is admin@<slug>.test. The plan `open` has no limits."""
        slug = slug or self.unique("shop")
        made = json.loads(self.sql(
            f"SELECT bootstrap_tenant('{slug}', '{slug}', '{slug}', '{plan}', cell_id('{cell}'), "
            f"'admin@{slug}.test', {literal(password_hash)});"
            + (f"SELECT FROM set_limit_override(cluster_id('{slug}'), {literal(overrides)})" if overrides else "")))
        return Cluster(self, slug, made, self.gateway, made["api_key"])
