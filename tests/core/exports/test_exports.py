import csv
import errno
import io
import json
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest
from markdown_it import MarkdownIt

from trendtop.core import Engine
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.exports import FORMATS, AlreadyExists, Provenance, check_target, export
from trendtop.core.exports.briefs import export_brief
from trendtop.core.model.brief import Brief, BriefEntry
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Snapshot

AWKWARD = [
    "=SUM(A1:A9)",
    "+1-1",
    "@cmd",
    "<script>alert(1)</script>",
    '"><img src=x>',
    "a|b *c* _d_ `e` [f](g) $h$ &amp; \\",
    "\x1b[31m\u202e\x9b\ufffe\uffffevil",
]
SETTINGS = Settings(seed=42, window=timedelta(minutes=30), follows=("/home/ann/edges.tsv",))
PROVENANCE = Provenance(SETTINGS, ["/home/ann/<b>capture.jsonl"], every=600)


def snapshots_of(names):
    """Each name is a topic, its authority's handle and its community's value. The last is the busiest."""
    engine, snapshots = Engine(Settings(window=SETTINGS.window)), []
    for part in range(3):
        start = 1_700_000_000 + 600 * part
        for number, name in enumerate(names):
            lead = Post(
                f"{part}-{number}", start, Account(f"lead{number}", name), f"news {part}", topics=[name]
            )
            traits = {"club": name, "gender": "female" if number else "male"}
            engine.feed(
                Post(f"{lead.id}-{n}", start, Account(f"{lead.id}-{n}"), repost_of=lead, attributes=traits)
                for n in range(20)
            )
        snapshots.append(engine.snapshot())
    return snapshots


@pytest.fixture(scope="module")
def snapshots():
    return snapshots_of(AWKWARD)


def exported(folder, suffix, snapshots, provenance=PROVENANCE):
    path = folder / f"out{suffix}"
    export(path, snapshots, provenance, overwrite=True)
    return path.read_text("utf-8-sig")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("count", [1, 3])
def test_every_export_can_be_reproduced_and_names_no_folder(tmp_path, snapshots, suffix, count):
    text = exported(tmp_path, suffix, snapshots[:count])
    for fact in ("0.1.0", "42", "30m", "epsilon", "capture.jsonl", "edges.tsv", "UTC"):
        assert fact in text
    assert "/home/ann" not in text


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_window_exports_and_a_synthetic_one_says_so(tmp_path, suffix):
    text = exported(
        tmp_path, suffix, [Engine().snapshot()] * 2, Provenance(Settings(), ["demo"], synthetic=True)
    )
    assert "synthetic" in text and "0.1.0" in text


def test_json_holds_the_snapshots_whole_and_their_episodes(tmp_path, snapshots):
    document = json.loads(exported(tmp_path, ".json", snapshots))
    assert msgspec.convert(document["snapshots"], list[Snapshot]) == snapshots
    assert [episode["authors"] for episode in document["episodes"]] == [60] * len(AWKWARD)


def test_csv_is_one_table_with_no_formula(tmp_path, snapshots):
    rows = list(csv.DictReader(io.StringIO(exported(tmp_path, ".csv", snapshots))))
    assert len(rows) == 3 * len(AWKWARD)
    assert {"'=SUM(A1:A9)", "'+1-1", "'@cmd"} <= {row["topic"] for row in rows} & {
        row["authorities"] for row in rows
    }
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@\t\r"))]
    assert all(float(row["support_low"]) <= float(row["support"]) for row in rows)
    assert all(row["episode_rise"] <= row["window_end"] <= row["episode_end"] for row in rows)


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_outside_text_adds_no_tag_and_stays_whole(tmp_path, snapshots, suffix):
    def rendered(snapshots):
        text = exported(tmp_path, suffix, snapshots)
        assert "\x1b" not in text and "\u202e" not in text
        return Page(MarkdownIt("commonmark").enable("table").render(text) if suffix == ".md" else text)

    page, harmless = rendered(snapshots), rendered(snapshots_of([f"name{n}" for n in range(len(AWKWARD))]))
    assert sorted(page.tags) == sorted(harmless.tags)
    assert "b" not in page.tags
    for name in AWKWARD[:-1]:
        assert f"club {name}" in page.text and f"@{name}" in page.text


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("count", [1, 3])
def test_no_export_holds_a_character_that_steers_its_viewer(tmp_path, snapshots, suffix, count):
    provenance = Provenance(SETTINGS.changed(mute=[AWKWARD[-1]]), [AWKWARD[-1]])
    text = exported(tmp_path, suffix, snapshots[:count], provenance)
    assert "evil" in text and not set("\x1b\u202e\x9b\ufffe\uffff") & set(text)


@pytest.mark.parametrize("by_topic", [False, True])
def test_the_page_has_charts_and_fetches_nothing(tmp_path, snapshots, by_topic):
    snapshots = msgspec.json.decode(msgspec.json.encode(snapshots), type=list[Snapshot])
    for listed in (snapshots[-1].topics, snapshots[-1].storylines):
        listed[0].authorities[0].link = "javascript:alert(1)"
        listed[1].authorities[0].link = "https://social.example/lead"
    text = exported(tmp_path, ".html", snapshots, msgspec.structs.replace(PROVENANCE, by_topic=by_topic))
    page = Page(text)
    assert page.tags.count("svg") >= 3 * len(AWKWARD)
    assert not {"script", "link", "img", "iframe"} & {*page.tags}
    assert "url(" not in text and "@import" not in text
    assert [address for address in page.addresses if address[0] != "#"] == ["https://social.example/lead"]


def test_no_account_carries_a_private_attribute(tmp_path, snapshots):
    topics = json.loads(exported(tmp_path, ".json", snapshots[-1:]))["snapshots"][0]["topics"]
    assert "male" in json.dumps(topics)
    accounts = json.dumps([topic["authorities"] for topic in topics])
    assert "lead0" in accounts and "male" not in accounts and "gender" not in accounts


def test_nothing_is_overwritten_unasked_and_an_input_never(tmp_path, snapshots):
    path = tmp_path / "posts.CSV"
    path.write_text("precious")
    with pytest.raises(AlreadyExists):
        export(path, snapshots, PROVENANCE)
    with pytest.raises(TrendtopError, match="one of the inputs"):
        export(path, snapshots, Provenance(SETTINGS, [str(path)]), overwrite=True)
    assert path.read_text() == "precious"


def test_a_bad_target_is_refused_at_once(tmp_path):
    with pytest.raises(SettingsError, match=r"\.html"):
        check_target(tmp_path / "out.docx")
    with pytest.raises(TrendtopError, match="no folder"):
        check_target(tmp_path / "missing" / "out.md")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_scrap(tmp_path, snapshots, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.md"
    path.write_text("precious")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(TrendtopError, match="No space left"):
        export(path, snapshots, PROVENANCE, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_brief_in_json_escapes_what_a_terminal_would_act_on(tmp_path):
    text, now = "a\x9b2Jb\u202ec", datetime.now(UTC)
    entries = [BriefEntry(time=now, event="broke", text=text)]
    brief = Brief(start=now, end=now, entries=entries, storylines=1)
    export_brief(path := tmp_path / "a.json", brief, Provenance(Settings(), []))
    assert path.read_bytes().isascii() and json.loads(path.read_bytes())["entries"][0]["text"] == text
