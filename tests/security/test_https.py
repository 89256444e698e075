"""A broker with TLS, tokens and CORS, as curl, lanectl and Python's own client see it."""

import json
import shutil
import signal
import ssl
import unittest

from parts import CLI, Authority, Broker, eventually, run, scratch, token

SECRET = "a secret of more than thirty-two bytes"
PAGE = "https://app.example.com"


def bearer(**claims):
    return {"Authorization": "Bearer " + token(SECRET, **claims)}


class HttpsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.authority = Authority()
        cls.files = cls.authority.issue("first")
        cls.broker = cls.enterClassContext(Broker(
            tls=ssl.create_default_context(cafile=cls.authority.file),
            LANEWAY_TLS_CERT_FILE=cls.files[0], LANEWAY_TLS_KEY_FILE=cls.files[1],
            JWT_ENABLED="true", JWT_SECRET=SECRET, LANEWAY_CORS_ORIGINS=PAGE))

    def presented_name(self):
        connection = self.broker.connect()
        connection.connect()
        self.addCleanup(connection.close)
        return connection.sock.getpeercert()["subject"][0][0][1]

    def test_curl_needs_the_authority_and_https(self):
        def curl(url, *options):
            return run("curl", "--silent", "--noproxy", "*", url + "/health", *options)

        url = self.broker.url
        self.assertIn('"healthy"', curl(url, "--cacert", self.authority.file).stdout)
        self.assertIn('"healthy"', curl(url, "--cacert", self.authority.file, "--tls-max", "1.2").stdout)
        untrusted = 60
        self.assertEqual(curl(url, "--cacert", Authority().file).returncode, untrusted)
        self.assertIn("use an https:// URL", curl(url.replace("https", "http")).stdout)

    def test_lanectl_needs_the_authority(self):
        home = scratch()

        def lanectl(*words):
            return run(CLI, *words, HOME=home, LANEWAY_TOKEN=token(SECRET, role="admin"))

        refused = lanectl("queue", "list", "--server", self.broker.url)
        self.assertNotEqual(refused.returncode, 0)
        self.assertIn("certificate", refused.stderr)
        for words in (("config", "set-context", "cell", "--server", self.broker.url, "--ca-file", self.authority.file),
                      ("push", "typed", "--data", '{"n":7}', "--context", "cell")):
            done = lanectl(*words)
            self.assertEqual(done.returncode, 0, done.stderr)
        popped = lanectl("pop", "typed", "--context", "cell")
        self.assertEqual(json.loads(popped.stdout)["data"], {"n": 7})

    def test_a_large_message_passes_both_ways(self):
        payload = "".join(str(n) for n in range(600_000))
        self.broker.push("large", [payload], bearer(role="write-only", queues=["large"]))
        self.assertTrue(self.broker.pop("large", bearer(role="read-write")) == [payload])

    def test_sighup_reloads_and_does_not_stop(self):
        self.assertEqual(self.presented_name(), "first")
        self.broker.process.send_signal(signal.SIGHUP)
        eventually(lambda: "Reloaded the certificate" in self.broker.log)

        renewed = self.authority.issue("second")
        shutil.copy(renewed[0], self.files[0])
        self.broker.process.send_signal(signal.SIGHUP)
        eventually(lambda: "does not match" in self.broker.log)
        self.assertEqual(self.presented_name(), "first")
        shutil.copy(renewed[1], self.files[1])
        self.broker.process.send_signal(signal.SIGHUP)
        eventually(lambda: self.presented_name() == "second")

    def test_a_bad_pair_stops_the_start(self):
        broker = Broker(LANEWAY_TLS_CERT_FILE=self.files[0], LANEWAY_TLS_KEY_FILE=self.authority.key)
        self.assertEqual(broker.process.poll(), 1)
        self.assertIn("does not match", broker.log)

    def test_a_large_body_is_refused_before_it_is_sent(self):
        for headers, status in (({}, 401), (bearer(role="admin", exp=1), 401),
                                (bearer(role="read-only"), 403)):
            connection = self.broker.connect()
            self.addCleanup(connection.close)
            connection.request("POST", "/api/v1/push", headers=headers | {"Content-Length": "60000000"})
            self.assertEqual(connection.getresponse().status, status)

    def test_a_preflight_needs_no_token_and_a_page_can_read_a_refusal(self):
        asked = self.broker.call("OPTIONS", "/api/v1/push", None,
                                 {"Origin": PAGE, "Access-Control-Request-Method": "POST"})
        self.assertEqual((asked.status, asked.getheader("Access-Control-Allow-Origin")), (204, PAGE))
        refused = self.broker.call("POST", "/api/v1/push", "{}", {"Origin": PAGE})
        self.assertEqual((refused.status, refused.getheader("Access-Control-Allow-Origin")), (401, PAGE))


if __name__ == "__main__":
    unittest.main()
