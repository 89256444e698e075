"""Sign-in with Google and GitHub, against a provider on loopback that speaks as they do."""

import hashlib
import json
import secrets
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from people import AccountsTest, Browser, to_base64url

CLIENT_SECRET = "s3cret&=+"


class Provider(BaseHTTPRequestHandler):
    """`codes` holds what each code was granted for, and `tokens` each access token's account."""

    codes, tokens = {}, {}

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, account = self.codes.pop(form["code"], ({}, None))
        challenge = to_base64url(hashlib.sha256(form["code_verifier"].encode()).digest())
        given = (challenge, form["redirect_uri"], form["client_id"], form["client_secret"], form["grant_type"])
        if given != (asked.get("code_challenge"), asked.get("redirect_uri"), asked.get("client_id"), CLIENT_SECRET,
                     "authorization_code"):
            return self.answer({"error": "invalid_grant"}, 200 if self.path.startswith("/github") else 400)
        token = secrets.token_hex()
        self.tokens[token] = account
        self.answer({"access_token": token, "token_type": "bearer"})

    def do_GET(self):
        number, email, is_verified = self.tokens[self.headers["Authorization"].removeprefix("Bearer ")]
        self.answer({
            "/google/user": {"sub": str(number or ""), "email": email, "email_verified": is_verified},
            "/github/user": {"id": number, "email": email},
            "/github/user/emails": [{"email": f"{number}@users.test", "verified": True, "primary": False},
                                    {"email": email, "verified": is_verified, "primary": True}],
        }[self.path])

    def answer(self, value, status=200):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ProvidersTest(AccountsTest):
    @classmethod
    def setUpClass(cls):
        server = cls.enterClassContext(ThreadingHTTPServer(("127.0.0.1", 0), Provider))
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        cls.addClassCleanup(server.shutdown)
        cls.provider_url = f"http://127.0.0.1:{server.server_port}"
        cls.numbers = iter(range(1, 1000))
        super().setUpClass()

    @classmethod
    def flags(cls, names=("google", "github")):
        return [flag for name in names for flag in (
            f"--{name}-client-id={name}-id", f"--{name}-client-secret={CLIENT_SECRET}",
            *(f"--{name}-{step}-url={cls.provider_url}/{name}/{step}" for step in ("authorize", "token", "user")))]

    def consent(self, browser, name, account):
        """Begins a sign-in, and gives the query with which the provider would send the browser back."""
        location = browser.get(f"/auth/{name}?next=/console%23/keys").headers["Location"]
        self.assertTrue(location.startswith(f"{self.provider_url}/{name}/authorize?"), location)
        asked = dict(parse_qsl(urlsplit(location).query))
        self.assertEqual((asked["response_type"], asked["code_challenge_method"]), ("code", "S256"))
        code = secrets.token_hex()
        Provider.codes[code] = asked, account
        return {"code": code, "state": asked["state"]}

    def come_back(self, browser, name, query, **options):
        return browser.get(f"/auth/{name}/callback?{urlencode(query)}", **options)

    def outcome(self, name, number, email, is_verified=True, gateway=None):
        """Who is signed in afterwards, or else the refusal."""
        browser = Browser(gateway or self.gateway)
        answer = self.come_back(browser, name, self.consent(browser, name, (number, email, is_verified)))
        if answer.status != 303:
            self.assertEqual(browser.cookies, {})
            return answer.refusal
        self.assertEqual((answer.headers["Location"], list(browser.cookies)), ("/console#/keys", ["queen_session"]))
        return browser.get("/auth/me").json["email"]

    def test_a_verified_address_links_an_account_for_good(self):
        refused = (403, "not_provisioned")
        for name in ("google", "github"):
            with self.subTest(name):
                email, number, heir = self.add_cluster().admin, next(self.numbers), next(self.numbers)
                self.assertEqual(self.outcome(name, number, email, is_verified=False), refused)
                self.assertEqual(self.outcome(name, number, "stranger@x.test"), refused)
                self.assertEqual(self.outcome(name, number, email.upper()), email)
                self.assertEqual(self.outcome(name, number, "moved@x.test"), email)
                self.assertEqual(self.outcome(name, heir, email), refused)
                self.site.run("unlink_identity", email, name)
                self.assertEqual(self.outcome(name, heir, email), email)
                self.site.run("set_user_status", email, "disabled")
                self.assertEqual(self.outcome(name, heir, email), refused)

    def test_a_sign_in_ends_only_where_it_began(self):
        account = next(self.numbers), self.add_cluster().admin, True
        for name, other in [("google", "github"), ("github", "google")]:
            with self.subTest(name):
                first, second = self.browser(), self.browser()
                query = self.consent(first, name, account)
                self.assertEqual(self.come_back(second, name, query).status, 400)
                self.consent(second, name, account)
                self.assertEqual(self.come_back(second, name, query).status, 400)
                # With its own state and the other's code, only PKCE stands in the way.
                own = self.consent(second, name, account)
                self.assertEqual(self.come_back(second, name, own | {"code": query["code"]}).refusal, (502, "bad_gateway"))
                self.assertEqual(self.come_back(second, other, self.consent(second, name, account)).status, 400)
                self.assertEqual(second.cookies, {})
                self.assertEqual(self.browser(token=first.cookies["queen_session_flow"]).get("/auth/me").status, 401)
        self.assertIn("says invalid_grant", self.gateway.log)
        self.assertNotIn("s3cret", self.gateway.log)

    def test_a_refusal_is_a_page_for_a_browser(self):
        browser = self.browser()
        query = {"state": self.consent(browser, "google", None)["state"], "error": "access_denied"}
        answer = self.come_back(browser, "google", query, headers={"Accept": "text/html"})
        self.assertEqual(answer.status, 403)
        self.assertIn("Google did not sign you in.", answer.text)
        self.assertIn('href="/auth/github?next=%2Fconsole%23%2Fkeys"', answer.text)

    def test_an_account_without_an_id_is_nobody(self):
        for name in ("google", "github"):
            self.assertEqual(self.outcome(name, None, self.add_cluster().admin), (502, "bad_gateway"))

    def test_strangers_may_become_users_with_no_role(self):
        gateway = self.site.start_gateway("--autoprovision", *self.flags(["google"]))
        self.assertEqual(Browser(gateway).get("/auth/github").refusal, (404, "not_configured"))
        self.assertEqual(self.outcome("google", next(self.numbers), "new@x.test", False, gateway), (403, "not_provisioned"))
        self.assertEqual(self.outcome("google", next(self.numbers), "new@x.test", True, gateway), "new@x.test")
        [user] = json.loads(self.site.run("inspect", "list-users", {"tenant": "guests"}))
        self.assertEqual((user["email"], user["roles"], user["methods"]), ("new@x.test", {}, ["google"]))

    def test_the_flow_moves_to_the_public_host(self):
        gateway = self.site.start_gateway("--public-url=https://www.laneway.test/", *self.flags())
        self.assertEqual(Browser(gateway, "shop").get("/auth/google?next=/a").headers["Location"],
                         "https://www.laneway.test/auth/google?next=%2Fa&moved=1")
        answer = Browser(gateway, "www").get("/auth/google")
        self.assertEqual(dict(parse_qsl(urlsplit(answer.headers["Location"]).query))["redirect_uri"],
                         "https://www.laneway.test/auth/google/callback")
        self.assertTrue(answer.headers["Set-Cookie"].endswith("; Secure"))


if __name__ == "__main__":
    unittest.main()
