"""The isolation walk of tests/openapi, with two clusters of one cell."""

from unittest import mock

import isolation
from cases import CaseOfGateway
from tenant import Tenant, get

# A broker answers these for a tenant, and a gateway passes them for none.
BLOCKED = ("status", "pop", "stats/refresh")


class IsolationWalk(isolation.Isolation, CaseOfGateway):
    def setUp(self):
        lists = {name: getattr(isolation, name) for name in ("INVENTORY", "READS", "OTHER_READS", "WRITES_BY_NAME")}
        blocked = [ask for asks in lists.values() for ask in asks if ask.path in BLOCKED]
        self.enterContext(mock.patch.multiple(
            isolation, OF_THE_CELL=isolation.OF_THE_CELL + blocked,
            **{name: [ask for ask in asks if ask not in blocked] for name, asks in lists.items()}))

    def new_tenant(self, caller):
        return self.site.add_cluster().with_key(caller, "produce", "consume", "admin")

    def facts_of_cell(self):
        broker = Tenant(self.site.brokers[0][0].url, {})
        self.addCleanup(broker.close)
        shown = broker.do(get("ops/cell"))
        return ["broker-in-rack", "laneway-gw-", broker.url.removeprefix("http://"), shown["brokers"][0]["id"]]
