"""Tenancy in a real broker, called as a gateway calls it."""

import unittest
import uuid

from isolation import Isolation
from localbroker import local_broker
from tenant import SECRET, Tenant, delete, gateway_headers, get, post, preview, push, put, timer

BROKER_NAME = "broker-in-rack-nine"
QUOTA = 10


def setUpModule():
    global url
    port = unittest.enterModuleContext(local_broker(
        f"--gateway-secret={SECRET}", f"--server-id={BROKER_NAME}", f"--kv-quota-keys={QUOTA}",
        f"--timers-quota={QUOTA}", "--kv-read-rate=1", "--kv-read-burst=100"))
    url = f"http://127.0.0.1:{port}"


class CellTest(unittest.TestCase):
    def client(self, headers):
        tenant = Tenant(url, headers)
        self.addCleanup(tenant.close)
        return tenant

    def new_tenant(self, caller):
        return self.client(gateway_headers(caller))

    def operator_of(self, tenant):
        return self.client(gateway_headers("operator", tenant.headers["X-Queen-Tenant"], is_operator=True))

    def assert_refused(self, answer, status, code):
        self.assertEqual((answer.status, answer.value.get("code", answer.value["error"])), (status, code))


class IsolationTest(Isolation, CellTest):
    def facts_of_cell(self):
        shown = self.client({}).do(get("ops/cell"))
        return [BROKER_NAME, shown["brokers"][0]["id"], "laneway-cell-", shown["database"]["version"] + '"']


class GatewayProtocolTest(CellTest):
    def test_its_headers_count_only_with_the_secret(self):
        proven = gateway_headers("eve", is_operator=True)
        secret = "X-Laneway-Gateway-Secret"
        attempts = [{name: value} for name, value in proven.items() if name != secret]
        attempts += [proven | {secret: wrong} for wrong in ("", SECRET[:-1], SECRET + "s", SECRET.upper())]
        for headers in attempts:
            for ask in (get("resources/queues"), get("/health"), get("/nowhere")):
                answer = self.client(headers).send(ask)
                self.assert_refused(answer, 403, "not_gateway")
                self.assertNotIn("X-Laneway-Tenant", answer.headers)

    def test_every_answer_names_the_tenant_served(self):
        named = str(uuid.uuid4())
        tenant = self.client(gateway_headers("ann", named.upper()))
        for ask in (get("/health/live"), get("/nowhere"), get("/metrics"), post("push"), get("pop/queue/q")):
            self.assertEqual(tenant.send(ask).headers["X-Laneway-Tenant"], named, str(ask))

    def test_bad_headers_are_named(self):
        for name, value in (("X-Queen-Tenant", "acme"), ("X-Queen-Tenant", str(uuid.UUID(int=0))),
                            ("X-Laneway-Role", "root"), ("X-Laneway-Caller", "a%0Ab"),
                            ("X-Laneway-Caller", "%FF"), ("X-Laneway-Caller", "a" * 513)):
            answer = self.client(gateway_headers("ann") | {name: value}).send(get("ops/me"))
            self.assertEqual(answer.status, 400, value)
            self.assertIn(name.lower(), answer.text.lower())

    def test_the_caller_is_the_producer_and_the_actor(self):
        caller = "zoë+shop@example.com"
        tenant = self.new_tenant(caller)
        tenant.do(push("q", 1))
        self.assertEqual(tenant.do(get("pop/queue/q"))["messages"][0]["producerSub"], caller)
        tenant.do(post("resources/queues/q/pause"))
        self.assertEqual(tenant.do(get("ops/audit"))["items"][0]["actor"], caller)
        me = tenant.do(get("ops/me"))
        self.assertEqual([me[name] for name in ("subject", "role", "authentication", "seesCell")],
                         [caller, "admin", True, False])

    def test_the_role_is_enforced(self):
        asks = (get("ops/me"), push("q", 1), get("pop/queue/q"), post("resources/queues/q/resume"))
        for role, passes in (("read-only", "x..."), ("write-only", ".x.."), ("read-write", "xxx."), ("admin", "xxxx")):
            tenant = self.client(gateway_headers("ann", role=role, is_operator=True))
            self.assertEqual("".join("." if tenant.send(ask).status == 403 else "x" for ask in asks), passes, role)

    def test_a_direct_caller_is_the_default_tenant(self):
        self.client({}).do(push("direct", 1))
        default = self.client(gateway_headers("ann", str(uuid.UUID(int=1))))
        self.assertEqual(default.send(get("resources/queues/direct")).status, 200)
        self.assertEqual(self.new_tenant("bob").send(get("resources/queues/direct")).status, 404)
        self.assertEqual(default.send(preview("setThreshold", name="vacuumSeconds", value=1)).status, 404)

    def test_a_broker_without_tenancy_refuses_a_gateway(self):
        with local_broker() as port:
            for headers in (gateway_headers("ann"), gateway_headers("ann") | {"X-Laneway-Gateway-Secret": ""}):
                tenant = Tenant(f"http://127.0.0.1:{port}", headers)
                self.assert_refused(tenant.send(push("q", 1)), 403, "not_gateway")
                tenant.close()


class SharedCellTest(CellTest):
    def test_maintenance_is_the_operators_and_the_spool_keeps_tenants_apart(self):
        ann, bob = self.new_tenant("ann"), self.new_tenant("bob")
        operator = self.operator_of(ann)
        switching = preview("setSwitch", name="pushMaintenance", on=True)
        unapplied = operator.do(switching)["id"]
        self.assert_refused(ann.send(post("ops/operations", {"previewId": unapplied})), 404, "no_preview")
        switched = operator.apply(switching)["id"]
        self.addCleanup(operator.do, post("system/maintenance", {"enabled": False}))
        operator.do(get("system/maintenance"))
        for tenant, payload in ((ann, "ann's"), (bob, "bob's")):
            self.assertEqual(tenant.do(push("q", payload, transactionId="same"))[0]["status"], "buffered")

        finding = operator.until(lambda page: page["items"], get("ops/findings"))["items"][0]["id"]
        operator.apply(preview("snooze", findingId=finding, until="in 1 h"))
        self.assertEqual(operator.do(get("ops/summary"))["spool"]["messages"], 2)
        self.assertEqual(operator.do(get("ops/operations"))["total"], 2)
        self.assertEqual(self.operator_of(bob).do(get("ops/audit"))["items"][0]["action"], "snooze")
        for tenant in (ann, bob):
            summary = tenant.do(get("ops/summary"))
            self.assertEqual((summary["spool"], sum(summary["findings"].values())), (None, 0))
            for ask in (get("ops/findings", snoozed="true"), get("ops/operations"), get("ops/audit")):
                self.assertEqual(tenant.do(ask)["items"], [], str(ask))
        for ask in (get(f"ops/operations/{switched}"), post(f"ops/operations/{switched}/cancel"),
                    preview("undo", operationId=switched), preview("snooze", findingId=finding)):
            self.assertEqual(ann.send(ask).status, 404, str(ask))

        blocked = post("transaction", {"operations": [{"type": "push", "items": [{"queue": "q", "payload": 1}]}]})
        self.assertIn("spool", operator.send(blocked).text)
        answer = ann.send(blocked)
        self.assertEqual((answer.status, "spool" in answer.text), (503, False))

        operator.do(post("system/maintenance", {"enabled": False}))
        for tenant, payload in ((ann, "ann's"), (bob, "bob's")):
            batch = tenant.do(get("pop/queue/q", wait="true", batch=10))
            self.assertEqual([message["data"] for message in batch["messages"]], [payload])

    def test_a_timer_fires_for_its_own_tenant(self):
        tenants = {name: self.new_tenant(name) for name in ("ann", "bob")}
        for name, tenant in tenants.items():
            tenant.do(post("timers", [timer("q", "same", name, delay_ms=50)]))
        for name, tenant in tenants.items():
            batch = tenant.do(get("pop/queue/q", wait="true", batch=10))
            self.assertEqual([(m["data"], m["producerSub"]) for m in batch["messages"]], [(name, name)])

    def test_series_are_labelled_by_tenant(self):
        ann, bob = self.new_tenant("ann"), self.new_tenant("bob")
        for tenant in (ann, ann, bob):
            tenant.do(push("counted", 1))
        lines = {f'laneway_queue_pushed_total{{tenant="{tenant.headers["X-Queen-Tenant"]}",queue="counted"}} {count}'
                 for tenant, count in ((ann, 2), (bob, 1))}
        self.operator_of(ann).until(lambda text: lines <= set(text.splitlines()), get("/metrics/prometheus"))


class LimitsTest(CellTest):
    def test_keys_are_refused_from_the_quota_until_nine_tenths_of_it(self):
        tenant = self.new_tenant("ann")
        entry = {"value": 1, "forever": True}
        tenant.do(post("kv", [entry | {"op": "put", "ns": "n", "key": f"k{i}"} for i in range(QUOTA)]))
        tenant.until(lambda body: body.get("error") == "kv_quota_exceeded", put("kv/n/k0", entry))
        riding = tenant.send(post("transaction", {"kv": [entry | {"op": "put", "ns": "n", "key": "more"}]}))
        self.assertEqual((riding.status, riding.value["reason"]), (403, "kv_quota_exceeded"))
        self.assert_refused(tenant.send(preview("putKv", namespace="n", key="more", value="1")), 403, "kv_quota_exceeded")
        self.assertTrue(tenant.do(get("kv/n/k0"))["found"])
        self.new_tenant("bob").do(put("kv/n/k0", entry))

        tenant.do(delete("kv/n/k0"))
        tenant.until(lambda body: "error" not in body, put("kv/n/k1", entry))

    def test_timers_are_refused_at_the_quota(self):
        tenant = self.new_tenant("ann")
        tenant.do(post("timers", [timer("q", f"k{i}", 1) for i in range(QUOTA)]))
        again = [timer("q", "k1", 1)]
        tenant.until(lambda body: body.get("error") == "timers_quota_exceeded", post("timers", again))
        riding = tenant.send(post("transaction", {"timers": again}))
        self.assertEqual((riding.status, riding.value["reason"]), (403, "timers_quota_exceeded"))
        self.new_tenant("bob").do(post("timers", again))

        tenant.do(post("timers", [{"op": "cancel", "queue": "q", "timerKey": "k0"}]))
        tenant.until(lambda body: "error" not in body, post("timers", again))

    def test_delayed_pushes_count_as_timers(self):
        tenant = self.new_tenant("ann")
        later = {"queue": "q", "payload": 1, "delayMs": 3_600_000}
        tenant.do(post("push", {"items": [later] * QUOTA}))
        tenant.until(lambda body: "timers_quota_exceeded" in str(body), post("push", {"items": [later]}))
        for ask in (post("push", {"items": [later]}), preview("push", **later | {"payload": "1"})):
            self.assert_refused(tenant.send(ask), 403, "timers_quota_exceeded")
        inside = tenant.send(post("transaction", {"operations": [later | {"type": "push"}]}))
        self.assertEqual((inside.status, inside.value["reason"]), (403, "timers_quota_exceeded"))
        tenant.do(push("q", "now"))
        self.new_tenant("bob").do(post("push", {"items": [later]}))

    def test_a_tenant_at_its_rate_leaves_its_neighbour_alone(self):
        ann = self.new_tenant("ann")
        refusal = next(answer for _ in range(1000) if (answer := ann.send(get("kv/n/k"))).status != 200)
        self.assertEqual((refusal.status, refusal.headers["Retry-After"]), (429, "1"))
        self.new_tenant("bob").do(get("kv/n/k"))


if __name__ == "__main__":
    unittest.main()
