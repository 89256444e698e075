"""Holds the files of packaging/ to the real programs. LANEWAY_TEST_BROKER names the broker, and
LANEWAY_TEST_BUILD the build folder."""

import gzip
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import yaml

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
BROKER = os.environ["LANEWAY_TEST_BROKER"]
BUILD = Path(os.environ["LANEWAY_TEST_BUILD"])
KEPT = {k: v for k, v in os.environ.items() if re.fullmatch("PATH|HOME|LD_.*|.*SAN_.*", k)}
PATIENCE_S = 60


def output_of(*command):
    return subprocess.run(command, env=KEPT, check=True, stdout=subprocess.PIPE, text=True).stdout


def image_environment():
    line = re.search(r"^ENV (.*)", (PACKAGING / "docker/Dockerfile").read_text(), re.M)[1]
    return dict(word.split("=") for word in line.split())


class FilesTest(unittest.TestCase):
    def folder(self):
        directory = tempfile.TemporaryDirectory(prefix="laneway-packaging-")
        self.addCleanup(directory.cleanup)
        # Under root, the database runs as another user.
        os.chmod(directory.name, 0o755)
        return Path(directory.name)

    def start_broker(self):
        """Returns a function that calls it."""
        broker = subprocess.Popen([BROKER, "--port=0", f"--data-dir={self.folder()}/data"],
                                  env=KEPT, stdout=subprocess.PIPE, text=True)
        self.addCleanup(broker.communicate, timeout=PATIENCE_S)
        self.addCleanup(broker.terminate)
        url = re.search(r"http://\S+", broker.stdout.readline())[0]

        def call(path, body=None):
            data = body and json.dumps(body).encode()
            with build_opener(ProxyHandler({})).open(url + path, data, PATIENCE_S) as reply:
                return reply.read().decode()
        return call

    def test_the_server_installs_under_any_prefix(self):
        prefix = self.folder()
        output_of("cmake", "--install", BUILD, "--prefix", prefix, "--component", "server")
        self.assertRegex(output_of(prefix / "bin/lanewayd", "--version"), r"^lanewayd \d")
        self.assertEqual(gzip.decompress((prefix / "share/man/man1/lanectl.1.gz").read_bytes()).decode(),
                         output_of(prefix / "bin/lanectl", "docs"))
        self.assertIn("lanectl", output_of("bash", "-c", 'source "$0" && complete -p lanectl',
                                           prefix / "share/bash-completion/completions/lanectl"))

    def test_every_variable_is_a_setting(self):
        services = yaml.safe_load((PACKAGING / "docker/compose.yaml").read_text())["services"]
        files = [*PACKAGING.glob("server/*.env"), *BUILD.glob("packaging/*.service")]
        text = "".join(file.read_text() for file in files)
        used = set(re.findall(r"^(?:#|Environment=)([A-Z_]+)=", text, re.M))
        self.assertLessEqual({"DATABASE_URL", "LANEWAY_DATA_DIR"}, used)
        used |= set(image_environment()) - {"LANG"} | set(services["broker-1"]["environment"])
        listed = output_of(BROKER, "--help") + output_of(BROKER, "gateway", "--help")
        self.assertEqual(used - set(re.findall(r"\[([A-Z_]+)[]=]", listed)), set())

    def test_the_image_says_why_it_does_not_start(self):
        environment = KEPT | image_environment() | {"LANEWAY_DATA_DIR": str(self.folder())}
        ended = subprocess.run([BROKER, "--port=0"], env=environment, capture_output=True, text=True,
                               timeout=PATIENCE_S, check=False)
        self.assertEqual(ended.returncode, 1)
        self.assertRegex(ended.stderr, r"0\.0\.0\.0.*--jwt-enabled.*--allow-anonymous")

    def test_alerts_use_series_that_a_broker_serves(self):
        rules = yaml.safe_load((PACKAGING / "prometheus/alerts.yml").read_text())["groups"][0]["rules"]
        wanted = {name for rule in rules for name in re.findall(r"\b(?:laneway|queen)_\w+", rule["expr"])}
        self.assertIn("laneway_finding", wanted)

        call = self.start_broker()
        call("/api/v1/push", {"items": [{"queue": "orders", "payload": 1}]})
        call("/api/v1/pop/queue/orders?consumerGroup=billing&subscriptionMode=all")
        call("/api/v1/system/maintenance/pop", {"enabled": True})
        deadline = time.monotonic() + PATIENCE_S
        while missing := wanted - set(re.findall(r"^\w+", call("/metrics/prometheus"), re.M)):
            self.assertLess(time.monotonic(), deadline, f"never served: {missing}")
            # A console's question makes the broker count sooner.
            call("/api/v1/ops/findings")
            time.sleep(0.2)


if __name__ == "__main__":
    unittest.main()
