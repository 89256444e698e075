"""What the gateway's cases share."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from deployment import eventually
from stubbroker import StubBroker
from tenant import Tenant, get, post


def items(count, queue="q", **members):
    return [{"queue": queue, "payload": n, **members} for n in range(count)]


def push_many(count, queue="q", **members):
    return post("push", {"items": items(count, queue, **members)})


def ack_of(message):
    return {name: message[name] for name in ("transactionId", "partitionId", "leaseId")}


class CaseOfGateway(unittest.TestCase):
    site = None

    def assert_refused(self, answer, status, code, words=""):
        self.assertEqual((answer.status, answer.text and answer.value.get("code")), (status, code), answer.text)
        self.assertIn(words, answer.value["error"])

    def until_status(self, cluster, ask, status):
        return eventually(lambda: (answer := cluster.send(ask)).status == status and answer)

    def gateway(self, *flags, env=None):
        """Another gateway, for this test only."""
        gateway = self.site.start_gateway(*flags, env=env)
        self.addCleanup(gateway.stop)
        return gateway

    def stubbed_cluster(self, *behaviours):
        stubs = [self.enterContext(StubBroker(behave)) for behave in behaviours]
        return self.site.add_cluster(cell=self.site.add_cell([stub.url for stub in stubs])), *stubs

    def in_background(self, cluster, ask):
        pool = ThreadPoolExecutor(1)
        self.addCleanup(pool.shutdown, wait=False)
        return pool.submit(cluster.using(cluster.key).send, ask)

    def until_waiting(self, count):
        """Until the first cell's broker has that many waiting pops."""
        broker = Tenant(self.site.brokers[0][0].url, {})
        self.addCleanup(broker.close)
        broker.until(lambda status: status["waitingPops"] == count, get("/status"))

    def usage(self, cluster, table="usage_minutes"):
        """By class: requests, messages, bytes in and bytes out."""
        return json.loads(self.site.sql(
            f"""SELECT coalesce(json_object_agg(op, sums), '{{}}') FROM (
                    SELECT op, ARRAY[sum(reqs), sum(msgs), sum(bytes_in), sum(bytes_out)] AS sums
                    FROM {table} WHERE cluster_id = '{cluster.id}' GROUP BY op) used"""))
