"""Limits, quotas and metering."""

import json
import random
import string
from concurrent.futures import ThreadPoolExecutor

from cases import CaseOfGateway, ack_of, items, push_many
from deployment import PATIENCE_S, eventually
from tenant import delete, get, post, preview, push, put, timer

ENTRY = {"op": "put", "ns": "ns", "key": "k", "value": 1, "forever": True}


def transaction(*operations, **riders):
    return post("transaction", {"operations": list(operations), **riders})


def cycle_for(cluster):
    """Gives a function from items to a stream cycle that pushes them. It makes the queue `q`."""
    cluster.do(push("q", 0))
    partition = cluster.do(get("resources/queues/q"))["partitions"][0]["id"]
    query = cluster.do(post("/streams/v1/queries", {"name": "s", "source_queue": "q", "config_hash": "1"}))
    return lambda pushed: post(
        "/streams/v1/cycle", {"query_id": query["query_id"], "partition_id": partition, "push_items": pushed})


def ways_to_store(cycle, pushed):
    """Every request that could store these items, which share a queue."""
    timers = [timer(item["queue"], str(n), item["payload"]) | {"partition": item.get("partition")}
              for n, item in enumerate(pushed)]
    return [post("push", {"items": pushed}), transaction({"type": "push", "items": pushed}),
            transaction(*({"type": "push", **item} for item in pushed)), cycle(pushed),
            post("timers", timers), transaction(timers=timers),
            post("ops/imports", "\n".join(map(json.dumps, pushed)).encode(), queue=pushed[0]["queue"])]


class Limits(CaseOfGateway):
    def test_a_tenant_at_its_limit_gets_429_and_its_neighbour_is_served(self):
        greedy = self.site.add_cluster(overrides={"max_req_per_sec": 1, "req_burst": 3})
        neighbour = self.site.add_cluster()
        for _ in range(3):
            greedy.do(push("q", 1))
        with ThreadPoolExecutor(4) as pool:
            floods = [pool.submit(lambda client: [client.send(push("q", 1)) for _ in range(50)], greedy.using(greedy.key))
                      for _ in range(4)]
            for n in range(20):
                neighbour.do(push("q", n))
        answers = [answer for flood in floods for answer in flood.result()]
        refused = [answer for answer in answers if answer.status != 201]
        self.assertGreater(len(refused), 100)
        for answer in refused:
            self.assert_refused(answer, 429, "rate_limited", "request rate limit exceeded")
            self.assertEqual(answer.headers["Retry-After"], "1")
        stored = self.site.sql(f"SELECT laneway.list_queues('{greedy.id}', NULL, NULL, NULL, 0)", "c0")
        self.assertEqual(json.loads(stored)["queues"][0]["messages"]["total"], 3 + len(answers) - len(refused))

    def test_pushes_and_deliveries_draw_on_the_message_rate(self):
        shop = self.site.add_cluster()
        cycle = cycle_for(shop)
        shop.do(push_many(500))
        self.site.run("set_limit_override", shop.id, {"max_msgs_per_sec": 1, "msgs_burst": 10, "max_batch_items": 600})
        self.until_status(shop, post("push", {"items": [{}] * 601}), 413)
        self.assertEqual(len(shop.do(get("pop/queue/q", batch=500))["messages"]), 500)
        for ask in ways_to_store(cycle, items(1)) + [get("pop/queue/q"), preview("push", queue="q", payload="1")]:
            answer = shop.send(ask)
            self.assert_refused(answer, 429, "rate_limited", "message rate limit exceeded")
            self.assertEqual(answer.headers["Retry-After"], "60")
        shop.do(get("resources/queues"))

    def test_a_batch_larger_than_the_burst_passes_once(self):
        shop = self.site.add_cluster(overrides={"max_msgs_per_sec": 1, "msgs_burst": 10})
        shop.do(push_many(300))
        self.assert_refused(shop.send(push("q", 1)), 429, "rate_limited")

    def test_sizes_hold_on_every_way_in(self):
        shop = self.site.add_cluster(overrides={"max_payload_bytes": 200, "max_batch_items": 3})
        cycle = cycle_for(shop)
        large = "x" * 201
        for ask in ways_to_store(cycle, items(1, payload=large)) + [
                put("kv/ns/k", ENTRY | {"value": large}), post("kv", [ENTRY | {"value": large}]),
                transaction(kv=[ENTRY | {"value": large}]), preview("push", queue="q", payload=json.dumps(large)),
                preview("redrive", filter={"queue": "q"}, payload=json.dumps(large)),
                preview("putKv", namespace="ns", key="k", value=json.dumps(large))]:
            self.assert_refused(shop.send(ask), 413, "payload_too_large", "limit of 200")
        for ask in ways_to_store(cycle, items(4)):
            self.assert_refused(shop.send(ask), 413, "payload_too_large", "limit of 3")
        for ask in ways_to_store(cycle, items(3)):
            shop.do(ask)
        small = shop.through(self.gateway("--max-body-bytes=1000"))
        self.assert_refused(small.send(post("push", b" " * 1001)), 413, "payload_too_large")

    def test_queues_and_partitions_are_capped_on_every_way_in(self):
        shop = self.site.add_cluster(overrides={"max_queues": 2, "max_partitions_per_queue": 2})
        cycle = cycle_for(shop)
        shop.do(push("q", 1, partition="second"))
        shop.do(post("configure", {"queue": "other"}))
        # A gateway that has seen none of this asks the cell.
        for client in (shop, shop.through(self.gateway())):
            for ask in ways_to_store(cycle, items(1, "third")) + [
                    get("pop/queue/third"), post("configure", {"queue": "third"}), preview("createQueue", queue="third"),
                    preview("resend", queue="q", partition="Default", offset=0, toQueue="third")]:
                self.assert_refused(client.send(ask), 403, "quota_exceeded", "more queues")
            for ask in ways_to_store(cycle, items(1, partition="third")):
                self.assert_refused(client.send(ask), 403, "quota_exceeded", "more partitions")
            client.do(push("q", 1, partition="second"))
        shop.do(delete("resources/queues/other"))
        shop.do(push("third", 1))

    def test_an_empty_name_counts_like_any_other(self):
        shop = self.site.add_cluster(overrides={"max_queues": 2, "max_partitions_per_queue": 1})
        cycle = cycle_for(shop)
        shop.do(push("", 1))
        for client in (shop, shop.through(self.gateway())):
            for ask in (push("", 1, partition="second"), preview("push", queue="", partition="second", payload="1"),
                        push("q", 1, partition="")):
                self.assert_refused(client.send(ask), 403, "quota_exceeded", "more partitions")
            client.do(push("", 1))
        # A cycle reads it as the default partition, and drops an item without a queue.
        self.assertTrue(shop.do(cycle(items(1, partition="") + items(1, "", partition="second")))["success"])

    def test_a_name_that_no_broker_takes_holds_no_place(self):
        shop = self.site.add_cluster(overrides={"max_queues": 1, "max_partitions_per_queue": 1})
        shop.do(push("q", 1))
        for ask in (push("x" * 100_000, 1), push("q", 1, partition="x" * 100_000), get("pop/queue/a%00b")):
            self.assertEqual(shop.send(ask).status, 400)

    def test_racing_pushes_cannot_exceed_a_cap(self):
        shop = self.site.add_cluster(overrides={"max_queues": 5})
        with ThreadPoolExecutor(16) as pool:
            answers = pool.map(lambda n: shop.call("POST", "push", {"items": items(1, f"q{n}")}).status, range(32))
        self.assertEqual(sorted(answers), [201] * 5 + [403] * 27)

    def test_retention_is_refused_and_not_trimmed(self):
        shop = self.site.add_cluster(overrides={"max_retention_seconds": 100})
        for ask in (post("configure", {"queue": "q", "options": {"retentionSeconds": 101}}),
                    post("configure", {"queue": "q", "completedRetentionSeconds": "101"}),
                    preview("configureQueue", queue="q", options={"retentionSeconds": 101})):
            self.assert_refused(shop.send(ask), 403, "quota_exceeded", "limit of 100")
        for seconds in (0, 100):
            shop.do(post("configure", {"queue": "q", "options": {"retentionSeconds": seconds}}))

    def test_features_gate_routes_and_riders(self):
        shop = self.site.add_cluster(plan="free")
        for feature, ask in (("kv", get("kv/ns/k")), ("kv", transaction(kv=[ENTRY])),
                             ("kv", preview("putKv", namespace="ns", key="k", value="1")),
                             ("timers", get("timers/q")), ("timers", transaction(timers=[timer("q", "k", 1)])),
                             ("traces", post("traces", {})), ("streams", post("/streams/v1/cycle", {}))):
            self.assert_refused(shop.send(ask), 403, "feature_gated", f"not in your plan: {feature}")
        self.assertTrue(shop.do(transaction({"type": "push", "items": items(1)}, kv=[]))["success"])

    def test_a_push_block_stops_storing_and_nothing_else(self):
        shop = self.site.add_cluster()
        cycle = cycle_for(shop)
        self.site.run("set_cluster_status", shop.id, "push_blocked")
        self.until_status(shop, push("q", 1), 403)
        removal = {"op": "delete", "ns": "ns", "key": "old"}
        for ask in ways_to_store(cycle, items(1)) + [
                post("kv", [removal, ENTRY]), put("kv/ns/k", ENTRY), preview("push", queue="q", payload="1")]:
            self.assert_refused(shop.send(ask), 403, "push_blocked")
        message = shop.do(get("pop/queue/q"))["messages"][0]
        self.assertTrue(shop.do(transaction({"type": "ack", **ack_of(message)}, kv=[removal]))["success"])
        for ask in (cycle([]), post("timers", [{"op": "cancel", "queue": "q", "timerKey": "k"}]), delete("kv/ns/k")):
            shop.do(ask)
        shop.apply(preview("purge", queue="q"))

    def test_waiting_pops_are_capped_for_a_cluster_and_for_a_cell(self):
        gateway = self.gateway("--cell-max-parked=2")
        first, second, third = (self.site.add_cluster(overrides={"max_parked_pops": 1}).through(gateway) for _ in "123")
        poll = get("pop/queue/q", wait="true", timeout=90_000)
        waiting = []
        for holder, refused in ((first, first), (second, third)):
            waiting.append(self.in_background(holder, poll))
            self.until_waiting(len(waiting))
            answer = refused.send(poll)
            self.assert_refused(answer, 429, "rate_limited", "too many parked consumers")
            self.assertEqual(answer.headers["Retry-After"], "5")
            self.assertEqual(refused.send(get("pop/queue/q", wait=" true", timeout=1)).status, 429)
            self.assertEqual(refused.send(get("pop/queue/q")).status, 204)
        for holder, pop in zip((first, second), waiting):
            holder.do(push("q", 1))
            self.assertEqual(pop.result(PATIENCE_S).status, 200)
        self.assertEqual(first.send(get("pop/queue/q", wait="true", timeout=1)).status, 204)

    def test_without_enforcement_rates_and_caps_only_log(self):
        gateway = self.gateway("--enforce=false")
        shop = self.site.add_cluster(overrides={"max_req_per_sec": 1, "max_queues": 1, "max_batch_items": 1}).through(gateway)
        for n in range(5):
            shop.do(push(f"q{n}", 1))
        self.assert_refused(shop.send(push_many(2)), 413, "payload_too_large")
        self.assertIn(f"Cluster {shop.slug} would be refused", gateway.log)


class Quotas(CaseOfGateway):
    def test_storage_blocks_pushes_until_space_is_freed(self):
        shop = self.site.add_cluster(overrides={"max_retained_bytes": 10_000})
        shop.do(push("big", "".join(random.Random(1).choices(string.ascii_letters, k=30_000))))
        self.assert_refused(self.until_status(shop, post("push", {"items": [{}]}), 403), 403, "storage_quota_exceeded")
        shop.do(delete("resources/queues/big"))
        self.until_status(shop, push("q", 1), 201)

    def test_storage_is_free_again_at_nine_tenths(self):
        shop = self.site.add_cluster(overrides={"max_retained_bytes": 1000})
        steps = "".join(f"SELECT FROM record_storage('{shop.id}', {size}); SELECT over_storage FROM standing('{shop.id}');"
                        for size in (1000, 1001, 901, 900, 1000))
        self.assertEqual(self.site.sql(steps).split(), list("fttff"))

    def test_the_monthly_quota_blocks_pushes_and_last_months_use_does_not_count(self):
        shop = self.site.add_cluster(overrides={"monthly_msgs_quota": 10})
        shop = shop.through(self.gateway("--refresh-ms=30", "--usage-interval-ms=30"))
        self.site.sql(f"INSERT INTO usage_days VALUES ('{shop.id}', date_trunc('month', now() AT TIME ZONE 'UTC') - interval '1 day', 'push', 1, 99, 0, 0)")
        shop.do(push_many(10))
        self.assert_refused(self.until_status(shop, post("push", {"items": [{}]}), 403), 403, "quota_exceeded", "month")
        self.assertEqual(len(shop.do(get("pop/queue/q"))["messages"]), 10)


class Metering(CaseOfGateway):
    def test_it_counts_what_was_stored_and_delivered(self):
        shop = self.site.add_cluster(overrides={"max_batch_items": 5})
        cycle = cycle_for(shop)
        twice = items(2, transactionId='"status":"queued"')
        shop.do(post("push", {"items": twice + items(2)}))
        self.assertEqual([shop.send(ask).status for ask in (push_many(6), post("push", {"items": [{}]}))], [413, 400])
        shop.do(post("timers", [timer("q", "k", 1)]))
        uploaded = shop.do(post("ops/imports", b"[1, 2, 3, 4, 5]", queue="imported"))
        applied = shop.apply(preview("import", queue="imported", importId=uploaded["importId"]))
        shop.do(post("ops/operations", {"previewId": applied["id"]}))
        committed = transaction({"type": "push", "items": items(2, "t", transactionId="same")}, timers=[timer("q", "j", 1)])
        self.assertEqual([shop.do(committed)["success"] for _ in "12"], [True, False])
        sinks = [{"queue": "out", "payload": 1, "transactionId": id} for id in "ab"]
        shop.do(cycle(sinks))
        shop.do(cycle(sinks + items(1, "other")))
        popped = shop.send(get("pop/queue/q"))
        self.assertEqual(len(popped.value["messages"]), 4)

        usage = eventually(lambda: "delivery" in (usage := self.usage(shop)) and usage)
        self.assertEqual(usage["delivery"], [1, 4, 0, len(popped.text)])
        self.assertEqual({op: sums[:2] for op, sums in usage.items() if op != "read"},
                         {"push": [5, 1 + 3 + 1 + 5], "txn": [4, 2 + 2 + 1], "delivery": [1, 4], "configure": [2, 0]})
        self.assertEqual(self.usage(shop, "usage_days"), usage)

    def test_it_survives_a_kill_and_counts_once(self):
        spool = self.site.folder("usage")
        flags = (f"--spool-dir={spool}", "--usage-interval-ms=86400000")
        killed = self.gateway(*flags)
        shop = self.site.add_cluster().through(killed)
        sizes = [len(shop.send(push_many(7)).text) for _ in range(3)]
        killed.kill()
        self.assertEqual(self.usage(shop), {})

        batch, = spool.glob("*.usage")
        torn = batch.read_text() + f"{shop.id} 1 push 1 9"
        # The second time is as if a gateway had died between sending the batch and deleting it.
        for _ in "12":
            batch.write_text(torn)
            successor = self.gateway(*flags)
            assert successor.url
            eventually(lambda: not batch.exists())
            successor.stop()
            self.assertEqual(self.usage(shop), {"push": [3, 21, 3 * len(push_many(7).content), sum(sizes)]})

    def test_old_minutes_go_and_days_stay(self):
        shop = self.site.add_cluster()
        self.site.sql(f"""SELECT add_usage(gen_random_uuid(), '{{{shop.id}}}', ARRAY[extract(epoch FROM now())::bigint / 60 - days * 1440],
                                           '{{push}}', '{{1}}', '{{1}}', '{{1}}', '{{1}}') FROM unnest('{{89,91}}'::int[]) days""")
        assert self.gateway().url
        eventually(lambda: self.usage(shop) == {"push": [1] * 4})
        self.assertEqual(self.usage(shop, "usage_days"), {"push": [2] * 4})
