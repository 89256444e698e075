"""A broker verifies its PostgreSQL against a private certificate authority."""

import base64
import contextlib
import random
import select
import socket
import socketserver
import ssl
import threading
import unittest

from parts import Authority, Broker, eventually, run
from postgres import PASSWORD, postgres


@contextlib.contextmanager
def gathering_proxy(files, unix_socket):
    """Ends TLS in front of a database, and sends each whole answer in the largest records there
    are. PostgreSQL 15 itself fills them only by half. Gives its port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)

    def relay(client, server):
        answer, end = b"", 0
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is client:
                server.sendall(data)
                continue
            answer += data
            while len(answer) >= (after := end + 1 + max(4, int.from_bytes(answer[end + 1:end + 5]))):
                # Ready for a query, a notification, or an error.
                is_last, end = answer[end] in b"ZAE", after
                if is_last:
                    client.sendall(answer[:end])
                    answer, end = answer[end:], 0

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.request.recv(8, socket.MSG_WAITALL)
            self.request.sendall(b"S")
            with (contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as server,
                  context.wrap_socket(self.request, server_side=True) as client):
                server.connect(unix_socket)
                relay(client, server)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


class DatabaseTlsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.authority = Authority()
        cls.files = cls.authority.issue("database", "DNS:db.test")
        cls.port, cls.unix_socket = cls.enterClassContext(postgres(*cls.files))

    def url(self, host="db.test", port=None):
        return f"postgres://postgres:{PASSWORD}@{host}:{port or self.port}/postgres?hostaddr=127.0.0.1"

    def test_the_right_authority_passes(self):
        root = self.authority.file
        for name, settings in {
            "file": {"DATABASE_URL": self.url(), "PG_SSL_ROOT_CERT": root},
            "text": {"DATABASE_URL": self.url(), "PG_SSL_ROOT_CERT": root.read_text().replace("\n", r"\n")},
            "url": {"DATABASE_URL": f"{self.url()}&sslmode=verify-full&sslrootcert={root}"},
        }.items():
            with self.subTest(name), Broker(**settings) as broker:
                broker.push(name, [1])
                self.assertEqual(broker.pop(name), [1])

    def test_an_untrusted_database_stops_the_start_with_the_cause(self):
        root, stranger = self.authority.file, Authority().file
        verified = self.url() + "&sslmode=verify-full"
        for cause, settings in (
            ("certificate verify failed", {"DATABASE_URL": self.url(), "PG_SSL_ROOT_CERT": stranger}),
            ("certificate verify failed", {"DATABASE_URL": f"{verified}&sslrootcert={stranger}"}),
            ("certificate verify failed", {"DATABASE_URL": self.url(), "PG_USE_SSL": "true"}),
            ("root certificate file", {"DATABASE_URL": f"{verified}&sslrootcert={root}.absent"}),
            ('does not match host name "other.test"',
             {"DATABASE_URL": self.url("other.test"), "PG_SSL_ROOT_CERT": root}),
            ('does not match host name "127.0.0.1"',
             {"PG_HOST": "127.0.0.1", "PG_PORT": str(self.port), "PG_PASSWORD": PASSWORD,
              "PG_SSL_ROOT_CERT": root}),
            # The first host is a folder without a socket, and its failure must not hide the second's.
            ("does not match host name",
             {"PG_HOST": f"{root.parent},127.0.0.1", "PG_PORT": str(self.port), "PG_SSL_ROOT_CERT": root}),
        ):
            with self.subTest(settings):
                broker = Broker(**settings)
                self.assertEqual(broker.process.poll(), 1, broker.log)
                self.assertRegex(broker.log, "the database cannot be trusted: .*" + cause)
                self.assertNotIn(PASSWORD, broker.log)

    def test_a_writer_that_sent_a_huge_message_is_replaced_and_nothing_is_lost(self):
        def backends(statement):
            listed = run("psql", "-XAtc", "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() "
                         f"AND query LIKE '%{statement}%'", self.url())
            return set(listed.stdout.split())

        huge = base64.b64encode(random.Random(1).randbytes(22 << 20)).decode()
        with Broker(DATABASE_URL=self.url(), PG_SSL_ROOT_CERT=self.authority.file,
                    LANEWAY_SEGMENT_CACHE_MB="0", LANEWAY_WRITERS="1") as broker:
            broker.push("huge", ["before"])
            self.assertEqual(broker.pop("huge"), ["before"])
            writer = backends("laneway.commit(")
            self.assertTrue(writer)
            broker.push("huge", [huge])
            broker.push("huge", ["after"])
            self.assertTrue(broker.pop("huge") == [huge])
            self.assertEqual(broker.pop("huge"), ["after"])
            eventually(lambda: not writer & backends(""))

    def test_an_answer_that_ends_in_a_full_record_arrives(self):
        noise = random.Random(1)
        with (gathering_proxy(self.files, self.unix_socket) as port,
              Broker(DATABASE_URL=self.url(port=port), PG_SSL_ROOT_CERT=self.authority.file,
                     LANEWAY_SEGMENT_CACHE_MB="0") as broker):
            for size in range(5400, 6400, 200):
                payloads = [base64.b64encode(noise.randbytes(size)).decode() for _ in range(5)]
                broker.push("records", payloads)
                self.assertCountEqual(broker.pop("records"), payloads)


if __name__ == "__main__":
    unittest.main()
