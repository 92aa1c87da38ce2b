import json
import os
import subprocess
import sys

import pytest


def infer(attribute, lines):
    command = [sys.executable, "-m", "trendtop.tui", "infer", attribute]
    result = subprocess.run(command, input=lines, capture_output=True, env=os.environ | {"LC_ALL": "C"})
    assert (result.returncode, result.stderr) == (0, b"")
    return [json.loads(line) for line in result.stdout.decode().splitlines()]


@pytest.mark.parametrize(
    ("attribute", "line", "path"),
    [
        ("location", "Montréal, QC", ["CA", "Quebec", "Montréal"]),
        ("sentiment", "I hate this awful weather", ["negative"]),
        ("device", "Twitter for iPad", ["mobile", "iPad"]),
    ],
)
def test_one_path_for_each_line_whatever_its_bytes(attribute, line, path):
    odd = b"\xff\xfe\x00\r\x0b" + "\u2028\x85".encode() + b"x" * 100_000
    paths = infer(attribute, f"\ufeff{line}\r\n\n".encode() + odd + f"\n{line}".encode())
    assert len(paths) == 4
    assert [paths[0], paths[1], paths[3]] == [path, [], path]
