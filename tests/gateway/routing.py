"""Who gets through, to where, and what the broker then sees."""

import json
import os
import socket
import ssl
import subprocess
import urllib.request
from urllib.parse import urlsplit

from cases import CaseOfGateway, ack_of, items, push_many
from deployment import PATIENCE_S, environment, eventually
from stubbroker import Exchange
from tenant import SECRET, Ask, Tenant, delete, gateway_headers, get, post, preview, push, put


class Routing(CaseOfGateway):
    def test_clusters_with_the_same_names_stay_apart_and_in_their_cells(self):
        clusters = [self.site.add_cluster(cell=cell) for cell in ("c0", "c0", "c1")]
        for cluster in clusters:
            cluster.do(push("orders", cluster.slug, transactionId="first"))
        for cluster in clusters:
            self.assertEqual([m["data"] for m in cluster.do(get("pop/queue/orders"))["messages"]], [cluster.slug])
        homes = [self.site.sql(f"SELECT count(*) FROM laneway.queues WHERE tenant = '{clusters[2].id}'", cell)
                 for cell in ("c0", "c1")]
        self.assertEqual(homes, ["0", "1"])

    def test_host_names_the_cluster_or_the_default_does(self):
        shop, other = self.site.add_cluster(), self.site.add_cluster()
        at = lambda client, host: client.call("GET", "/health", headers={"Host": host})
        for host in (shop.slug, f"{shop.slug}:6711", f"{shop.slug.upper()}.Example.com:443"):
            self.assertEqual(at(shop, host).status, 200, host)
        for host in ("nowhere.test", "127.0.0.1:6711", "[::1]", "é.test", "x" * 3000):
            self.assert_refused(at(shop, host), 421, "cluster_unknown")
        self.assert_refused(at(shop, other.slug), 403, "forbidden", "key/cluster mismatch")
        self.assert_refused(shop.call("GET", "/health", headers={"x-queen-act-cluster": shop.slug}), 403, "forbidden")
        lenient = shop.through(self.gateway(env={"QUEEN_PROXY_DEFAULT_CLUSTER": shop.slug}))
        self.assertEqual(at(lenient, "nowhere.test").status, 200)

    def test_nothing_is_revealed_without_a_credential(self):
        active, suspended = self.site.add_cluster(), self.site.add_cluster()
        self.site.run("set_cluster_status", suspended.id, "suspended")
        for token in ("", "qk_live_" + "A" * 43, "not.a.session"):
            answers = {(answer.status, answer.text)
                       for host in (active.slug, suspended.slug, "nowhere")
                       for method, path in (("POST", "push"), ("GET", "/metrics"), ("GET", "kv/a/b"), ("GET", "/x"))
                       for answer in [active.call(method, path, token=token, headers={"Host": host})]}
            self.assertEqual([status for status, _ in answers], [401])
        self.assert_refused(suspended.send(get("/health")), 403, "cluster_suspended")

    def test_each_scope_opens_its_own_routes(self):
        shop = self.site.add_cluster()
        shop.do(push("q", 1))
        opened_by = [
            (push("q", 1), "produce"),
            (post("transaction", {"operations": [{"type": "push", "items": items(1)}]}), "produce"),
            (get("pop/queue/q", batch=1), "consume"),
            (post("transaction", {"operations": [{"type": "ack"}]}), "consume"),
            (put("kv/ns/k", {"value": 1, "forever": True}), "produce consume"),
            (get("kv/ns/k"), "produce consume admin read"),
            (get("resources/queues"), "admin read"),
            (get("ops/queues"), "admin read"),
            (preview("pause", queue="q"), "admin read"),
            (post("ops/operations", {}), "admin"),
            (post("messages/x/y/retry"), "admin"),
            (post("configure", {"queue": "q"}), "admin"),
            (delete("resources/queues/gone"), "admin")]
        for scope in ("produce", "consume", "admin", "read"):
            client = shop.with_key(scope, scope)
            for ask, scopes in opened_by:
                answer = client.send(ask)
                self.assertEqual(answer.status != 403, scope in scopes.split(), f"{scope}: {ask}: {answer.text}")
        for ask in (get("pop", namespace="n"), get("/metrics/prometheus"), get("system/maintenance"),
                    post("/internal/api/notify"), get("nowhere"), get("//api/v1/status"), Ask("HEAD", "pop/queue/q")):
            self.assertEqual(shop.send(ask).status, 404, str(ask))

    def test_a_revoked_key_stops_at_once_and_an_unannounced_change_soon(self):
        shop = self.site.add_cluster()
        shop.do(get("/health"))
        self.assertTrue(key := self.site.sql(
            f"SELECT id FROM api_keys WHERE cluster_id = '{shop.id}' AND last_used_at IS NOT NULL"))
        patient = shop.through(self.gateway("--refresh-ms=86400000"))
        quick = shop.with_key("other", "read").through(self.gateway("--refresh-ms=30"))
        for client in (patient, quick):
            client.do(get("/health"))
        self.site.run("revoke_api_key", key)
        self.until_status(patient, get("/health"), 401)
        self.site.sql(f"UPDATE clusters SET status = 'suspended' WHERE id = '{shop.id}'")
        self.until_status(quick, get("/health"), 403)

    def test_the_real_caller_is_the_producer_and_the_actor(self):
        client = self.site.add_cluster().with_key("zoë's till", "produce", "consume", "admin")
        client.headers["X-Laneway-Caller"] = "someone-else"
        client.do(push("q", 1))
        self.assertEqual(client.do(get("pop/queue/q"))["messages"][0]["producerSub"], "zoë's till")
        client.apply(preview("pause", queue="q"))
        self.assertEqual(client.do(get("ops/audit"))["items"][0]["actor"], "zoë's till")

    def test_the_broker_gets_the_gateways_headers_and_none_of_the_clients(self):
        shop, stub = self.stubbed_cluster(Exchange.answer)
        forged = gateway_headers("eve", is_operator=True) | {"X-Laneway-Gateway-Secret": "guess", "Cookie": "a=b"}
        body = b'{"items": [{"queue": "q", "payload": 1.10e400}]}'
        answer = shop.call("POST", "push", body, headers=forged | {"X-Reason": "why"})
        self.assertNotIn("X-Laneway-Tenant", answer.headers)
        (_, _, headers, received), = stub.seen
        self.assertEqual(received, body)
        self.assertEqual(sorted((name.lower(), value) for name, value in headers.items()), [
            ("content-length", str(len(body))), ("host", urlsplit(stub.url).netloc), ("x-laneway-caller", "default"),
            ("x-laneway-gateway-secret", SECRET), ("x-laneway-role", "admin"), ("x-queen-tenant", shop.id),
            ("x-reason", "why")])

    def test_awkward_names_mean_what_they_mean_to_a_broker(self):
        shop = self.site.add_cluster()
        name = "a/b %2F+é?&=#;.."
        shop.do(push(name, 1, partition=name))
        escaped = urllib.request.quote(name, safe="")
        popped = shop.do(get(f"pop/queue/{escaped}/partition/{escaped}", consumerGroup=name, subscriptionMode="all"))
        self.assertEqual([popped[member] for member in ("queue", "partition", "consumerGroup")], [name] * 3)
        head = shop.send(Ask("HEAD", f"resources/queues/{escaped}"))
        self.assertEqual((head.status, head.text), (200, ""))

    def test_a_long_poll_waits_for_a_push_but_not_beyond_the_longest(self):
        shop = self.site.add_cluster()
        waiting = self.in_background(shop, get("pop/queue/q", wait="true", timeout=60_000))
        self.until_waiting(1)
        shop.do(push("q", "late"))
        self.assertEqual(waiting.result(PATIENCE_S).value["messages"][0]["data"], "late")
        brief = shop.through(self.gateway("--longpoll-max-ms=20"))
        for timeout in (10**9, f" {10**9}", ""):
            self.assertEqual(brief.send(get("pop/queue/idle", wait="true", timeout=timeout)).status, 204)

    def test_a_hang_up_is_passed_on(self):
        shop = self.site.add_cluster(overrides={"max_parked_pops": 1})
        address = urlsplit(shop.url)
        with socket.create_connection((address.hostname, address.port)) as client:
            client.sendall(f"GET /api/v1/pop/queue/q?wait=true&timeout=90000 HTTP/1.1\r\nHost: {shop.slug}\r\n"
                           f"Authorization: Bearer {shop.key}\r\n\r\n".encode())
            self.until_waiting(1)
        self.until_waiting(0)
        shop.do(push("q", 1))
        message = shop.do(get("pop/queue/q", wait="true"))["messages"][0]
        self.assertEqual(message["deliveryAttempt"], 1)
        self.assertTrue(shop.do(post("ack", ack_of(message)))[0]["success"])

    def test_an_export_passes_whole_and_is_metered(self):
        shop = self.site.add_cluster()
        shop.do(post("push", {"items": [{"queue": "q", "payload": [n, "x" * 100]} for n in range(10_001)]}))
        export = shop.send(get("ops/export", queue="q"))
        self.assertEqual(export.headers["Transfer-Encoding"], "chunked")
        self.assertIn("q-messages.ndjson", export.headers["Content-Disposition"])
        self.assertEqual([json.loads(line)["payload"][0] for line in export.text.splitlines()], list(range(10_001)))
        eventually(lambda: self.usage(shop).get("read") == [1, 0, 0, len(export.text)])
        shop.do(get("/health"))

    def test_a_stream_is_passed_on_as_it_comes_and_so_is_its_end(self):
        def trickle(exchange):
            exchange.begin({"Transfer-Encoding": "chunked"})
            exchange.wfile.write(b"6\r\nfirst\n\r\n")
            exchange.wait_for_hang_up() if "stay" in exchange.path else exchange.drop()

        shop, stub = self.stubbed_cluster(trickle)
        fetch = lambda query: urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(f"{shop.url}/api/v1/ops/export?{query}", headers=shop.headers), timeout=PATIENCE_S)
        with fetch("stay") as reply:
            self.assertEqual(reply.read(6), b"first\n")
        self.assertTrue(stub.hung_up.wait(PATIENCE_S))
        with self.assertRaises(urllib.request.http.client.IncompleteRead), fetch("break") as reply:
            reply.read()


class Process(CaseOfGateway):
    def test_health_and_the_console_need_no_credential(self):
        anyone = Tenant(self.site.gateway.url, {})
        self.addCleanup(anyone.close)
        self.assertEqual(anyone.do(get("/healthz")), {"status": "ok", "enforce": True, "tenant_header": True})
        self.assertIn("assets/console.js", anyone.do(get("/")))
        self.assertEqual(anyone.do(get("/console")), anyone.do(get("/")))
        self.assertEqual(anyone.send(get("/assets/console.js")).headers.get_content_type(), "text/javascript")

    def test_a_bad_start_names_its_cause(self):
        database = f"--database-url={self.site.address()}"
        spool = f"--spool-dir={self.site.folder('usage')}"
        assert self.gateway(spool).url
        for flags, env, words in (
                ([], {"QUEEN_PROXY_ENFORCE": "maybe"}, "QUEEN_PROXY_ENFORCE must be true or false"),
                (["--cell-max-parked=-1"], {}, "--cell-max-parked must be"),
                (["--tls-cert-file=cert.pem"], {}, "--tls-key-file"),
                (["--jwt-enabled"], {}, "lanewayd gateway --help"),
                ([], {"LANEWAY_GATEWAY_DATABASE_URL_FILE": "/no/such/file"}, "LANEWAY_GATEWAY_DATABASE_URL_FILE"),
                ([database, spool], {}, "another gateway keeps its usage")):
            ran = subprocess.run([os.environ["LANEWAY_TEST_BROKER"], "gateway", "--port=0", *flags],
                                 env=environment(**env), capture_output=True, text=True, timeout=PATIENCE_S)
            self.assertEqual(ran.returncode, 1, words)
            self.assertIn(words, ran.stderr)

    def test_it_serves_tls(self):
        cert, key = (f"{self.site.directory}/{name}.pem" for name in ("cert", "key"))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=gateway", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key], check=True, capture_output=True)
        secure = self.gateway(env={"QUEEN_PROXY_TLS_CERT": cert, "QUEEN_PROXY_TLS_KEY": key})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=cert)))
        request = urllib.request.Request(secure.url + "/health", headers=self.site.add_cluster().headers)
        with opener.open(request, timeout=PATIENCE_S) as reply:
            self.assertEqual((reply.url[:6], json.load(reply)["status"]), ("https:", "healthy"))

    def test_a_stop_ends_long_polls_and_saves_usage(self):
        gateway = self.gateway("--usage-interval-ms=86400000")
        shop = self.site.add_cluster().through(gateway)
        shop.do(push_many(3))
        waiting = self.in_background(shop, get("pop/queue/idle", wait="true", timeout=90_000))
        self.until_waiting(1)
        gateway.stop()
        self.assertEqual(waiting.result(PATIENCE_S).status, 204)
        self.assertEqual(self.usage(shop)["push"][:2], [1, 3])
        self.until_waiting(0)
