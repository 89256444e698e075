"""The description is well formed, and the checks against it can fail."""

import base64
import json
import subprocess
import sys
import unittest
from pathlib import Path

import jsonschema

from description import JSON, Description

DESCRIPTION = Description()
ID = "0190c1de-7a00-7000-8000-000000000001"
MESSAGE = {
    "id": ID, "transactionId": "a", "data": {"any": "thing"}, "offset": 0, "deliveryAttempt": 1,
    "queue": "q", "partition": "p", "partitionId": ID, "consumerGroup": "g", "leaseId": ID,
    "createdAt": "2027-01-05T09:00:00.123456Z", "traceId": None, "producerSub": None,
}


def pop_reply(message):
    shared = {k: MESSAGE[k] for k in ("queue", "partition", "partitionId", "consumerGroup", "leaseId")}
    return json.dumps(shared | {"success": True, "partitionsClaimed": 1, "messages": [message]})


def pop_faults(body, status=200, content_type=JSON, target="/api/v1/pop/queue/q?batch=1"):
    return " ".join(DESCRIPTION.reply_faults("GET", target, status, content_type, body))


class CheckerTest(unittest.TestCase):
    def test_every_schema_is_valid_and_every_reference_resolves(self):
        for name, schema in DESCRIPTION.document["components"]["schemas"].items():
            with self.subTest(name):
                jsonschema.Draft202012Validator.check_schema(schema)
                DESCRIPTION.closed(schema)

    def test_operation_ids_are_unique(self):
        ids = [operation.definition["operationId"] for operation in DESCRIPTION.operations]
        self.assertCountEqual(ids, set(ids))

    def test_a_faithful_reply_passes(self):
        self.assertEqual(pop_faults(pop_reply(MESSAGE)), "")
        self.assertEqual(pop_faults("", status=204), "")
        self.assertEqual(pop_faults('{"error":"No"}', status=400), "")

    def test_a_departing_member_is_named(self):
        for word, message in {
            "surprise": MESSAGE | {"surprise": 1},
            "'offset' is a required": {k: v for k, v in MESSAGE.items() if k != "offset"},
            "offset": MESSAGE | {"offset": "0"},
            "queue": MESSAGE | {"queue": None},
            "createdAt": MESSAGE | {"createdAt": "2027-01-05 09:00"},
            "headers.n": MESSAGE | {"headers": {"n": 1}},
        }.items():
            with self.subTest(word):
                self.assertIn(word, pop_faults(pop_reply(message)))

    def test_a_departing_reply_fails(self):
        good = pop_reply(MESSAGE)
        self.assertIn("status 201", pop_faults(good, status=201))
        self.assertIn("text/html", pop_faults(good, content_type="text/html"))
        self.assertIn("not JSON", pop_faults(good[:-1]))
        self.assertIn("not described", pop_faults(good, target="/api/v1/peek"))
        self.assertIn("'error' is a required", pop_faults("{}", status=400))

    def test_a_departing_request_fails(self):
        faults = DESCRIPTION.request_faults
        self.assertEqual(faults("GET", "/api/v1/ops/queue?queue=q"), [])
        self.assertIn("required", faults("GET", "/api/v1/ops/queue")[0])
        self.assertIn("colour", faults("GET", "/api/v1/ops/queue?queue=q&colour=red")[0])
        self.assertIn("payload", faults("POST", "/api/v1/push", {"items": [{"queue": "q"}]})[0])

    def test_a_suite_fails_by_its_replies_or_by_itself(self):
        def run(message, exit_code):
            body = base64.b64encode(pop_reply(message).encode()).decode()
            record = json.dumps(["GET", "/api/v1/pop/queue/q", 200, JSON, body])
            suite = ["sh", "-c", 'echo "$1" >>"$LANEWAY_TEST_REPLIES"; exit "$2"', "sh"]
            checker = [sys.executable, "-B", Path(__file__).with_name("check_suite.py")]
            return subprocess.run([*checker, *suite, record, str(exit_code)], capture_output=True).returncode

        self.assertEqual(run(MESSAGE, 0), 0)
        self.assertEqual(run(MESSAGE, 3), 1)
        self.assertEqual(run(MESSAGE | {"surprise": 1}, 0), 1)


if __name__ == "__main__":
    unittest.main()
