"""Runs the program that LANEWAY_TEST_BROKER names, with a database of its own."""

import os
import re
import subprocess
import tempfile
from contextlib import contextmanager

PATIENCE_S = 60


@contextmanager
def local_broker(*flags):
    """Gives the broker's port."""
    with tempfile.TemporaryDirectory(prefix="laneway-cell-") as directory:
        # Under root, the database runs as another user.
        os.chmod(directory, 0o755)
        kept = {k: v for k, v in os.environ.items() if re.fullmatch("PATH|HOME|LD_.*|.*SAN_.*", k)}
        broker = subprocess.Popen(
            [os.environ["LANEWAY_TEST_BROKER"], "--port=0", f"--data-dir={directory}/data", *flags],
            env=kept, stdout=subprocess.PIPE, text=True)
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", broker.stdout.readline())[1])
        finally:
            broker.terminate()
            broker.communicate(timeout=PATIENCE_S)
        assert broker.returncode == 0, f"the broker exited with {broker.returncode}"
