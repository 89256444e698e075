"""Stands in for a broker, to show what a gateway sends and to fail at a chosen moment."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/health/live":
            return self.answer()
        self.server.seen.append((self.command, self.path, self.headers, self.body))
        self.server.behave(self)

    do_GET = do_POST = serve

    def begin(self, headers, proves=True):
        self.send_response(200)
        for name, value in (headers | ({"X-Laneway-Tenant": self.headers["X-Queen-Tenant"]} if proves else {})).items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, body=b"{}", proves=True):
        self.begin({"Content-Type": "application/json", "Content-Length": len(body)}, proves)
        self.wfile.write(body)

    def drop(self):
        self.close_connection = True

    def wait_for_hang_up(self):
        self.rfile.read(1)
        self.server.hung_up.set()
        self.drop()

    def log_message(self, *message):
        pass


class StubBroker(ThreadingHTTPServer):
    """Passes the gateway's first check, and leaves every other request to `behave`."""

    def __init__(self, behave):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.behave = behave
        self.seen = []
        self._sockets = []
        self.hung_up = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def process_request(self, request, client_address):
        self._sockets.append(request)
        super().process_request(request, client_address)

    def __exit__(self, *failure):
        self.shutdown()
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.server_close()
