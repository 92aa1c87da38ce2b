import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

from tests.examples import examples_in

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [path for path in sorted(ROOT.glob("core/**/*.py")) if ">>> " in path.read_text("utf-8")]


@pytest.mark.parametrize("page", [*filter(examples_in, PAGES)], ids=lambda page: page.name)
def test_the_manuals_examples_run(page, example_folder):
    for example in examples_in(page):
        exec(example, names := {})
        assert len(names) > 1


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: str(path.relative_to(ROOT)))
def test_the_docstrings_examples_run(path, example_folder):
    name = ".".join(["trendtop", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")
    failed, attempted = doctest.testmod(import_module(name))
    assert failed == 0 < attempted


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
