"""Walks every route and action as one tenant, with the names and ids of another."""

import json
import re
import time

from description import SOURCE, Description
from household import (INVENTORY, OF_THE_CELL, ORDERS, OTHER_READS, PUBLIC, READS, WRITES_BY_NAME, furnish,
                       uses_of)
from localbroker import PATIENCE_S
from tenant import get, post

MARK = "alices"
TIME = r"\d{4}-\d\d-\d\dT[\d:.]+Z"
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Members that change with the clock alone.
AGES = re.compile(r"times|maxTimeLag|(time)?[lL]agSeconds")


def facts(value, name=""):
    """The values in a body, each with its member's name, less the empty and those of the clock."""
    if isinstance(value, dict):
        return [fact for k, v in value.items() if not AGES.fullmatch(k) for fact in facts(v, k)]
    if isinstance(value, list):
        return [fact for each in value for fact in facts(each, name)]
    is_now = name in ("asOf", "timestamp", "from", "to")
    return [(name, value)] if value and not is_now else []


def never_issued(real):
    """An id like `real`. A partition's begins with its cell's salt, and ends with a count."""
    if re.fullmatch(UUID, real):
        return real[:-8] + ("7" if real[-8] != "7" else "6") + real[-7:]
    return real + "000000"


class Isolation:
    """Mix it into a TestCase that has:

    new_tenant(caller)  A Tenant with nothing stored, whose caller is an admin and no operator.
    facts_of_cell()     Texts that no tenant may be shown, such as the names of brokers.
    """

    maxDiff = None

    def test_nothing_is_read_changed_or_revealed(self):
        self.description = Description()
        self.visited = set()
        self.actions = set()
        self.secrets = self.facts_of_cell()
        self.alice, self.bob, self.stranger = map(self.new_tenant, (MARK, "bob", "stranger"))

        self.emptiness = [self.view(self.stranger, ask) for ask in READS + OTHER_READS]
        self.ids = furnish(self.alice, MARK)
        self.own_ids = furnish(self.bob, "bob")
        self.secrets += [MARK, *(id for id in self.ids.values() if re.fullmatch(UUID, id))]
        self.inventory = self.take_inventory()
        for check in (self.check_reads, self.check_cell_is_closed, self.check_page_tokens, self.check_ids,
                      self.check_writes, self.check_ids_work_for_their_owner, self.check_all_is_covered):
            with self.subTest(check.__name__):
                check()

    def probe(self, tenant, ask):
        """Sends as someone else than Alice, and sees that the answer has nothing of hers or the cell's."""
        answer = tenant.send(ask)
        self.visited.add(self.description.find(ask.method, ask.target))
        if ask.path == "ops/previews":
            self.actions.add(ask.body["action"])
        self.assertLess(answer.status, 500, f"{ask}: {answer.text}")
        revealed = [secret for secret in self.secrets if secret in answer.text and secret not in str(ask)]
        self.assertEqual(revealed, [], f"{ask}: {answer.text[:1000]}")
        return answer

    def view(self, tenant, ask):
        answer = tenant.send(ask)
        return answer.status, facts(answer.value)

    def take_inventory(self):
        return {str(ask): facts(self.alice.do(ask)) for ask in INVENTORY}

    def assert_alice_is_untouched(self, ask):
        self.assertEqual(self.take_inventory(), self.inventory, f"after {ask}")

    def check_reads(self):
        """Not even a total shows a tenant that has nothing what the others have."""
        for ask, empty in zip(READS + OTHER_READS, self.emptiness):
            # Surveys and meters take a moment, and only what they have counted could leak.
            deadline = time.monotonic() + PATIENCE_S
            while ask in READS and self.view(self.alice, ask) == empty:
                self.assertLess(time.monotonic(), deadline, f"{ask} shows Alice nothing, so proves nothing")
                time.sleep(0.05)
            self.probe(self.stranger, ask)
            self.assertEqual(self.view(self.stranger, ask), empty, str(ask))

            answer = self.probe(self.bob, ask)
            self.assertEqual(answer.status, 200, f"{ask}: {answer.text}")
            self.assertEqual(self.description.reply_faults(
                ask.method, ask.target, 200, answer.headers["Content-Type"], answer.text), [], str(ask))
        for ask in PUBLIC:
            self.probe(self.bob, ask)

    def check_cell_is_closed(self):
        for ask in OF_THE_CELL:
            self.assertIn(self.probe(self.bob, ask).status, (403, 404), str(ask))
        self.assert_alice_is_untouched("trying the cell's switches")

    def check_page_tokens(self):
        """A token is a place in the caller's own list."""
        lists = [get(f"ops/{name}", limit=1) for name in
                 ("queues", "groups", "leases", "dead-letters", "kv", "timers", "trace-names", "operations", "audit")]
        lists += [get(f"ops/{name}", **ORDERS, limit=1) for name in ("partitions", "messages", "tail")]
        for ask in lists + [get("ops/search", q="m8")]:
            ask.query["after"] = self.alice.do(ask)["next"]
            self.assertTrue(ask.query["after"], str(ask))
            self.probe(self.bob, ask)
            self.assertNotIn('"items":[{', self.probe(self.stranger, ask).text, str(ask))

    def outcome(self, answer):
        return answer.status, re.sub(f"{UUID}|{TIME}|[0-9]+", "_", answer.text)

    def check_ids(self):
        unknown = {name: never_issued(real) for name, real in self.ids.items()}
        # With a stream query of his own, a cycle gets as far as the partition and the lease.
        own_query = {"query": self.own_ids["query"]}
        pairs = list(zip(uses_of(self.ids), uses_of(unknown)))
        pairs += [pair for pair in zip(uses_of(self.ids | own_query), uses_of(unknown | own_query))
                  if pair[0].path == "/streams/v1/cycle"]
        pairs += [tuple(post("traces", {"partitionId": ids["partition"], "transactionId": "m0", "data": 1,
                                        "traceNames": ["checkout"]}) for ids in (self.ids, unknown))]
        for hers, nobodys in pairs:
            for tenant in (self.bob, self.stranger):
                self.assertEqual(self.outcome(self.probe(tenant, hers)),
                                 self.outcome(self.probe(tenant, nobodys)), str(hers))
        self.assert_alice_is_untouched("trying her ids")
        traced = self.bob.do(get(f"traces/{self.ids['partition']}/m0"))["traces"]
        self.assertEqual([(trace["data"], trace["queue_name"]) for trace in traced], [(1, None)])

    def check_writes(self):
        for ask in WRITES_BY_NAME:
            answer = self.probe(self.bob, ask)
            self.assertLess(answer.status, 300, f"{ask}: {answer.text}")
            if ask.path == "ops/previews":
                self.bob.apply(ask)
            self.assert_alice_is_untouched(ask)

    def check_ids_work_for_their_owner(self):
        """Otherwise their refusal would prove nothing."""
        for ask in uses_of(self.ids):
            refusal = self.outcome(self.stranger.send(ask))
            answer = self.alice.send(ask)
            self.assertLess(answer.status, 300, f"{ask}: {answer.text}")
            self.assertNotIn('"success":false', answer.text, str(ask))
            self.assertNotEqual(self.outcome(answer), refusal, str(ask))
        self.assertNotEqual(self.take_inventory(), self.inventory)

    def check_all_is_covered(self):
        missed = [str(op) for op in self.description.operations if op not in self.visited]
        missed += set(json.loads(SOURCE.with_name("actions.json").read_text())) - self.actions
        self.assertEqual(missed, [], "add these routes and actions to household.py")
