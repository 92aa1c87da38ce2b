"""Runs `trendtop live` against a loopback server."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import islice

from benchmarks.terminal import trendtop
from tests.core.live.harness import SECRET
from trendtop.fixtures.loopback.traffic import STORY_WORD, traffic

TOKENS = {"TRENDTOP_X_TOKEN": SECRET, "TRENDTOP_MASTODON_TOKEN": SECRET}


@contextmanager
def live(name, server, *arguments, **details):
    call = trendtop("live", name, "--url", server.url, "--json", *arguments)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(call, env=os.environ | TOKENS, text=True, **pipes, **details) as process:
        try:
            yield process
        finally:
            process.kill()


def snapshot_where(process, condition):
    for _, line in zip(range(60), process.stdout, strict=False):
        if condition(snapshot := json.loads(line)):
            return snapshot
    process.kill()
    raise AssertionError(process.stderr.read())


def ended(process, code=0):
    output, errors = process.stdout.read(), process.stderr.read()
    assert process.wait() == code, errors
    assert SECRET not in output + errors
    assert "Traceback" not in errors
    return json.loads(output.splitlines()[-1]) if output else None, errors


def replayed(path, *arguments):
    return json.loads(
        subprocess.check_output(trendtop("replay", path, "--json", *arguments)).splitlines()[-1]
    )


def with_story(seconds_after):
    """Half a minute of ordinary traffic at Bluesky's rate, then the story."""
    start, rate = time.time() - 200, 120
    return list(islice(traffic(start, rate, story_at=start + 30), (30 + seconds_after) * rate))


def story_in(snapshot):
    return next((topic for topic in snapshot["topics"] if topic["topic"] == STORY_WORD), None)
