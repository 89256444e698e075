"""Passwords, sessions and their tokens, at a real gateway."""

import hashlib
import hmac
import json
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from deployment import eventually
from people import PASSWORD, AccountsTest, Browser, from_base64url, to_base64url

QUEUES = "/api/v1/resources/queues"
SECRET = "0123456789abcdef0123456789abcdef"
# What precedes the 32 bytes of an Ed25519 public key in DER.
ED25519_PREFIX = bytes.fromhex("302a300506032b6570032100")


def claims_of(token):
    return json.loads(from_base64url(token.split(".")[1]))


def hs256(claims, secret, algorithm="HS256"):
    text = ".".join(to_base64url(json.dumps(part).encode()) for part in ({"alg": algorithm}, claims))
    return text + "." + to_base64url(hmac.digest(secret, text.encode(), hashlib.sha256))


class SignInTest(AccountsTest):
    def setUp(self):
        self.shop = self.add_cluster()

    def token(self, gateway=None):
        body = {"email": self.shop.admin, "password": PASSWORD}
        return Browser(gateway or self.gateway).post("/auth/login", body).json["token"]

    def status_with(self, token, gateway=None):
        return Browser(gateway or self.gateway, self.shop.slug, token).get(QUEUES).status

    def test_a_form_signs_in_with_a_cookie(self):
        browser = self.browser(self.shop)
        self.assertEqual(browser.get("/auth/me").refusal, (401, "unauthorized"))
        self.assertEqual(browser.get("/auth/methods").json,
                         {"password": True, "device": True, "google": False, "github": False})
        answer = browser.post("/auth/login", form={"email": f" {self.shop.admin.upper()} ", "password": PASSWORD,
                                                   "next": "/console#/queues?q=a"})
        self.assertEqual((answer.status, answer.headers["Location"]), (303, "/console#/queues?q=a"))
        self.assertRegex(answer.headers["Set-Cookie"], r"^queen_session=\S+; Path=/; Max-Age=86400; HttpOnly; SameSite=Lax$")
        self.assertEqual(answer.headers["Cache-Control"], "no-store")
        me = browser.get("/auth/me").json
        self.assertEqual((me["email"], me["role"], me["acting_cluster"]),
                         (self.shop.admin, "admin", {"id": self.shop.id, "slug": self.shop.slug}))
        self.assertEqual(browser.get(QUEUES).status, 200)
        self.assertEqual(browser.get(QUEUES, headers={"Sec-Fetch-Mode": "navigate"}).status, 401)

    def test_the_cookie_is_secure_if_a_trusted_proxy_says_https(self):
        for source, is_secure in [("127.0.0.1", True), ("127.0.0.3", False)]:
            answer = self.browser(source=source).try_password(self.shop.admin, headers={"X-Forwarded-Proto": "https"})
            self.assertEqual(answer.headers["Set-Cookie"].endswith("; Secure"), is_secure)

    def test_next_is_a_local_path(self):
        for target in ["//other.test", "https://other.test", "/\\other.test", "/\t/other.test", "/a\r\nX: y", ""]:
            form = {"email": self.shop.admin, "password": PASSWORD, "next": target}
            self.assertEqual(self.browser().post("/auth/login", form=form).headers["Location"], "/console", target)

    def test_the_page_keeps_text_as_text(self):
        answer = self.browser().post("/auth/login", form={"email": '"><b>', "password": "x", "next": '/"><i>'})
        self.assertEqual(answer.status, 401)
        self.assertIn('value="&quot;&gt;&lt;b&gt;"', answer.text)
        self.assertIn('value="/&quot;&gt;&lt;i&gt;"', answer.text)
        self.assertIn("frame-ancestors 'none'", answer.headers["Content-Security-Policy"])

    def test_every_wrong_sign_in_gets_the_same_answer(self):
        disabled, without = self.add_user(self.shop), self.add_user(self.shop)
        self.site.run("set_user_status", disabled, "disabled")
        self.site.run("set_password", without, None)
        tries = [(self.shop.admin, "wrong"), ("nobody@x.test", PASSWORD), (disabled, PASSWORD), (without, "")]
        answers = [self.browser().post("/auth/login", {"email": e, "password": p}) for e, p in tries]
        self.assertEqual({(answer.status, answer.text) for answer in answers}, {(401, answers[0].text)})

    def test_bad_input_is_refused(self):
        for body in [b"{", b"email=%00&password=x", b"email=%ff", b'{"email":"\\u0000"}', b"email=" + b"x" * 20_000]:
            self.assertEqual(self.browser().post("/auth/login", body).refusal, (400, "invalid_request"), body[:20])

    def test_an_address_is_throttled(self):
        browser = self.browser()
        for _ in range(11):
            browser.sign_in(self.shop.admin)
        with ThreadPoolExecutor(7) as pool:
            statuses = list(pool.map(lambda _: browser.try_password(self.shop.admin, "wrong").status, range(14)))
        self.assertEqual(sorted(statuses), [401] * 10 + [429] * 4)
        answer = browser.try_password(self.shop.admin)
        self.assertEqual(answer.status, 429)
        self.assertIn(int(answer.headers["Retry-After"]), range(1, 61))
        self.signed_in(self.shop)
        self.site.sql("UPDATE tries SET resets_at = now()")
        browser.sign_in(self.shop.admin)

    def test_only_a_trusted_proxy_names_the_address(self):
        for source, forwarded in [("127.0.0.2", "203.0.113.{}"), ("127.0.0.1", "203.0.113.{}, 192.0.2.7, 127.0.0.1"),
                                  ("127.0.0.1", "2001:db8::{}")]:
            email = self.add_user(self.shop)
            statuses = [self.browser(source=source).try_password(
                email, "wrong", headers={"X-Forwarded-For": forwarded.format(n)}).status for n in range(1, 12)]
            self.assertEqual(statuses, [401] * 10 + [429], forwarded)

    def test_an_account_is_throttled_but_not_for_its_owner(self):
        owner = self.signed_in(self.shop)
        owner.post("/auth/logout")
        self.assertEqual([self.browser().try_password(self.shop.admin, "wrong").status for _ in range(21)],
                         [401] * 20 + [429])
        self.assertEqual(self.browser().try_password(self.shop.admin).status, 429)
        owner.sign_in(self.shop.admin)

    def test_signing_out_ends_every_token_at_every_gateway(self):
        other_gateway = self.site.start_gateway()
        browser, other_session = self.signed_in(self.shop), self.token()
        long, short = browser.cookies["queen_session"], browser.get("/auth/session-token").json
        self.assertEqual(short["expires_in"], 900)
        self.assertEqual(self.browser(token=short["token"]).get("/auth/session-token").status, 401)
        uses = [(token, gateway) for token in (long, short["token"]) for gateway in (self.gateway, other_gateway)]
        self.assertEqual([self.status_with(*use) for use in uses], [200] * 4)

        self.assertEqual(browser.post("/auth/logout").json, {"ok": True})
        self.assertEqual(browser.cookies, {})
        self.assertEqual([self.status_with(long), self.status_with(short["token"])], [401, 401])
        eventually(lambda: {self.status_with(*use) for use in uses} == {401})
        self.assertEqual(self.status_with(other_session), 200)

    def test_the_published_key_verifies_tokens(self):
        token = self.token()
        [key] = self.browser().get("/.well-known/jwks.json").json["keys"]
        text, _, signature = token.rpartition(".")
        folder = Path(self.site.directory)
        for name, data in [("key", ED25519_PREFIX + from_base64url(key["x"])), ("text", text.encode()),
                           ("signature", from_base64url(signature))]:
            (folder / name).write_bytes(data)
        subprocess.run("openssl pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in text -sigfile signature".split(),
                       cwd=folder, check=True, stdout=subprocess.DEVNULL)
        self.assertEqual(json.loads(from_base64url(token.split(".")[0]))["kid"], key["kid"])

        claims = claims_of(token)
        changed = to_base64url(json.dumps(claims | {"exp": claims["exp"] + 1}).encode())
        for forged in [token.replace(token.split(".")[1], changed), hs256(claims, from_base64url(key["x"])),
                       hs256(claims, b"", "none").rpartition(".")[0] + "."]:
            self.assertEqual(self.status_with(forged), 401)

    def test_a_secret_signs_with_hs256_and_tokens_expire(self):
        gateway = self.site.start_gateway("--cookie-name=mine", "--cookie-domain=laneway.test", "--jwt-ttl-s=600",
                                          "--trusted-proxies=127.0.0.0/8", env={"QUEEN_PROXY_JWT_SECRET": SECRET})
        self.assertEqual(Browser(gateway).get("/.well-known/jwks.json").json, {"keys": []})
        browser = Browser(gateway)
        self.assertIn("; Max-Age=600; Domain=laneway.test;", browser.try_password(self.shop.admin).headers["Set-Cookie"])
        self.assertLessEqual(browser.get("/auth/session-token").json["expires_in"], 600)
        claims = claims_of(browser.cookies["mine"])
        for change, status in [({}, 200), ({"exp": claims["iat"] - 1}, 401), ({"use": "google"}, 401), ({"iss": "x"}, 401)]:
            self.assertEqual(self.status_with(hs256(claims | change, SECRET.encode()), gateway), status, change)
        self.assertEqual(self.status_with(self.token(), gateway), 401)

        brief = hs256(claims | {"exp": claims_of(self.token())["iat"] + 2}, SECRET.encode())
        eventually(lambda: self.status_with(brief, gateway) == 401)

    def test_bad_settings_stop_the_start(self):
        for flag, cause in [("--jwt-secret=short", "32 bytes"), ("--jwt-ed25519-pem=x", "Ed25519"),
                            ("--trusted-proxies=10", "10.0.0.0/8"), ("--public-url=https://a.test/b", "without a path"),
                            ("--github-client-id=x", "go together"), ("--cookie-name=a;b", "cookie")]:
            server = self.site.start_gateway(flag)
            self.assertNotEqual(server.process.wait(60), 0)
            self.assertIn(cause, server.log)

    def test_other_sites_cannot_write(self):
        browser = self.signed_in(self.shop)
        own = {"Origin": f"http://{self.shop.slug}.laneway.test", "Sec-Fetch-Site": "same-origin"}
        paths = ["/auth/login", "/auth/logout", "/auth/password", "/auth/device/approve", "/api/console/keys", "/api/v1/push"]
        for marks in [{"Origin": "http://other.laneway.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]:
            for path in paths:
                answer = browser.post(path, {"name": "k", "scopes": ["read"]}, headers=marks)
                self.assertEqual(answer.status, 403, (path, marks))
                self.assertIn("other sites", answer.text)
        self.assertEqual(browser.post("/api/console/keys", {"name": "k", "scopes": ["read"]}, headers=own).status, 200)
        self.assertEqual(browser.post("/auth/logout", headers=own).status, 200)

    def test_a_user_changes_their_password(self):
        browser, elsewhere, new = self.signed_in(self.shop), self.token(), "another password"
        change = {"current_password": PASSWORD, "new_password": new}
        self.assertEqual(self.browser().post("/auth/password", change).status, 401)
        self.assertEqual(self.browser().get("/auth/password").headers["Location"], "/auth/login?next=%2Fauth%2Fpassword")
        self.assertIn(self.shop.admin, browser.get("/auth/password").text)
        self.assertEqual(browser.post("/auth/password", change | {"current_password": "x"}).refusal, (403, "forbidden"))
        self.assertEqual(browser.post("/auth/password", change | {"new_password": "short"}).status, 400)
        self.assertIn("differ", browser.post("/auth/password", form=change | {"repeated_password": "x"}).text)
        self.assertEqual(self.status_with(elsewhere), 200)

        self.assertEqual(browser.post("/auth/password", change).json, {"ok": True})
        self.assertEqual([browser.get(QUEUES).status, self.status_with(elsewhere)], [200, 401])
        stored = self.site.sql(f"SELECT password_hash FROM users WHERE email = '{self.shop.admin}'")
        _, name, cost, salt, digest = stored.split("$")
        self.assertEqual((name, cost), ("scrypt", "ln=15,r=8,p=3"))
        self.assertEqual(from_base64url(digest), hashlib.scrypt(
            new.encode(), salt=from_base64url(salt), n=2**15, r=8, p=3, dklen=32, maxmem=2**26))

    def test_a_program_signs_in_with_a_code(self):
        program, browser = self.browser(), self.signed_in(self.shop)
        begun = program.post("/auth/device").json
        claim = {"device_code": begun["device_code"]}
        code = {"code": begun["user_code"].lower()}
        short = self.browser(token=browser.get("/auth/session-token").json["token"])
        self.assertIn(self.shop.admin, browser.get(begun["verification_path"]).text)
        self.assertEqual([who.post("/auth/device/approve", form=code).status for who in (program, short)], [303, 303])
        self.assertEqual(browser.post("/auth/device/approve", form={"code": "AAAA-AAAA"}).status, 404)
        self.assertEqual(program.post("/auth/device/token", claim).status, 202)

        self.assertEqual(browser.post("/auth/device/approve", form=code).status, 200)
        token = program.post("/auth/device/token", claim).json["token"]
        self.assertEqual(program.post("/auth/device/token", claim).status, 404)
        browser.post("/auth/logout")
        self.assertEqual(self.status_with(token), 200)

    def test_codes_expire_and_cannot_be_guessed_at(self):
        program, browser = self.browser(), self.signed_in(self.shop)
        begun = program.post("/auth/device").json
        self.site.sql("UPDATE devices SET expires_at = now()")
        self.assertEqual(program.post("/auth/device/token", {"device_code": begun["device_code"]}).status, 404)
        self.assertEqual([browser.post("/auth/device/approve", form={"code": begun["user_code"]}).status for _ in range(11)],
                         [404] * 10 + [429])
        self.assertEqual([program.post("/auth/device").status for _ in range(10)], [200] * 9 + [429])


if __name__ == "__main__":
    unittest.main()
