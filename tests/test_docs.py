import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_api_examples_run(monkeypatch, tmp_path, capsys):
    from_files, from_posts = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S
    )
    exec(from_posts, {})
    lines = [f'{{"time": {1_800_000_000 + n}, "author": "a{n}", "text": "#expo"}}\n' for n in range(10)]
    (tmp_path / "capture.jsonl.gz").write_text("".join(lines))
    monkeypatch.chdir(tmp_path)
    exec(from_files, {})
    assert capsys.readouterr().out == "#expo []\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
