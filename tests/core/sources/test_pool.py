"""Worker processes: the same results, and nothing left behind, hanging or printed."""

import gzip
import multiprocessing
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
from trendtop.core.sources import batch_reader
from trendtop.core.sources.jobs import warm_up
from trendtop.core.sources.pool import Pool
from trendtop.core.sources.reading import Reading

SLOW_PID = partial(eval, "__import__('time').sleep(0.01) or __import__('os').getpid()")


def worker_of(pool):
    """Start the pool's one worker, and wait until it has done a job."""
    pool.expect(0)
    pids = set()
    wait_until(lambda: pids.update(pool.map([SLOW_PID] * 6)) or pids - {os.getpid()})
    [pid] = pids - {os.getpid()}
    return psutil.Process(pid)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_give_what_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(batch_reader, "MAX_JOB_BYTES", 20_000)
    for seed, pack in enumerate([bytes, gzip.compress, gzip.compress]):
        (tmp_path / str(seed)).write_bytes(pack(b"".join(busy_lines(1000, seed, 1 + 1000 * seed))))
    alone, environment = Read(tmp_path, workers=0).batches, dict(os.environ)
    with closing(Pool(1, partial(warm_up, Settings()))) as pool:
        worker = worker_of(pool)
        with Reading(tmp_path, executor=pool) as reading:
            shared = list(reading.batches())
    assert [batch.strings for batch in shared] == [batch.strings for batch in alone]
    assert [batch.posts.tobytes() for batch in shared] == [batch.posts.tobytes() for batch in alone]
    assert is_gone(worker)
    assert os.environ == environment and not signal.pthread_sigmask(signal.SIG_BLOCK, [])


@pytest.mark.parametrize(("cores", "workers"), [(1, 0), (2, 1), (16, 3)])
def test_workers_start_at_24_megabytes_and_leave_a_core_free(monkeypatch, cores, workers):
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    with closing(Pool(None, int)) as pool:
        pool.expect((24 << 20) - 1)
        assert set(pool.map([os.getpid] * 3)) == {os.getpid()}
        assert pool.workers == 0
        pool.expect(1)
        pool.expect(1)
        assert pool.workers == workers


def test_a_daemonic_process_works_alone(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with closing(Pool(1, int)) as pool:
        pool.expect(0)
        assert set(pool.map([SLOW_PID] * 3)) == {os.getpid()}


def test_the_reader_works_while_it_would_wait():
    with closing(Pool(1, int)) as pool:
        worker = worker_of(pool)
        assert set(pool.map([SLOW_PID] * 50)) == {os.getpid(), worker.pid}


def test_a_worker_keeps_order_passes_errors_on_ignores_ctrl_c_and_is_missed_when_killed():
    with closing(Pool(1, int)) as pool:
        worker = worker_of(pool)
        worker.send_signal(signal.SIGINT)
        asked = []
        results = pool.map(asked.append(number) or partial(pow, number, 2) for number in range(99))
        assert next(results) == 0 and len(asked) < 10
        assert list(results) == [number**2 for number in range(1, 99)]
        with pytest.raises(ZeroDivisionError):
            list(pool.map([partial(divmod, 1, 0), *[SLOW_PID] * 5]))
        assert worker_of(pool) == worker
        worker.kill()
        with pytest.raises(TrendtopError, match="process was killed"):
            list(pool.map([SLOW_PID] * 3000))


def test_a_worker_that_dies_half_way_through_a_result_is_missed():
    reader = os.getpid()

    def job():
        if os.getpid() != reader:
            from multiprocessing.connection import Connection

            send = Connection._send
            # A long message is written as its length, and then its bytes.
            Connection._send = lambda pipe, length: (send(pipe, length), os._exit(1))
        return SLOW_PID(), bytes(1 << 20)

    with closing(Pool(1, int)) as pool:
        worker_of(pool)
        with pytest.raises(TrendtopError, match="process was killed"):
            for _ in pool.map([job] * 3000):
                pass


PARENT = """
import os, signal, time
from trendtop.core.sources.pool import Pool

for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, lambda *_: None)
pool = Pool(1, int)
pool.expect(0)
# As from a terminal, while the worker is still starting.
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    os.killpg(os.getpid(), number)
reader = os.getpid()
while not any(pool.map([lambda: time.sleep(0.01) or (os.getpid() != reader and os.write(2, b"noise"))] * 6)):
    pass
print("working", flush=True)
input()
"""


def test_workers_leave_signals_to_their_parent_and_die_with_it_in_silence(tmp_path):
    (tmp_path / "random.py").write_text("print('a file of the user was run')")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-P", "-c", PARENT]
    with psutil.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == b"working\n"
        children = parent.children()
        parent.kill()
        assert parent.communicate(timeout=60) == (b"", b"")
    assert children
    wait_until(lambda: all(map(is_gone, children)))
