"""People who have signed in, on the routes that the gateway passes on."""

from cases import CaseOfGateway
from people import PASSWORD, cheap_hash
from tenant import get, post, preview, push


class Users(CaseOfGateway):
    def member(self, cluster, role=None):
        """A client with the session of a new user, whose address is its `email`."""
        email = f"{self.site.unique('user')}@{cluster.slug}.test"
        # Every test signs in from one address, which would soon be throttled.
        self.site.sql(f"DELETE FROM tries; SELECT create_user('{cluster.tenant_id}', '{email}', '{cheap_hash()}');"
                      + (f"SELECT grant_cluster_role('{cluster.id}', '{email}', '{role}')" if role else ""))
        answer = cluster.call("POST", "/auth/login", {"email": email, "password": PASSWORD}, token="",
                              headers={"Content-Type": "application/json"})
        client = cluster.using(answer.value["token"])
        client.email = email
        return client

    def test_any_member_reads_and_only_an_admin_changes(self):
        shop = self.site.add_cluster()
        shop.do(push("q", 0))
        opened_by = [(get("ops/queues"), "admin producer consumer viewer"),
                     (preview("pause", queue="q"), "admin producer consumer viewer"),
                     (push("q", 1), "admin producer"), (get("pop/queue/q", autoAck="true"), "admin consumer"),
                     (post("ops/operations", {}), "admin"), (post("ops/imports", b"[1]", queue="q"), "admin")]
        for role in ("admin", "producer", "consumer", "viewer", None):
            user = self.member(shop, role)
            for ask, roles in opened_by:
                self.assertEqual(user.send(ask).status != 403, role in roles.split(), f"{role}: {ask}")

    def test_the_user_is_the_producer_and_the_actor(self):
        admin = self.member(self.site.add_cluster(), "admin")
        admin.headers |= {"Host": "localhost", "x-queen-act-cluster": admin.slug}
        admin.do(push("q", 1))
        self.assertEqual(admin.do(get("pop/queue/q"))["messages"][0]["producerSub"], admin.email)
        admin.apply(preview("pause", queue="q"))
        self.assertEqual(admin.do(get("ops/audit"))["items"][0]["actor"], admin.email)

    def test_a_foreign_cluster_looks_like_an_unknown_one(self):
        admin = self.member(self.site.add_cluster(), "admin")
        foreign, unknown = (admin.call("GET", "ops/queues", headers={"x-queen-act-cluster": name})
                            for name in (self.site.add_cluster().slug, "nowhere"))
        self.assert_refused(foreign, 403, "forbidden")
        self.assertEqual(foreign.text, unknown.text)

    def test_only_a_live_operator_sees_the_cell(self):
        operator = self.member(self.site.add_cluster(), "admin")
        self.site.run("set_operator", operator.email, "true")
        live = operator.through(self.gateway("--operator-enabled"))
        for ask in (get("system/maintenance"), get("/metrics/prometheus")):
            self.assert_refused(operator.send(ask), 404, "route_blocked")
            live.do(ask)
        self.assertEqual([client.do(get("ops/me"))["seesCell"] for client in (operator, live)], [False, True])
        self.assert_refused(live.send(post("/internal/api/notify")), 404, "route_blocked")

    def test_busy_workers_do_not_lock_a_console_out(self):
        shop = self.site.add_cluster(overrides={"max_req_per_sec": 1, "req_burst": 1})
        viewer = self.member(shop, "viewer")
        for _ in range(5):
            self.until_status(shop, get("ops/queues"), 429)
            viewer.do(get("ops/queues"))
