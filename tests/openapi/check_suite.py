"""Usage: check_suite.py COMMAND...

Runs a test suite, and then fails it if a reply that its ApiClients got departs from the API's
description.
"""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile

from description import Description


def shape(body):
    """Alike for replies that differ only in digits, so that a busy suite is checked quickly."""
    return re.sub(rb"[0-9a-f]{4,}|\d+", b"0", body)


def faults_in(records):
    description = Description()
    seen = set()
    faults = {}
    for line in records:
        method, target, status, content_type, body = json.loads(line)
        body = base64.b64decode(body)
        route = description.find(method, target) or f"{method} {target[:100]}"
        if (key := (route, status, shape(body))) not in seen:
            seen.add(key)
            for fault in description.reply_faults(method, target, status, content_type, body):
                faults[f"{route} {status}: {fault}"] = None
    return list(faults)


def main(command):
    with tempfile.NamedTemporaryFile() as records:
        suite = subprocess.run(command, env=os.environ | {"LANEWAY_TEST_REPLIES": records.name})
        faults = faults_in(records)
    for fault in faults[:50]:
        print("FAIL!  : departs from resources/openapi.yaml:", fault)
    return 1 if suite.returncode != 0 or faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
