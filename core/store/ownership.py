"""Takes a store for writing, which one process at a time may do, and gives it its socket."""

import fcntl
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.processes import Descriptor
from trendtop.core.store.folder import MANIFEST, is_store, read_manifest

SOCKET = "socket"
MAX_SOCKET_PATH_BYTES = 100
"""The system's limit is 104 or 108."""
MAX_WAIT_SECONDS = 30.0
"""For the children of a service that was killed, which stop within ten."""
_FOLDERS = ("recording", "index", "cache")
_LOCKS = ("lock", "children.lock")
_HARMLESS = {"lost+found", *_LOCKS}


@contextmanager
def owning(store: Path) -> Iterator[Descriptor]:
    """Make a store's folders if they are new, and hold its lock. Raises `TrendtopError` if it is in use.

    Gives a descriptor to pass to every child process that writes there. The next owner waits for those too.
    """
    if is_store(store):
        read_manifest(store)
    elif store.exists() and not store.is_dir():
        raise SettingsError(f"{store} is a file; name a folder for the store")
    elif not (store / _LOCKS[1]).exists() and {path.name for path in store.glob("*")} - _HARMLESS:
        raise SettingsError(f"{store} holds other files, and no {MANIFEST}; name a new or empty folder")
    with ExitStack() as held:
        try:
            store.mkdir(mode=0o700, parents=True, exist_ok=True)
            store.chmod(0o700)
            lock, children = (os.open(store / name, os.O_RDWR | os.O_CREAT, 0o600) for name in _LOCKS)
        except OSError as error:
            raise TrendtopError(f"cannot keep a store in {store}: {error.strerror}") from None
        held.callback(os.close, lock)
        held.callback(os.close, children)
        if not try_lock(lock):
            owner = os.pread(lock, 20, 0).decode(errors="replace").strip()
            raise TrendtopError(
                f"{store} is in use by process {owner}; stop that, or watch with `trendtop attach {store}`"
            )
        os.pwrite(lock, f"{os.getpid():<10}\n".encode(), 0)
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        while not try_lock(children):
            if time.monotonic() > deadline:
                raise TrendtopError(f"a process of the last run is still writing to {store}; stop it first")
            time.sleep(0.02)
        for name in _FOLDERS:
            (store / name).mkdir(mode=0o700, exist_ok=True)
        remove_drafts(store)
        yield Descriptor(children)


def remove_drafts(store: Path) -> None:
    """Delete the half-written files that a killed process left, which no delete would reach."""
    for draft in store.rglob(".trendtop-*.part"):
        draft.unlink(missing_ok=True)


def try_lock(descriptor: int) -> bool:
    """Lock an open file for as long as it stays open, or return False if another process has."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def listening(store: Path) -> Iterator[socket.socket]:
    """Give the socket on which consoles attach, which never blocks. Only the store's owner may call this."""
    (store / SOCKET).unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        _at_socket(store, listener.bind)
        try:
            (store / SOCKET).chmod(0o600)
            listener.listen()
            listener.setblocking(False)
            yield listener
        finally:
            (store / SOCKET).unlink(missing_ok=True)


def connect(store: Path) -> socket.socket | None:
    """Connect to a store's service, or return None if it is not running."""
    with ExitStack() as failing:
        connection = failing.enter_context(socket.socket(socket.AF_UNIX))
        connection.setblocking(False)
        try:
            _at_socket(store, connection.connect)
        except (FileNotFoundError, ConnectionError, BlockingIOError):
            return None
        connection.setblocking(True)
        failing.pop_all()
    return connection


def _at_socket(store: Path, use: Callable[[str], None]) -> None:
    if len(os.fsencode(store / SOCKET)) <= MAX_SOCKET_PATH_BYTES:
        use(str(store / SOCKET))
    else:
        with chdir(store):
            use(SOCKET)
