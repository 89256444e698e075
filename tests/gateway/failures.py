"""Brokers, cells and the gateway's database fail."""

import signal

from cases import CaseOfGateway, push_many
from deployment import eventually
from stubbroker import Exchange
from tenant import Tenant, get, post, push


class Failover(CaseOfGateway):
    def test_clusters_outlive_a_broker_and_a_dead_cell_affects_only_its_own(self):
        brokers = [self.site.start_broker("c1") for _ in "123"]
        gateway = self.gateway("--connect-timeout-ms=200")
        cell = self.site.add_cell([broker.url for broker in brokers])
        # Which broker a cluster prefers depends on its id.
        by_preference = {}
        while len(by_preference) < 3:
            cluster = self.site.add_cluster(cell=cell).through(gateway)
            by_preference[int(cluster.id.replace("-", "")[16:], 16) % 3] = cluster
        clusters = by_preference.values()
        elsewhere = self.site.add_cluster().through(gateway)

        brokers[0].process.send_signal(signal.SIGSTOP)
        for cluster in clusters:
            cluster.do(push("q", "stalled"))
        for dying in brokers[:2]:
            dying.kill()
            for cluster in clusters:
                cluster.do(push("q", "killed"))
        for cluster in clusters:
            self.assertEqual([m["data"] for m in cluster.do(get("pop/queue/q"))["messages"]], ["stalled", "killed", "killed"])

        brokers[2].kill()
        for cluster in clusters:
            answer = cluster.send(push("q", 1))
            self.assert_refused(answer, 502, "bad_gateway", "no broker")
            self.assertNotIn("127.0.0.1", answer.text)
        elsewhere.do(push("q", 1))
        self.assertIn(f"A broker of cell {cell} cannot be used", gateway.log)

    def test_a_write_that_may_have_arrived_is_never_repeated_but_a_read_is(self):
        shop, *stubs = self.stubbed_cluster(Exchange.drop, Exchange.drop)
        arrivals = lambda: sum(len(stub.seen) for stub in stubs)
        for count, ask in enumerate((push("q", 1), get("pop/queue/q", autoAck="true")), 1):
            self.assert_refused(shop.send(ask), 502, "bad_gateway", "may or may not")
            self.assertEqual(arrivals(), count)
        self.assert_refused(shop.send(get("resources/queues")), 502, "bad_gateway")
        self.assertEqual(arrivals(), 4)

    def test_a_silent_broker_is_a_504_and_holds_up_nobody_else(self):
        shop, stub = self.stubbed_cluster(Exchange.wait_for_hang_up)
        self.in_background(shop, get("resources/queues"))
        eventually(lambda: stub.seen)
        self.site.add_cluster().do(push("q", 1))
        self.assertFalse(stub.hung_up.is_set())
        hasty = shop.through(self.gateway("--upstream-timeout-ms=300"))
        self.assert_refused(self.until_status(hasty, push("q", 1), 504), 504, "upstream_timeout")

    def test_a_stalled_cell_gets_only_a_share_of_the_memory(self):
        shop, stub = self.stubbed_cluster(Exchange.wait_for_hang_up)
        large = post("ack", b" " * (16 << 20))
        for _ in range(4):
            self.in_background(shop, large)
        eventually(lambda: len(stub.seen) == 4)
        self.assert_refused(shop.send(large), 429, "rate_limited", "large requests")
        self.site.add_cluster().do(push("q", "x" * (1 << 20)))

    def test_a_broker_without_tenancy_or_with_another_secret_gets_nothing(self):
        for cell in (self.site.add_cell([self.site.keeper.url]),
                     self.site.add_cell([self.site.brokers[0][0].url], secret="another-secret-of-thirty-two-bytes")):
            self.assert_refused(self.site.add_cluster(cell=cell).send(push("q", 1)), 502, "bad_gateway", "no broker")
        keeper = Tenant(self.site.keeper.url, {})
        self.addCleanup(keeper.close)
        self.assertEqual(keeper.do(get("resources/queues"))["queues"], [])
        self.assertIn("does not keep tenants apart", self.site.gateway.log)

    def test_a_reply_for_no_tenant_is_withheld(self):
        shop, _ = self.stubbed_cluster(lambda exchange: exchange.answer(b'"everyones"', proves=False))
        self.assert_refused(shop.send(get("resources/queues")), 502, "bad_gateway")


class DirectoryOutage(CaseOfGateway):
    def allow_connections(self, is_allowed):
        self.site.sql(f"ALTER DATABASE gateway ALLOW_CONNECTIONS {is_allowed}", "postgres")

    def test_known_callers_are_served_for_a_while_and_their_usage_is_kept(self):
        spool = self.site.folder("usage")
        lasting = self.gateway("--refresh-ms=1", "--usage-interval-ms=20", f"--spool-dir={spool}")
        known, unknown = (self.site.add_cluster().through(lasting) for _ in "12")
        brief = known.through(self.gateway("--refresh-ms=1", "--outage-grace-s=0"))
        for client in (known, brief):
            client.do(get("/health"))

        self.allow_connections(False)
        try:
            self.site.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = 'gateway'", "postgres")
            self.assert_refused(self.until_status(brief, get("/health"), 502), 502, "bad_gateway", "database")
            for _ in range(5):
                known.do(push_many(2))
            self.assert_refused(unknown.send(get("/health")), 502, "bad_gateway")
            eventually(lambda: "Usage waits" in lasting.log)
        finally:
            self.allow_connections(True)
        self.until_status(unknown, get("/health"), 200)
        eventually(lambda: not list(spool.glob("*.usage")))
        self.assertEqual(self.usage(known)["push"][:2], [5, 10])
