import gzip
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

CORPUS = os.environ.get("TRENDTOP_CORPUS")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real captures, which the project does not ship."""
    if not CORPUS:
        pytest.skip("TRENDTOP_CORPUS is not set")
    return Path(CORPUS)


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """Keeps the tests away from the user's own settings, tokens and remembered state."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TRENDTOP_")]:
            if name != "TRENDTOP_CORPUS":
                patch.delenv(name)
        patch.delenv("COLUMNS", raising=False)
        patch.setenv("TRENDTOP_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    from trendtop.fixtures.demo import demo_chunks

    path = tmp_path_factory.mktemp("demo") / "demo.jsonl"
    path.write_bytes(b"".join(demo_chunks(0)))
    return path


@pytest.fixture
def example_folder(tmp_path, monkeypatch, demo_file):
    """A working folder with the files that the examples in the manual and the docstrings name."""
    lines = "".join(
        f'{{"time": {1_800_000_000 + n}, "author": "a{n}", "text": "#expo"}}\n' for n in range(10)
    )
    (tmp_path / "captures").mkdir()
    for name in ("capture.jsonl.gz", "captures/day.jsonl.gz"):
        (tmp_path / name).write_bytes(gzip.compress(lines.encode()))
    (tmp_path / "demo.jsonl").symlink_to(demo_file)
    monkeypatch.chdir(tmp_path)
    return tmp_path
