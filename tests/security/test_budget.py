"""What becomes of a pop that has to wait for memory, on a TLS listener."""

import json
import ssl
import unittest

from parts import Authority, Broker, eventually

PAYLOAD = "x" * 300_000


class BudgetTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        authority = Authority()
        certificate, key = authority.issue("broker")
        cls.broker = cls.enterClassContext(Broker(
            tls=ssl.create_default_context(cafile=authority.file), LANEWAY_REQUEST_MEMORY_MB="16",
            LANEWAY_TLS_CERT_FILE=certificate, LANEWAY_TLS_KEY_FILE=key))

    def stalled_upload(self):
        """Holds all the room for large bodies and replies until it is closed."""
        upload = self.broker.connect()
        self.addCleanup(upload.close)
        upload.request("POST", "/api/v1/push", headers={"Content-Length": 8 << 20, "Expect": "100-continue"})
        self.assertIn(b"100 Continue", upload.sock.recv(100))
        return upload

    def pending(self, queue):
        return json.loads(self.broker.call("GET", f"/api/v1/resources/queues/{queue}/depth").body)["pending"]

    def waiting_pop(self, queue):
        """Gives an autoAck pop that has moved the cursor, and the upload that keeps it waiting."""
        self.broker.push(queue, [PAYLOAD])
        upload = self.stalled_upload()
        self.assertEqual(self.pending(queue), 1)
        pop = self.broker.connect()
        self.addCleanup(pop.close)
        pop.request("GET", f"/api/v1/pop/queue/{queue}?autoAck=true")
        eventually(lambda: self.pending(queue) == 0)
        return pop, upload

    def test_it_is_answered_once_there_is_room(self):
        pop, upload = self.waiting_pop("patient")
        upload.close()
        self.assertEqual(json.load(pop.getresponse())["messages"][0]["data"], PAYLOAD)
        self.assertEqual(self.pending("patient"), 0)

    def test_a_client_that_gives_up_loses_nothing(self):
        pop, upload = self.waiting_pop("hasty")
        pop.close()
        eventually(lambda: self.pending("hasty") == 1)
        upload.close()
        again = self.broker.call("GET", "/api/v1/pop/queue/hasty?wait=true")
        self.assertEqual(again.status, 200)
        self.assertEqual(json.loads(again.body)["messages"][0]["data"], PAYLOAD)


if __name__ == "__main__":
    unittest.main()
