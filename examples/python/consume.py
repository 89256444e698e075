"""Prints a queue's messages until it is interrupted. It needs only the standard library.

Usage: [LANEWAY_TOKEN=...] python3 consume.py URL QUEUE GROUP
"""

import json
import os
import signal
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

if len(sys.argv) != 4:
    sys.exit(__doc__)
url, queue, group = sys.argv[1:]
token = os.environ.get("LANEWAY_TOKEN")
running = True


def call(path, body=None):
    request = Request(f"{url}/api/v1/{path}", json.dumps(body).encode() if body else None,
                      {"Authorization": f"Bearer {token}"} if token else {})
    with urlopen(request, timeout=30) as reply:
        return {} if reply.status == 204 else json.load(reply)


def handle(message):
    print(f"{message['partition']}: order {message['data']['order']}", flush=True)


def consume_batch():
    terms = urlencode({"consumerGroup": group, "subscriptionMode": "all", "batch": 20,
                       "wait": "true", "timeout": 1000})
    acks = []
    for message in call(f"pop/queue/{quote(queue, safe='')}?{terms}").get("messages", []):
        address = {name: message[name] for name in ("transactionId", "partitionId", "leaseId")}
        try:
            handle(message)
            acks.append({**address, "status": "completed"})
        except Exception as error:
            acks.append({**address, "status": "failed", "error": repr(error)})
            break  # The rest come again, after this one.
    if acks:
        # A refused ack is still a 200.
        for result in call("ack/batch", {"consumerGroup": group, "acknowledgments": acks}):
            if not result["success"]:
                print(result["error"], file=sys.stderr)


def stop(*_):
    global running
    running = False


signal.signal(signal.SIGINT, stop)
signal.signal(signal.SIGTERM, stop)
while running:
    try:
        consume_batch()
    except (OSError, HTTPException) as error:
        print(error, error.read().decode() if isinstance(error, HTTPError) else "", file=sys.stderr)
        time.sleep(1)
