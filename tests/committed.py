"""The certificates of the papers' statements, each verified once for all tests."""

import json
from functools import cache
from pathlib import Path

import inner as eg


def path(identifier):
    return Path(__file__).parents[1] / "certificates" / f"{identifier.replace('/', '-')}.json"


@cache
def verified(identifier):
    return eg.verify(json.loads(path(identifier).read_bytes()))
