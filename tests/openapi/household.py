"""What each tenant of the isolation test keeps, and the requests that could reach another's.

Tenants use the same names. What they store under them bears a mark of their own.
"""

from tenant import delete, get, post, preview, push, put, timer

ORDERS = {"queue": "orders"}
GROUP = ORDERS | {"group": "g"}
CURSOR = GROUP | {"partition": "p"}
LETTERS = {"filter": ORDERS}
READER = {"consumerGroup": "g", "subscriptionMode": "all", "leaseSeconds": 3600}
ON_ORDERS = "consumer-groups/g/queues/orders"
ON_PARKED = "consumer-groups/g/queues/parked"
PAUSABLE = ("resources/queues/{}", "resources/queues/{}/partitions/p", "consumer-groups/g/queues/{}",
            "consumer-groups/g/queues/{}/partitions/p")
LEASED = ("l0", "l1", "l2", "l3", "l4")


def furnish(tenant, mark):
    """Gives the tenant one of everything, and returns the ids that the broker gave out."""
    do = tenant.do
    ids = {}

    def take(queue, partition):
        ask = get(f"pop/queue/{queue}/partition/{partition}", **READER, worker=mark)
        message = do(ask)["messages"][0]
        return {name: message[name] for name in ("transactionId", "partitionId", "leaseId", "consumerGroup")}

    for queue in ("orders", "parked", "held", f"only-{mark}"):
        do(post("configure", {"queue": queue, "namespace": "shop", "task": mark, "options": {
            "retryLimit": 0, "onExhausted": "hold" if queue == "held" else "deadLetter"}}))
    lanes = [("orders", "p", i) for i in range(9)] + [("orders", name, 0) for name in LEASED]
    lanes += [("parked", "p", 0), ("held", "p", 0), (f"only-{mark}", f"only-{mark}", 0)]
    pushed = do(post("push", {"items": [
        {"queue": queue, "partition": partition, "transactionId": f"m{i}", "payload": mark}
        for queue, partition, i in lanes]}))
    assert {item["status"] for item in pushed} == {"queued"}, "the other's ids made duplicates"
    ids["message"] = pushed[8]["message_id"]
    do(push("orders", mark, partition="p", delayMs=3_600_000))

    for _ in range(6):
        ack = take("orders", "p")
        do(post("ack", ack | {"status": "dlq", "error": mark}))
    ids["partition"] = ack["partitionId"]
    for name in LEASED:
        ack = take("orders", name)
        ids |= {f"partition {name}": ack["partitionId"], f"lease {name}": ack["leaseId"]}
    do(post("ack", take("held", "p") | {"status": "failed", "error": mark}))
    do(post("ack", take("parked", "p") | {"status": "retry"}))
    for scope in PAUSABLE:
        do(post(scope.format("parked") + "/pause"))

    for name in ("checkout", f"only-{mark}"):
        do(post("traces", {"partitionId": ids["partition"], "transactionId": "m0", "data": mark,
                           "traceNames": [name]}))
        do(put(f"kv/shop/{name}", {"value": mark, "forever": True}))
        do(post("timers", [timer("orders", name, mark), timer("parked", name, mark)]))
    query = {"name": "totals", "source_queue": "orders", "config_hash": mark}
    ids["query"] = do(post("/streams/v1/queries", query))["query_id"]
    do(post("/streams/v1/cycle", {"query_id": ids["query"], "partition_id": ids["partition"],
                                  "state_ops": [{"type": "upsert", "key": "sum", "value": mark}]}))
    # No partition has the query's id, so it has no backlog, and is due.
    do(post("/streams/v1/cycle", {"query_id": ids["query"], "partition_id": ids["query"],
                                  "state_ops": [{"type": "upsert", "key": "__due__", "value": 1}]}))

    letters = [letter["id"] for letter in do(get("ops/dead-letters", order="asc"))["items"]]
    ids |= {"letter": letters[2], "binned letter": letters[5]}
    ids["operation"] = tenant.apply(preview("discard", filter={"ids": letters[4:]}), mark)["id"]
    ids["preview"] = do(preview("limitWorkers", **GROUP, maxLeases=50))["id"]
    ids["import"] = do(post("ops/imports", b'{"payload":"%b"}\n' % mark.encode(), **ORDERS))["importId"]
    ids["delayed"] = next(t["id"] for t in do(get("ops/timers", **ORDERS))["items"] if not t["key"])
    tenant.apply(preview("setThreshold", name="behindSeconds", value=1000 + len(mark)))
    findings = tenant.until(lambda page: any(f["kind"] == "deadLetters" for f in page["items"]),
                            get("ops/findings"))
    ids["finding"] = next(f["id"] for f in findings["items"] if f["kind"] == "deadLetters")
    return ids


# What a tenant keeps, as these routes read it at once and not from a survey or a meter.
INVENTORY = [
    get("resources/queues"), get("resources/queues/orders"), get("resources/queues/parked"),
    get("consumer-groups"), get("consumer-groups/g"), get(f"{ON_ORDERS}/settings"), get("dlq"),
    get("traces/names"), get("ops/dead-letters", bin="true"), get("ops/kv"), get("ops/timers"),
    get("ops/stream-state", name="totals"), get("ops/audit"), get("ops/thresholds"),
]

# Each has something to show a tenant that is furnished.
READS = INVENTORY + [
    get("resources/queues/orders/depth"), get("resources/namespaces"), get("resources/tasks"),
    get("resources/overview"), post("stats/refresh"), get("consumer-groups/lagging", minLagSeconds=0),
    get("messages"), get("messages", **ORDERS), get("traces/by-name/checkout"),
    get("kv/shop/checkout"), post("kv", [{"op": "getPrefix", "ns": "shop", "prefix": "o"}]),
    get("timers/orders"), get("timers/orders/checkout"),
    get("status"), get("status/queues"), get("status/queues/orders"), get("status/analytics"),
    get("analytics/queue-lag"), get("analytics/queue-ops"),
    *(get(f"ops/{name}") for name in ("summary", "findings", "cell", "history", "queues", "groups", "leases",
                                      "causes", "dead-letters", "streams", "trace-names", "operations")),
    *(get(f"ops/{name}", **ORDERS) for name in ("queue", "partitions", "messages", "tail", "history", "export")),
    *(get(f"ops/{name}", **GROUP) for name in ("group", "group-partitions", "empty-pop")),
    get("ops/partition", **ORDERS, partition="p"), get("ops/message", **ORDERS, partition="p", offset=8),
    get("ops/timer", **ORDERS, key="checkout"), get("ops/kv-entry", namespace="shop", key="checkout"),
    get("ops/traces", name="checkout"), get("ops/traces", **ORDERS, partition="p", transactionId="m0"),
    get("ops/export", what="deadLetters"), get("ops/search", q="only"), get("ops/search", q="m8"),
]

# These may have nothing to show it, or show everyone the same.
OTHER_READS = [
    get("analytics/retention"), get("analytics/queue-parked-replicas"), get("ops/me"),
    get("ops/queue-options"), get("ops/time", text="2030-01-01"), get("/health"),
]

# A gateway may serve these itself, or not at all.
PUBLIC = [
    get("/"), get("/assets/none.js"), get("/health/live"), get("/health/ready"), get("openapi.json"),
    get("openapi.yaml"), get("/auth/me"), get("/auth/login"), post("/auth/logout"),
]

OF_THE_CELL = [
    get("/status"), get("/metrics"), get("/metrics/prometheus"), get("status/buffers"), get("ops/keys"),
    *(get(f"analytics/{name}") for name in ("worker-metrics", "system-metrics", "postgres-stats")),
    *(get(f"system/{name}") for name in ("maintenance", "maintenance/pop", "kv-timers", "shared-state")),
    post("system/maintenance", {"enabled": True}), post("system/maintenance/pop", {"enabled": True}),
    post("system/kv-timers", {"kv": False}), post("/internal/api/notify", ORDERS),
    post("ops/demo", {"on": True}), preview("setSwitch", name="kv", on=False),
    preview("setThreshold", name="vacuumSeconds", value=1),
]

# In an order in which each succeeds for a tenant that is furnished. A preview is also applied.
WRITES_BY_NAME = [
    push("orders", "more", partition="p"), post("ops/imports", b'{"payload":1}\n', **ORDERS),
    post("configure", ORDERS | {"mode": "merge", "options": {"leaseTime": 7}}),
    get("pop/queue/orders", **READER, autoAck="true"),
    get("pop/queue/orders/partition/p", **READER, autoAck="true"),
    get("pop", namespace="shop", consumerGroup="d", subscriptionMode="all", batch=100, partitions=20),
    post("transaction", {"operations": [{"type": "push", "items": [ORDERS | {"payload": 1}]}],
                         "kv": [{"op": "put", "ns": "shop", "key": "checkout", "value": 1, "forever": True}],
                         "timers": [timer("orders", "checkout", 1)]}),
    put("kv/shop/checkout", {"value": 2, "forever": True}),
    post("kv", [{"op": "incr", "ns": "shop", "key": "checkout", "delta": 1, "forever": True}]),
    delete("kv/shop/checkout"), preview("putKv", namespace="shop", key="checkout", value="3"),
    preview("deleteKv", namespace="shop", key="checkout"),
    post("timers", [timer("orders", "checkout", 2)]), delete("timers/orders/checkout"),
    preview("cancelTimer", queue="parked", key="checkout"),
    post("/streams/v1/queries", {"name": "totals", "source_queue": "orders", "config_hash": "2", "reset": True}),
    preview("deleteStream", name="totals"),
    post("consumer-groups/g/queues/held/partitions/p/release", {"action": "retry"}),
    *(post(scope.format("orders") + "/pause") for scope in PAUSABLE),
    *(post(scope.format("parked") + "/resume") for scope in PAUSABLE),
    preview("resume", **ORDERS), preview("pause", **ORDERS),
    preview("hold", **GROUP | {"queue": "held", "partition": "p"}),
    preview("releaseHold", **GROUP | {"queue": "held", "partition": "p"}),
    preview("push", **ORDERS, partition="p", payload="4"), preview("resend", **ORDERS, partition="p", offset=8),
    preview("deadLetterHead", **CURSOR), preview("skipHead", **CURSOR),
    preview("restore", **LETTERS), preview("redrive", **LETTERS, sample=1), preview("discard", **LETTERS),
    post(f"{ON_ORDERS}/settings", {"maxLeases": 9}), preview("limitWorkers", **GROUP, maxLeases=8),
    preview("filterGroup", **GROUP, filter={"partition": "*"}),
    post("consumer-groups/g/subscription", {"subscriptionTimestamp": "2020-01-01T00:00:00Z"}),
    post(f"{ON_ORDERS}/partitions/p/seek"), post(f"{ON_ORDERS}/seek", {"timestamp": "2020-01-01"}),
    preview("seek", **GROUP, to="end"), preview("setThreshold", name="behindSeconds", value=5),
    preview("configureQueue", **ORDERS, options={"leaseTime": 8}), preview("purge", **ORDERS),
    delete(ON_PARKED), preview("deleteGroup", **GROUP), delete("consumer-groups/g"),
    delete("resources/queues/parked"), preview("deleteQueue", **ORDERS), preview("createQueue", **ORDERS),
]


def uses_of(ids):
    """Every request that takes an id, in an order in which each works for the ids' owner."""
    def ack(name):
        return {"transactionId": "m0", "partitionId": ids[f"partition {name}"], "consumerGroup": "g",
                "leaseId": ids[f"lease {name}"]}

    partition = ids["partition"]
    state = {"query_id": ids["query"], "partition_id": partition}
    return [
        get(f"messages/{partition}/m8"), get(f"traces/{partition}/m0"), get("ops/search", q=ids["message"]),
        get("ops/dead-letter", id=ids["letter"]), get("ops/dead-letters", ids=ids["letter"]),
        get("ops/causes", ids=ids["letter"]), get("ops/search", q=ids["letter"]),
        get("ops/export", what="deadLetters", ids=ids["letter"]),
        get("ops/timer", **ORDERS, id=ids["delayed"]), preview("cancelTimer", **ORDERS, id=ids["delayed"]),
        preview("redrive", filter={"ids": [ids["letter"]]}), preview("discard", filter={"ids": [ids["letter"]]}),
        preview("restore", filter={"ids": [ids["binned letter"]]}),
        get(f"ops/operations/{ids['operation']}"), post(f"ops/operations/{ids['operation']}/cancel"),
        preview("undo", operationId=ids["operation"]), preview("import", **ORDERS, importId=ids["import"]),
        preview("snooze", findingId=ids["finding"], until="in 1 h"),
        post("ops/operations", {"previewId": ids["preview"]}),
        post(f"lease/{ids['lease l0']}/extend", {"seconds": 7200}),
        preview("extendLease", leaseId=ids["lease l0"], seconds=9000),
        preview("releaseLease", leaseId=ids["lease l0"]),
        post("transaction", {"operations": [{"type": "push", "items": [{"queue": "out", "payload": 1}]}],
                             "requiredLeases": [ids["lease l0"]]}),
        post("ack", ack("l0")), post("ack", ack("l1") | {"leaseId": ""}),
        post("ack/batch", {"consumerGroup": "g", "acknowledgments": [ack("l2") | {"status": "dlq"}]}),
        post("transaction", {"operations": [ack("l3") | {"type": "ack"}]}),
        post("/streams/v1/state/get", state),
        post("/streams/v1/state/due", {"query_id": ids["query"], "consumer_group": "g"}),
        post("/streams/v1/cycle", state | {"state_ops": [{"type": "delete", "key": "sum"}]}),
        post("/streams/v1/cycle", state | {"partition_id": ids["partition l4"], "consumer_group": "g",
                                           "ack": {"leaseId": ids["lease l4"]}}),
        post(f"messages/{partition}/m0/retry"), delete(f"messages/{partition}/m1"),
    ]
