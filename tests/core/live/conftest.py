import socket

import pytest


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may contact a real service, so no other name is even looked up."""
    asked, look_up = [], socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            asked.append(host)
            raise OSError(f"{host} is not this machine")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert not asked
