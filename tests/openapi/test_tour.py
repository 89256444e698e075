"""Calls every described route of a real broker that runs the demo, and holds each request and
each reply to the description."""

import base64
import http.client
import json
import re
import time
import unittest
from urllib.parse import quote, urlencode

import yaml

from description import JSON, Description
from localbroker import PATIENCE_S, local_broker

ORDERS = {"queue": "demo.orders"}
CRASHING = ORDERS | {"partition": "customer-1042"}


class Client:
    """Keeps the faults that it sees, and the routes that have answered with success."""

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        self.description = Description()
        self.faults = {}
        self.visited = set()

    def send(self, method, target, body=None):
        self.connection.request(method, target, body)
        reply = self.connection.getresponse()
        return reply.status, reply.getheader("Content-Type", ""), reply.read()

    def call(self, method, path, body=None, **query):
        """A path without a leading slash is under /api/v1. Bytes are sent as they are."""
        target = path if path.startswith("/") else "/api/v1/" + path
        target += "?" + urlencode(query, quote_via=quote) if query else ""
        is_json = body is not None and not isinstance(body, bytes)
        status, content_type, text = self.send(method, target, json.dumps(body) if is_json else body)

        operation = self.description.find(method, target)
        faults = self.description.request_faults(method, target, body if is_json else None)
        faults += self.description.reply_faults(method, target, status, content_type, text)
        if status < 400:
            self.visited.add(operation)
        else:
            faults.append(f"refused: {text[:200]}")
        self.faults |= dict.fromkeys(f"{operation or target}: {fault}" for fault in faults)
        return json.loads(text) if text and content_type.startswith(JSON) else text

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def post(self, path, body=None, **query):
        return self.call("POST", path, body, **query)

    def delete(self, path, **query):
        return self.call("DELETE", path, **query)

    def until(self, condition, path, **query):
        deadline = time.monotonic() + PATIENCE_S
        while not condition(reply := self.get(path, **query)):
            assert time.monotonic() < deadline, f"{path} still answers {str(reply)[:500]}"
            time.sleep(0.2)
        return reply

    def first(self, path, **query):
        """The first item of a list. An empty one would prove nothing about its items."""
        return self.until(lambda page: page["items"], path, **query)["items"][0]


def pick(item, *names):
    return {name: item[name] for name in names}


def visit_messaging(api):
    api.post("configure", {"queue": "tour", "namespace": "n", "task": "t",
                           "options": {"retryLimit": 0, "onExhausted": "hold"}})
    items = [{"queue": "tour", "partition": "p", "transactionId": f"m{i}", "payload": {"n": i},
              "headers": {"region": "eu"}, "priority": 1, "ttlSeconds": 600} for i in range(8)]
    api.post("push", {"items": items + items[:1]})
    reader = {"consumerGroup": "g", "subscriptionMode": "all", "batch": 1}

    def take(path, **query):
        message = api.get(path, **reader, **query)["messages"][0]
        return pick(message, "transactionId", "partitionId", "leaseId", "consumerGroup")

    ack = take("pop/queue/tour")
    api.post(f"lease/{ack['leaseId']}/extend", {"seconds": 60})
    api.post("ack", ack | {"status": "dlq", "error": "first"})
    ack = take("pop/queue/tour/partition/p")
    api.post("ack/batch", {"consumerGroup": "g", "acknowledgments": [ack | {"status": "dlq"}]})
    timer = {"op": "schedule", "queue": "tour", "timerKey": "k", "delayMs": 600_000, "txn": "t",
             "payload": base64.b64encode(b"{}").decode()}
    transaction = {
        "operations": [take("pop", namespace="n") | {"type": "ack"},
                       {"type": "push", "items": [{"queue": "tour.out", "payload": 1}]}],
        "kv": [{"op": "incr", "ns": "tour", "key": "n", "delta": 1, "forever": True}],
        "timers": [timer]}
    api.post("transaction", transaction)
    api.post("transaction", transaction)
    api.post("ack", take("pop/queue/tour") | {"status": "failed"})
    api.get("pop/queue/tour", **reader)

    address = ack["partitionId"] + "/m0"
    api.post("traces", {"partitionId": ack["partitionId"], "transactionId": "m0", "data": {},
                        "traceNames": ["tour"]})
    for path in (f"traces/{address}", "traces/by-name/tour", "traces/names", f"messages/{address}",
                 "dlq"):
        api.get(path)
    api.post(f"messages/{address}/retry")
    api.delete(f"messages/{ack['partitionId']}/m1")
    api.get("messages", queue="tour")

    api.post("timers", {"operations": [timer]})
    api.get("timers/tour")
    api.get("timers/tour/k")
    api.delete("timers/tour/k")
    api.get("timers/tour/k")


def visit_state(api):
    api.call("PUT", "kv/tour/a", {"value": [1], "ttlSeconds": 60})
    api.call("PUT", "kv/tour/a", {"value": 2, "forever": True, "expect": 0, "required": True})
    api.get("kv/tour/a")
    api.post("kv", [{"op": "getPrefix", "ns": "tour", "prefix": "a"},
                    {"op": "getMany", "ns": "tour", "keys": ["a", "b"]}])
    api.delete("kv/tour/a")
    api.post("system/kv-timers", {"kv": True})
    api.get("system/kv-timers")

    query = api.post("/streams/v1/queries", {"name": "tour", "source_queue": "tour.out", "config_hash": "1"})
    batch = api.get("pop/queue/tour.out", consumerGroup="s", subscriptionMode="all")
    owner = {"query_id": query["query_id"], "partition_id": batch["partitionId"]}
    api.post("/streams/v1/cycle", owner | {
        "consumer_group": "s", "ack": pick(batch, "leaseId"), "push_items": [{"queue": "tour.sink"}],
        "state_ops": [{"type": "upsert", "key": "total", "value": 1}]})
    api.post("/streams/v1/state/get", owner)
    api.post("/streams/v1/state/due", pick(query, "query_id") | {"consumer_group": "s"})


def visit_administration(api):
    group = "consumer-groups/g/queues/tour"
    api.post(f"{group}/settings", {"maxLeases": 4, "filter": {"headers": {"region": "eu"}}})
    for path in ("resources/queues", "resources/queues/tour", "resources/queues/tour/depth",
                 "resources/namespaces", "resources/tasks", "resources/overview", "consumer-groups",
                 "consumer-groups/g", f"{group}/settings"):
        api.get(path)
    api.until(bool, "consumer-groups/lagging", minLagSeconds=0, limit=5)
    api.post(f"{group}/partitions/p/release", {"action": "retry"})
    for scope in ("resources/queues/tour", group):
        for verb in ("pause", "resume", "partitions/p/pause", "partitions/p/resume"):
            api.post(f"{scope}/{verb}")
    api.post("consumer-groups/g/subscription", {"subscriptionTimestamp": "2020-01-01T00:00:00Z"})
    api.post(f"{group}/seek", {"timestamp": "2020-01-01"})
    api.post(f"{group}/partitions/p/seek")
    api.delete(group)
    api.delete("consumer-groups/s")
    api.delete("resources/queues/tour.sink")


def visit_status(api):
    for path in ("/health", "/health/live", "/health/ready",
                 "system/maintenance", "/status", "/metrics", "/metrics/prometheus", "/auth/me", "/auth/login",
                 "status", "status/queues", "status/queues/tour", "status/buffers",
                 "status/analytics", "system/maintenance/pop", "system/shared-state"):
        api.get(path)
    for name in ("queue-lag", "queue-ops", "queue-parked-replicas", "retention", "worker-metrics",
                 "system-metrics", "postgres-stats"):
        api.get(f"analytics/{name}")
    api.post("system/maintenance/pop", {"enabled": False})
    api.post("system/maintenance", {"enabled": True})
    api.post("push", {"items": [{"queue": "tour", "payload": "spooled"}]})
    api.post("system/maintenance", {"enabled": False})
    api.post("stats/refresh")
    api.post("/internal/api/notify", {"queue": "tour"})
    api.post("/auth/logout")


def visit_console(api):
    for name in re.findall(r"assets/([\w.-]+)", api.get("/").decode()):
        api.get(f"/assets/{name}")


def visit_survey(api):
    api.first("ops/findings")
    for name in ("thresholds", "queues", "queue-options", "groups", "leases"):
        api.first(f"ops/{name}")
    api.get("ops/summary")
    api.get("ops/queue", **ORDERS)
    api.first("ops/partitions", **ORDERS)
    api.get("ops/partition", **CRASHING)
    for group in ("fulfilment", "analytics"):
        api.get("ops/group", group=group, **ORDERS)
        api.first("ops/group-partitions", group=group, **ORDERS)
    api.get("ops/empty-pop", queue="demo.stock", group="stock-sync", partition="KET-210")


def visit_cell(api):
    api.get("ops/cell")
    api.get("ops/keys")
    api.get("ops/history", range="15m", **ORDERS)


def visit_browsing(api):
    api.get("ops/me")
    api.get("ops/time", text="15m ago", zone="Europe/Paris")
    message = api.first("ops/messages", **ORDERS)
    api.get("ops/message", **pick(message, "queue", "partition", "offset"))
    api.first("ops/search", q="demo")
    api.first("ops/search", q=message["transactionId"])
    api.first("ops/tail", after=api.get("ops/tail", **ORDERS)["next"], **ORDERS)
    api.first("ops/traces", **pick(api.first("ops/trace-names"), "name"))
    api.get("ops/timer", **pick(api.first("ops/timers", q="cart"), "queue", "key"))
    api.get("ops/kv-entry", **pick(api.first("ops/kv"), "namespace", "key"))
    api.first("ops/stream-state", **pick(api.first("ops/streams"), "name"))


def visit_dead_letters(api):
    cause = api.first("ops/causes")
    api.get("ops/dead-letter", **pick(api.first("ops/dead-letters", cause=cause["cause"]), "id"))


def visit_actions(api):
    def apply(request):
        preview = api.post("ops/previews", request)
        return api.post("ops/operations", {"previewId": preview["id"], "confirm": preview["confirm"],
                                           "reason": "A tour"})

    seek = apply(ORDERS | {"action": "seek", "group": "analytics", "to": "end"})
    api.until(lambda operation: operation["state"] == "done", f"ops/operations/{seek['id']}")
    apply({"action": "undo", "operationId": seek["id"]})
    slow = apply({"action": "redrive", "filter": {"queue": "demo.payments"}, "rate": 1})
    api.post(f"ops/operations/{slow['id']}/cancel")
    api.first("ops/operations")
    api.first("ops/audit")


def visit_files(api):
    api.get("ops/export", what="deadLetters", format="csv")
    exported = api.get("ops/export", what="messages", format="ndjson", **CRASHING)
    api.post("ops/imports", exported + b"{oops\n", queue="tour", name="orders.ndjson")


def compare_parameters(api):
    """The operations API names the parameters that a route knows when it refuses another."""
    for operation in api.description.operations:
        declared = set(api.description.query_parameters(operation))
        if operation.path.startswith("/api/v1/ops/") and declared:
            known = set()
            # An export's parameters depend on what it exports.
            for mode in ("", "what=deadLetters&") if "what" in declared else ("",):
                _, _, refusal = api.send(operation.method, f"{operation.path}?{mode}unheardOf=1")
                known |= set(json.loads(refusal)["error"].partition("known are: ")[2].split(", "))
            # Every route takes a zone; it is described where there is a time to read in it.
            if differing := (declared ^ known) - {"zone"}:
                api.faults[f"{operation}: only one side knows {sorted(differing)}"] = None


def visit_description(api):
    assert api.get("openapi.json") == api.description.document, "the JSON is not the file's"
    served = yaml.load(api.get("openapi.yaml"), yaml.CSafeLoader)
    assert served == api.description.document, "the YAML is not the file's"
    api.post("ops/demo", {"on": False})


class TourTest(unittest.TestCase):
    maxDiff = None

    def test_every_route_answers_as_described(self):
        api = Client(self.enterContext(local_broker("--demo")))
        self.addCleanup(api.connection.close)
        api.until(lambda letters: letters["total"] > 0, "dlq", queue="demo.shipments")
        for visit in (visit_messaging, visit_state, visit_administration, visit_status, visit_survey,
                      visit_cell, visit_browsing, visit_dead_letters, visit_actions, visit_files,
                      visit_console, compare_parameters, visit_description):
            with self.subTest(visit.__name__):
                visit(api)
        missed = [f"{op}: never answered with success" for op in api.description.operations
                  if op not in api.visited]
        self.assertFalse(bool(api.faults or missed), "\n" + "\n".join([*api.faults, *missed]))


if __name__ == "__main__":
    unittest.main()
