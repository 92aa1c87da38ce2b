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
        patch.setenv("TRENDTOP_HOME", str(tmp_path_factory.mktemp("home")))
        yield
