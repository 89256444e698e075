"""The console's API at a real gateway: each role on each route, and tenants that try each other's ids."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from deployment import eventually
from people import DESCRIPTION, AccountsTest, Browser

ACT = "x-queen-act-cluster"
KEYS, MEMBERS, OVERVIEW = "/api/console/keys", "/api/console/members", "/api/console/overview"
PUSH = {"items": [{"queue": "orders", "payload": n} for n in range(3)]}


class ConsoleTest(AccountsTest):
    def setUp(self):
        self.shop = self.add_cluster()
        self.admin = self.signed_in(self.shop)

    def walk(self, browser, **options):
        """The status of each described route, called so that an admin would succeed."""
        email = self.add_user(self.shop, "viewer")
        key = self.admin.post(KEYS, {"name": "spare", "scopes": ["read"]}).json["id"]
        bodies = {"addKey": {"name": "k", "scopes": ["read"]}, "setMember": {"email": email, "role": "viewer"},
                  "removeMember": {"email": email}}
        routes = [route for route in DESCRIPTION.operations if route.path.startswith("/api/console/")]
        self.assertEqual(len(routes), 9)
        return {route: browser.send(route.method, route.path.replace("{id}", key),
                                    bodies.get(route.definition["operationId"]), **options).status for route in routes}

    def test_each_role_on_each_route(self):
        for role in ("admin", "producer", "consumer", "viewer"):
            for route, status in self.walk(self.signed_in(self.shop, self.add_user(self.shop, role))).items():
                is_allowed = role == "admin" or route.definition["x-role"] == "viewer"
                self.assertEqual(status, 200 if is_allowed else 403, f"{role}: {route}")

    def test_outsiders_on_each_route(self):
        rival = self.add_cluster()
        operator = self.add_user(rival)
        self.site.run("set_operator", operator, "true")
        for name, browser, headers, status in [
            ("nobody", self.browser(self.shop), {}, 401),
            ("a key", self.browser(self.shop, self.shop.key), {}, 403),
            ("no role", self.signed_in(self.shop, self.add_user(self.shop)), {}, 403),
            ("a rival by host", self.signed_in(self.shop, rival.admin), {}, 403),
            ("a rival by id", self.signed_in(rival), {ACT: self.shop.id}, 403),
            ("an operator where none is allowed", self.signed_in(self.shop, operator), {}, 403),
        ]:
            self.assertEqual(set(self.walk(browser, headers=headers).values()), {status}, name)

        allowed = Browser(self.site.start_gateway("--operator-enabled")).sign_in(operator)
        self.assertEqual(set(self.walk(allowed, headers={ACT: self.shop.slug}).values()), {200})
        me = allowed.get("/auth/me").json
        self.assertTrue(me["operator_live"])
        self.assertLessEqual({(self.shop.slug, "admin"), (rival.slug, "admin")}, {(c["slug"], c["role"]) for c in me["clusters"]})

    def test_another_tenants_keys_and_users_are_unknown(self):
        rival = self.add_cluster()
        theirs = self.signed_in(rival)
        before = [theirs.get(path).json for path in (KEYS, MEMBERS, "/api/console/audit")]
        [key], [member], _ = before

        def same(method, *asks):
            answers = [self.admin.send(method, *ask) for ask in asks]
            self.assertEqual({(answer.status, answer.text) for answer in answers}, {(404, answers[0].text)})

        same("DELETE", [f"{KEYS}/{key['id']}"], [f"{KEYS}/{self.shop.id}"], [f"{KEYS}/nonsense"])
        names = [rival.admin, member["user_id"], "nobody@x.test"]
        same("POST", *([MEMBERS, {"email": name, "role": "viewer"}] for name in names))
        same("DELETE", *([MEMBERS, {"email": name}] for name in names))
        self.assertEqual([theirs.get(path).json for path in (KEYS, MEMBERS, "/api/console/audit")], before)
        for path in (KEYS, MEMBERS, "/api/console/audit", "/auth/me"):
            text = self.admin.get(path, headers={ACT: rival.slug} if path == "/auth/me" else {}).text
            self.assertFalse([word for word in (rival.id, rival.admin, key["id"]) if word in text], path)

    def test_a_user_picks_among_their_clusters(self):
        second = self.site.unique("staging")
        self.site.sql(f"SELECT grant_cluster_role(create_cluster('{self.shop.tenant_id}', '{second}', 'dev', cell_id('c0')), "
                      f"'{self.shop.admin}', 'viewer')")
        browser = self.browser().sign_in(self.shop.admin)
        me = eventually(lambda: (me := browser.get("/auth/me").json) and len(me["clusters"]) == 2 and me)
        self.assertEqual((me["acting_cluster"], me["role"]), (None, None))
        self.assertEqual({c["slug"]: c["role"] for c in me["clusters"]}, {self.shop.slug: "admin", second: "viewer"})
        self.assertEqual(browser.get(OVERVIEW).refusal, (421, "cluster_unknown"))
        overview = browser.get(OVERVIEW, headers={ACT: second}).json
        self.assertEqual((overview["slug"], overview["role"], overview["limits"]["max_queues"], len(overview["limits"])),
                         (second, "viewer", 50, 11))
        self.assertEqual(overview["features"], {"kv": True, "timers": True, "streams": False, "traces": False})

    def test_a_key_works_until_it_is_revoked(self):
        made = self.admin.post(KEYS, {"name": " <b>é ", "scopes": ["read", "produce", "read"]}).json
        program = self.browser(self.shop, made["key"])
        self.assertEqual(program.post("/api/v1/push", PUSH).status, 201)
        self.assertEqual(program.get("/api/v1/pop/queue/orders").status, 403)
        listed = self.admin.get(KEYS)
        self.assertNotIn(made["key"], listed.text + self.site.sql("SELECT * FROM api_keys, audit"))
        newest = listed.json[0]
        self.assertEqual((newest["id"], newest["name"], newest["scopes"], newest["created_by"]),
                         (made["id"], "<b>é", ["produce", "read"], self.shop.admin))

        self.assertEqual(self.admin.send("DELETE", f"{KEYS}/{made['id']}").json, {"ok": True})
        self.assertEqual(program.post("/api/v1/push", PUSH).status, 401)
        self.assertEqual(self.admin.send("DELETE", f"{KEYS}/{made['id']}").refusal, (404, "not_found"))
        self.assertIsNotNone(self.admin.get(KEYS).json[0]["revoked_at"])
        self.assertEqual([(record["action"], record["actor"]) for record in self.admin.get("/api/console/audit").json[:2]],
                         [("key.revoke", self.shop.admin), ("key.issue", self.shop.admin)])

    def test_bad_input_names_its_cause(self):
        for path, body, cause in [
            (KEYS, b"[]", "object"), (KEYS, {"scopes": ["read"]}, "name"), (KEYS, {"name": "a\nb", "scopes": ["read"]}, "name"),
            (KEYS, {"name": "x" * 101, "scopes": ["read"]}, "name"), (KEYS, {"name": "\0", "scopes": ["read"]}, "name"),
            (KEYS, {"name": self.shop.admin, "scopes": ["read"]}, "@"),
            (KEYS, {"name": "k", "scopes": []}, "scopes"), (KEYS, {"name": "k", "scopes": ["read", None]}, "scopes"),
            (KEYS, {"name": "k", "scopes": "read"}, "scopes"), (MEMBERS, {"role": "admin"}, "email"),
            (MEMBERS, {"email": self.shop.admin, "role": "owner"}, "role"),
        ]:
            answer = self.admin.post(path, body)
            self.assertEqual(answer.refusal, (400, "invalid_request"), body)
            self.assertIn(cause, answer.json["error"])
        self.assertEqual(self.admin.get("/api/console/usage?hours=many").status, 400)
        self.assertEqual(len(self.admin.get(KEYS).json), 1)

    def test_one_cluster_cannot_flood_the_database_that_all_share(self):
        def flood(method, path, body=None):
            with ThreadPoolExecutor(4) as pool:
                batch = lambda: list(pool.map(lambda _: self.admin.send(method, path, body), range(20)))
                refused = eventually(lambda: next((answer for answer in batch() if answer.status != 200), None))
            self.assertEqual((*refused.refusal, refused.headers["Retry-After"]), (429, "rate_limited", "1"))

        flood("GET", OVERVIEW)
        key = self.admin.post(KEYS, {"name": "still possible", "scopes": ["read"]})
        self.assertEqual(key.status, 200)
        flood("POST", MEMBERS, {"email": self.shop.admin, "role": "admin"})
        neighbour = self.signed_in(self.add_cluster())
        self.assertEqual(neighbour.post(KEYS, {"name": "k", "scopes": ["read"]}).status, 200)

    def test_a_role_applies_at_once(self):
        email = self.add_user(self.shop)
        user = self.signed_in(self.shop, email)
        self.assertEqual(user.post("/api/v1/push", PUSH).status, 403)
        self.assertEqual(self.admin.post(MEMBERS, {"email": f" {email.upper()}", "role": "producer"}).json,
                         {"ok": True, "email": email, "role": "producer"})
        self.assertEqual(user.post("/api/v1/push", PUSH).status, 201)
        self.assertEqual([member["email"] for member in self.admin.get(MEMBERS).json], [self.shop.admin, email])
        self.assertEqual(self.admin.send("DELETE", f"{MEMBERS}?email={email}").status, 200)
        self.assertEqual(user.post("/api/v1/push", PUSH).status, 403)

    def test_a_cluster_keeps_an_admin(self):
        self.site.run("set_user_status", self.add_user(self.shop, "admin"), "disabled")
        self.assertEqual(self.admin.post(MEMBERS, {"email": self.shop.admin, "role": "viewer"}).json["error"],
                         "cannot demote the last admin of this cluster")
        self.assertEqual(self.admin.send("DELETE", MEMBERS, {"email": self.shop.admin}).json["error"],
                         "cannot remove the last admin of this cluster")
        emails = [self.shop.admin] + [self.add_user(self.shop, "admin") for _ in range(3)]
        browsers = [self.signed_in(self.shop, email) for email in emails]
        with ThreadPoolExecutor(4) as pool:
            left = pool.map(lambda browser, email: browser.send("DELETE", MEMBERS, {"email": email}).status, browsers, emails)
        self.assertEqual(sorted(left), [200, 200, 200, 400])

    @classmethod
    def flags(cls):
        return ["--usage-interval-ms=50"]

    def test_usage_and_why_pushes_are_blocked(self):
        self.assertEqual(self.admin.get(OVERVIEW).json["push_block"], None)
        self.assertEqual(self.admin.post("/api/v1/push", PUSH).status, 201)
        [row] = eventually(lambda: self.admin.get("/api/console/usage?hours=0").json)
        self.assertEqual((row["op"], row["reqs"], row["msgs"]), ("push", 1, 3))
        self.site.sql(f"UPDATE usage_minutes SET minute = minute - interval '30 h' WHERE cluster_id = '{self.shop.id}'")
        self.assertEqual([len(self.admin.get("/api/console/usage" + query).json) for query in ("", "?hours=99999999999")], [0, 1])
        self.assertEqual(self.signed_in(self.add_cluster()).get("/api/console/usage?hours=168").json, [])

        self.site.run("set_limit_override", self.shop.id, {"monthly_msgs_quota": 3})
        self.site.run("set_tenant_status", self.shop.tenant_id, "suspended")
        overview = self.admin.get(OVERVIEW).json
        self.assertEqual((overview["status"], overview["push_block"], overview["usage"]["msgs"], overview["plan"]),
                         ("suspended", "monthly_quota", 3, {"code": "open", "monthly_msgs_quota": 3}))


if __name__ == "__main__":
    unittest.main()
