"""A PostgreSQL on a loopback port, which takes only TLS and a password there."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

from parts import PATIENCE_S, eventually, run, scratch

PASSWORD = "the-database-password"


@contextmanager
def postgres(certificate, key):
    """Gives the port, and the path of a Unix socket that needs no password."""
    folder = scratch()
    shutil.copy(certificate, folder / "server.crt")
    shutil.copy(key, folder / "server.key")
    (folder / "password").write_text(PASSWORD)
    (folder / "hba").write_text("local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n")
    owner = {"cwd": folder}
    if os.geteuid() == 0:
        user = pwd.getpwnam("nobody")
        owner |= {"user": user.pw_uid, "group": user.pw_gid}
        for path in (folder, *folder.iterdir()):
            os.chown(path, user.pw_uid, user.pw_gid)

    programs = run("pg_config", "--bindir").stdout.strip()
    subprocess.run([f"{programs}/initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-A", "trust",
                    "-U", "postgres", "--pwfile=password", "data"],
                   check=True, stdout=subprocess.DEVNULL, **owner)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"listen_addresses": "127.0.0.1", "port": port, "unix_socket_directories": folder,
                "hba_file": folder / "hba", "fsync": "off", "ssl": "on",
                "ssl_cert_file": folder / "server.crt", "ssl_key_file": folder / "server.key"}
    log = folder / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [f"{programs}/postgres", "-D", "data", *(f"--{k}={v}" for k, v in settings.items())],
            stderr=output, env={}, **owner)
    try:
        eventually(lambda: "ready to accept" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        yield port, str(folder / f".s.PGSQL.{port}")
    finally:
        server.send_signal(signal.SIGQUIT)
        server.wait(PATIENCE_S)
