"""Worker processes: the same results, and nothing left behind or hanging."""

import gzip
import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil
import pytest

from tests.core.sources.captures import Read, busy_lines, wait_until
from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.settings import Settings
from trendtop.core.sources import lanes
from trendtop.core.sources.jobs import warm_up
from trendtop.core.sources.pool import Pool
from trendtop.core.sources.reading import Reading

SLOW_PID = partial(eval, "__import__('time').sleep(0.01) or __import__('os').getpid()")


def started(pool):
    pool.expect(0)
    wait_until(lambda: set(pool.ahead([SLOW_PID] * 6)) - {os.getpid()})
    return closing(pool)


def test_workers_give_what_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(lanes, "LARGEST_JOB_BYTES", 20_000)
    for seed, pack in enumerate([bytes, gzip.compress, gzip.compress]):
        (tmp_path / str(seed)).write_bytes(pack(b"".join(busy_lines(1000, seed, 1 + 1000 * seed))))
    alone = Read(tmp_path, workers=0).batches
    with started(Pool(1, partial(warm_up, Settings()))) as pool, Reading(tmp_path, runner=pool) as reading:
        shared = list(reading.batches())
    assert [batch.strings for batch in shared] == [batch.strings for batch in alone]
    assert [batch.posts.tobytes() for batch in shared] == [batch.posts.tobytes() for batch in alone]
    assert pool.processes[0].poll() is not None


def test_a_small_input_starts_no_worker():
    with closing(Pool(None, int)) as pool:
        pool.expect(1 << 20)
        assert set(pool.ahead([os.getpid] * 3)) == {os.getpid()}
        assert not pool.processes


def test_a_worker_keeps_order_passes_errors_on_ignores_ctrl_c_and_is_missed_when_killed():
    with started(Pool(1, int)) as pool:
        pool.processes[0].send_signal(signal.SIGINT)
        asked = []
        results = pool.ahead(asked.append(number) or partial(pow, number, 2) for number in range(99))
        assert next(results) == 0 and len(asked) < 10
        assert list(results) == [number**2 for number in range(1, 99)]
        with pytest.raises(ZeroDivisionError):
            list(pool.ahead([partial(divmod, 1, 0), *[SLOW_PID] * 5]))
        pool.processes[0].kill()
        with pytest.raises(TrendtopError, match="killed by signal 9"):
            list(pool.ahead([SLOW_PID] * 3000))


def test_a_worker_dies_with_its_parent():
    script = (
        "from trendtop.core.sources.pool import Pool\n"
        "pool = Pool(1, int); pool.expect(0); print(pool.processes[0].pid, flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone)
