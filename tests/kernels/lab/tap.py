"""Test results in the form that tests/run reads."""

import os
from collections.abc import Mapping


def is_wanted(name: str) -> bool:
    return os.environ.get("TEST_FILTER", "") in name


def report(complaints: Mapping[str, str]) -> int:
    """Takes what is wrong with each test, "" where it passed; returns the exit status."""
    print(f"1..{len(complaints)}")
    for number, (name, complaint) in enumerate(complaints.items(), 1):
        print(f"{'not ok' if complaint else 'ok'} {number} {name}")
        for line in complaint.splitlines():
            print(f"# {line}")
    return int(any(complaints.values()))
