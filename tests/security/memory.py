"""Crowds a broker whose memory is capped with clients that send large bodies or read slowly. It
fails unless the broker answers others meanwhile, and works afterwards. It needs Linux.

The cap is a watchdog that kills the broker once its resident memory has ever passed it. RLIMIT_DATA
would count the address space that mimalloc reserves and never touches."""

import argparse
import base64
import collections
import contextlib
import http.client
import json
import random
import re
import socket
import threading
import time
from pathlib import Path

from parts import PATIENCE_S, Broker

NOISE = random.Random(1)


def noise(size):
    """Text that compresses just enough for the broker to keep it in both forms."""
    return base64.b64encode(NOISE.randbytes(size * 3 // 4)).decode()


def push_body(queue, count, size):
    return json.dumps({"items": [{"queue": queue, "payload": noise(size)} for _ in range(count)]}).encode()


def tiny_values(size):
    """As many indexed values as a body may have, and the most items."""
    count = min(100_000, size // 120)
    item = '{"queue":"tiny","payload":1,"x":[%s]}' % ",".join(["1"] * 30)
    return ('{"items":[%s]}' % ",".join([item] * count)).encode()


def peak_resident_mb(process):
    """0 once it has ended."""
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) // 1024
    return 0


def enforce_cap(process, cap_mb):
    while 0 < (peak := peak_resident_mb(process)) <= cap_mb:
        time.sleep(0.01)
    if peak:
        print(f"Killing the broker at {peak} MiB", flush=True)
        process.kill()


def crowd(broker, options, title, request, reads_slowly=False):
    """Sends `request(index)` from every client at once. Those not served in time hang up."""
    outcomes = collections.Counter()
    is_over = threading.Event()
    is_served = threading.Event()

    def client(index, connection):
        outcome = "waiting"
        with contextlib.suppress(OSError, http.client.HTTPException):
            connection.request(*request(index))
            reply = connection.getresponse()
            outcome = reply.status
            is_served.set()
            while reply.read(4096 if reads_slowly else 1 << 20) and not is_over.wait(0.1 * reads_slowly):
                pass
        outcomes[outcome] += 1

    connections = [broker.connect() for _ in range(options.clients)]
    for connection in connections:
        connection.connect()
        connection.sock.settimeout(None)
    sockets = [connection.sock for connection in connections]
    threads = [threading.Thread(target=client, args=each, daemon=True) for each in enumerate(connections)]
    for thread in threads:
        thread.start()
    try:
        assert is_served.wait(PATIENCE_S), f"{title}: nobody was served\n{broker.log}"
        time.sleep(options.seconds)
        assert broker.process.poll() is None, f"{title}: the broker died\n{broker.log}"
        broker.push("bystander", [title])
        assert broker.pop("bystander") == [title]
    finally:
        is_over.set()
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        for thread, connection in zip(threads, connections):
            thread.join(PATIENCE_S)
            connection.close()
    peak = peak_resident_mb(broker.process)
    print(f"{title}: {dict(outcomes)}; peak resident so far {peak} MiB", flush=True)
    assert set(outcomes) <= {200, 201, 503, "waiting"}, broker.log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--body-mb", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=10, help="how long each crowd stays")
    parser.add_argument("--cap-mb", type=int, default=512, help="for the broker, without its database; 0 for none")
    parser.add_argument("--encrypted", action="store_true", help="flag the queues for encryption")
    options = parser.parse_args()
    size = options.body_mb * 1_000_000

    with Broker() as broker:
        if options.cap_mb:
            threading.Thread(target=enforce_cap, args=(broker.process, options.cap_mb), daemon=True).start()
        for queue in ("backlog", "whole", "parts", "tiny") if options.encrypted else ():
            flagged = {"queue": queue, "options": {"encryptionEnabled": True}}
            assert broker.call("POST", "/api/v1/configure", flagged).status == 200
        assert broker.call("POST", "/api/v1/push", push_body("backlog", 200, 100_000)).status == 201

        def pops(name):
            target = "/api/v1/pop/queue/backlog?subscriptionMode=all&consumerGroup="
            return lambda index: ("GET", f"{target}{name}{index}")

        crowd(broker, options, "slow readers of recent messages", pops("early"), True)
        for title, body in (("one message a body", push_body("whole", 1, size)),
                            ("1,000 messages a body", push_body("parts", 1000, size // 1000)),
                            ("tiny values", tiny_values(size))):
            crowd(broker, options, title, lambda _, body=body: ("POST", "/api/v1/push", body))
        crowd(broker, options, "slow readers of stored messages", pops("late"), True)
        assert len(broker.pop("backlog")) > 100


if __name__ == "__main__":
    main()
