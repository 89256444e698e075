"""Runs the gateway's cases, which share one deployment. Name classes or tests to run only those."""

import unittest

from cases import CaseOfGateway
from deployment import Deployment
from failures import *
from plans import *
from routing import *
from users import *
from walk import *

if __name__ == "__main__":
    with Deployment(cells=2, flags=["--usage-interval-ms=50", "--storage-interval-ms=100"]) as CaseOfGateway.site:
        unittest.main()
