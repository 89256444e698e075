"""`lanectl admin`, `login` and `logout` against a real gateway. LANEWAY_TEST_LANECTL names the program."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from deployment import SECRET, environment, eventually
from people import PASSWORD, AccountsTest, Browser

QUEUES = "/api/v1/resources/queues"
KEYCHAIN = """
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
trap "kill $!" EXIT
until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -q freedesktop.secrets
do sleep 0.05; done
"""


class AdminTest(AccountsTest):
    def setUp(self):
        self.home = self.site.folder("home")
        self.home.mkdir()
        self.env = environment(
            HOME=str(self.home), XDG_RUNTIME_DIR=str(self.home), DBUS_SESSION_BUS_ADDRESS=f"unix:path={self.home}/no-bus",
            PATH=f"{Path(os.environ['LANEWAY_TEST_LANECTL']).parent}:/usr/bin:/bin", PASSWORD=PASSWORD,
            LANEWAY_SERVER=self.gateway.url, LANEWAY_GATEWAY_DATABASE_URL=self.site.address())

    def start(self, script, prefix=()):
        return self.enterContext(subprocess.Popen(
            [*prefix, "bash", "-ec", script], cwd=self.home, env=self.env, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE))

    def sh(self, script, code=0, prefix=()):
        """What it prints: the output if it is to succeed, or else the errors."""
        process = self.start(script, prefix)
        output, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, code, f"{script}: {errors}")
        return errors if code else output

    def admin(self, words):
        return json.loads(self.sh(f"lanectl admin {words}"))

    def listed(self, what, name, key="name"):
        return next((row for row in self.admin(f"list-{what}") if row[key] == name), None)

    def test_sets_up_an_empty_database_without_sql(self):
        self.site.sql("CREATE DATABASE fresh", "postgres")
        self.env["LANEWAY_GATEWAY_DATABASE_URL"] = address = self.site.address("fresh")
        add_cell = f"echo {SECRET} | lanectl admin add-cell eu --url {self.site.brokers[0][0].url}"
        self.assertIn("no gateway's schema yet", self.sh(add_cell + " --dry-run", 1))
        self.sh(add_cell)
        bootstrap = "lanectl admin bootstrap acme --admin ada@acme.test --plan pro --cluster prod"
        made = json.loads(self.sh(f'echo "$PASSWORD" | {bootstrap}'))
        again = json.loads(self.sh(f"{bootstrap} --no-password"))
        self.assertEqual(again, made | {"api_key": None, "changes": []})

        gateway = self.site.start("gateway", f"--database-url={address}", f"--data-dir={self.home}/gateway")
        self.assertEqual(Browser(gateway, "prod", made["api_key"]).get(QUEUES).status, 200)
        self.assertEqual(Browser(gateway, "prod").sign_in("ada@acme.test").get("/auth/me").json["role"], "admin")
        self.assertEqual(self.site.sql("SELECT extname FROM pg_extension", "fresh"), "plpgsql")
        self.assertNotIn(SECRET, self.sh("lanectl admin list-cells; lanectl admin audit"))
        self.assertRegex(self.admin("audit --cluster prod -n 1")[0]["actor"], r"^lanectl:.+@")

        self.site.sql("UPDATE schema_versions SET functions_hash = 'another version'", "fresh")
        self.assertIn("the gateway's own version", self.sh("lanectl admin add-tenant late", 2))

    def test_a_dry_run_says_the_same_and_changes_nothing(self):
        shop = self.add_cluster()
        state = "SELECT (SELECT count(*) FROM audit), (SELECT count(*) FROM api_keys), array_agg(c ORDER BY id) FROM clusters c"
        for words in [f"add-key {shop.slug} k --scopes read", f"set-cluster {shop.slug} --plan dev --limit max_queues=3"]:
            before = self.site.sql(state)
            tried = self.admin(f"{words} --dry-run")
            self.assertEqual(self.site.sql(state), before)
            self.assertEqual(tried, {"dry_run": True, "changes": self.admin(words)["changes"]})
            self.assertNotEqual(self.site.sql(state), before)
        self.assertEqual(self.sh(f"lanectl admin set-tenant {shop.slug} --status grace --dry-run -o table"),
                         f"Would do: Change the tenant {shop.slug} from active to grace\n")

    def test_plans_overrides_and_statuses(self):
        shop = self.add_cluster()
        self.sh(f"""lanectl admin add-plan team --from dev --limit max_queues=7
                    lanectl admin set-plan team --limit features=traces --limit max_retention_seconds=2d
                    lanectl admin set-cluster {shop.slug} --plan team --limit max_queues=9 --limit max_payload_bytes=2KiB
                    lanectl admin set-cluster {shop.slug} --reset max_queues --limit max_batch_items=unlimited""")
        seen = self.admin(f"describe-cluster {shop.slug}")
        self.assertEqual([seen["limits"][f"max_{name}"] for name in ("queues", "payload_bytes", "batch_items", "retention_seconds")],
                         [7, 2048, None, 172_800])
        self.assertEqual([name for name, is_on in seen["features"].items() if is_on], ["traces"])
        self.assertIn(shop.slug, self.sh("lanectl admin remove-plan team", 1))

        self.admin(f"set-cluster {shop.slug} --plan free --reset all --status suspended")
        eventually(lambda: self.browser(shop, shop.key).get(QUEUES).refusal == (403, "cluster_suspended"))
        row = self.listed("clusters", shop.slug)
        self.assertEqual((row["plan"], row["status"], row["overrides"]), ("free", "suspended", None))
        self.admin("remove-plan team")
        self.assertIsNone(self.listed("plans", "team"))

    def test_cells_and_tenants(self):
        shop, url = self.add_cluster(), self.site.brokers[0][0].url
        self.sh(f"""echo old > secret
                    lanectl admin add-cell own --url {url}/ --url {url} --class dedicated --secret-file secret
                    lanectl admin add-cell spare --url {url} < secret
                    lanectl admin remove-cell spare
                    echo {SECRET} | lanectl admin set-cell own --region eu --secret-file -
                    lanectl admin add-tenant big --title 'Big & Co'
                    lanectl admin add-cluster big-1 --tenant big --cell own""")
        cell = self.listed("cells", "own")
        self.assertEqual((cell["urls"], cell["region"], cell["clusters"]), ([url], "eu", 1))
        self.assertEqual(self.listed("tenants", "big")["title"], "Big & Co")
        self.assertIn("dedicated to another", self.sh(f"lanectl admin add-cluster x --tenant {shop.slug} --cell own", 1))
        self.assertIn("--cell: c0, own", self.sh("lanectl admin add-cluster x --tenant big", 1))
        self.assertIn("big-1", self.sh("lanectl admin remove-cell own", 1))

        key = self.admin("add-key big-1 reader --scopes read,consume")
        program = Browser(self.gateway, "big-1", key["key"])
        eventually(lambda: program.get(QUEUES).status == 200)
        self.admin(f"revoke-key {key['id']}")
        eventually(lambda: program.get(QUEUES).status == 401)
        self.assertEqual(self.listed("keys big-1", "reader")["scopes"], ["consume", "read"])

    def test_users_and_roles(self):
        shop = self.add_cluster()
        email = self.add_user(shop)
        browser = self.signed_in(shop, email)
        self.admin(f"grant {shop.slug} {email} consumer")
        eventually(lambda: browser.get(QUEUES).status == 200)
        self.assertEqual(self.listed(f"members {shop.slug}", email, "email")["role"], "consumer")
        for ending in (f"sign-out {email}", f"set-user {email} --status disabled"):
            browser = self.signed_in(shop, email)
            self.admin(ending)
            eventually(lambda: browser.get(QUEUES).status == 401)
        self.sh(f"""lanectl admin set-user {email} --status active --operator
                    lanectl admin revoke {shop.slug} {email}
                    lanectl admin set-password {email} --no-password""")
        user = self.listed(f"users --tenant {shop.slug}", email, "email")
        self.assertEqual((user["status"], user["operator"], user["roles"], user["methods"]), ("active", True, {}, []))
        self.sh(f"lanectl admin remove-user {email}; lanectl admin add-user {email} --tenant {shop.slug} --no-password")
        self.assertFalse(self.listed("users", email, "email")["operator"])

    def test_refusals_name_their_cause_and_change_nothing(self):
        shop, rival = self.add_cluster(), self.add_cluster()
        before = self.site.sql("SELECT count(*) FROM audit")
        for words, cause in [
            ("add-tenant 'Big Co'", "lower-case"), (f"add-tenant {shop.slug}", "already"),
            ("add-cell x --url broker:6632 <<< s", "not the URL of a broker"),
            (f"set-cluster {shop.slug}", "name something"), ("set-cluster nope --plan dev", "no cluster nope"),
            (f"set-cluster {shop.slug} --plan dev --limit max_quues=1", "max_quues is no limit"),
            (f"set-cluster {shop.slug} --limit max_queues=-1", "whole number"),
            (f"set-cluster {shop.slug} --limit features=sql", "kv, streams"),
            (f"add-user x --tenant {shop.slug} --no-password", "not an e-mail address"),
            (f"add-user x@y --tenant {shop.slug} <<< short", "10 to 1,024"),
            (f"grant {shop.slug} {rival.admin} viewer", "no user"), (f"remove-user {shop.admin}", "last admin"),
            (f"bootstrap new --cluster {shop.slug} --cell c0 --admin a@new.test --no-password", "already"),
        ]:
            self.assertIn(cause, self.sh(f"lanectl admin {words}", 1))
        self.assertEqual(self.site.sql("SELECT count(*) FROM audit"), before)

    def test_login_without_a_keychain(self):
        shop = self.add_cluster()
        login = f"lanectl login --email {shop.admin}"
        self.assertIn("password is wrong\n", self.sh(f"echo wrong | {login}", 3))
        self.assertIn("--print-token", self.sh(f'echo "$PASSWORD" | {login}', 3))
        self.assertIn("is no gateway", self.sh(f"echo x | {login} --server {self.site.keeper.url}", 1))
        self.assertIn("does not offer", self.sh("lanectl login --method google", 1))
        self.assertIn("API key", self.sh(f"lanectl status --token {shop.key} --cluster {shop.slug}", 1))

        self.env["LANEWAY_TOKEN"] = self.sh(f'echo "$PASSWORD" | {login} --print-token').strip()
        self.sh(f"lanectl push orders --data 1 --cluster {shop.slug}")
        self.assertIn("orders", self.browser(shop, shop.key).get(QUEUES).text)
        self.sh("lanectl logout")
        self.sh("lanectl clusters", 3)

    def test_login_keeps_the_token_and_the_cluster(self):
        shop = self.add_cluster()
        second = f"{shop.slug}-staging"
        self.admin(f"add-cluster {second} --tenant {shop.slug} --cell c0 --admin {shop.admin}")
        self.env["URL"] = self.env.pop("LANEWAY_SERVER")
        output = self.sh(KEYCHAIN + f"""
            echo "$PASSWORD" > password
            login="lanectl login --context work --server $URL --email {shop.admin} --password-file password"
            $login --cluster nope 2>&1 || true
            $login --cluster {second} 2>&1
            lanectl clusters -o 'jsonpath=[*].current'
            lanectl config set-context work --cluster {shop.slug}
            lanectl clusters -o 'jsonpath=[*].current'
            if grep -r eyJ .config; then exit 1; fi
            lanectl logout""", prefix=["dbus-run-session", "--"])
        self.assertIn("no role on a cluster named nope", output)
        self.assertIn(f"on the cluster {second}.", output)
        self.assertEqual(output.split()[-4:], ["false", "true", "true", "false"])
        self.assertEqual(self.site.sql(f"SELECT count(*) FROM sessions WHERE user_id = user_id('{shop.admin}') "
                                       "AND expires_at > now()"), "0")

    def test_commands_work_within_a_plan(self):
        shop = self.add_cluster(overrides={"max_msgs_per_sec": 10, "msgs_burst": 10})
        self.env |= {"LANEWAY_CLUSTER": shop.slug,
                     "LANEWAY_TOKEN": self.sh(f'echo "$PASSWORD" | lanectl login --email {shop.admin} --print-token').strip()}
        self.assertEqual(json.loads(self.sh("seq 20 | lanectl push orders --batch 10"))["queued"], 20)
        self.assertRegex(self.sh("lanectl status -o table"), r"orders +1 +20 ")

    def test_login_through_a_browser(self):
        shop = self.add_cluster()
        process = self.start("exec lanectl login --method browser --print-token")
        self.addCleanup(process.kill)
        path, code = re.fullmatch(rf"Open {self.gateway.url}(\S+) and enter the code (\S+)\n", process.stderr.readline()).groups()
        self.assertEqual(self.signed_in(shop).post(f"{path}/approve", form={"code": code}).status, 200)
        token = process.communicate(timeout=120)[0].strip()
        self.assertEqual(self.browser(shop, token).get(QUEUES).status, 200)


if __name__ == "__main__":
    unittest.main()
