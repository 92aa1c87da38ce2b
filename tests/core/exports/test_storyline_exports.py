import csv
import io
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.core.exports.test_exports import AWKWARD, Page, exported
from tests.core.history.test_episodes import snapshot, storyline
from trendtop.core.exports import FORMATS, Provenance
from trendtop.core.history.snapshot_files import read_snapshots
from trendtop.core.model.settings import Settings

PROVENANCE = Provenance(Settings(), ["posts.jsonl"], every=300)
HEADLINE = "Police have closed the bridge"
LINK = "https://social.example/post/1"


def bridge(minute, text=HEADLINE, link=LINK, title="Kestrel"):
    """The breaking storyline's topics rank last, and one storyline has no listed topic at all."""
    made = snapshot(minute, jam=50, barge=20, Kestrel=30)
    made.storylines = [
        storyline(1, ["Kestrel", "barge"], 40 + minute, text, link=link, title=title, breaking=True),
        storyline(2, ["jam"], 50, "Entries close at midnight", link=""),
        storyline(3, ["comet"], 12, "Look north tonight", link=""),
    ]
    return made


def rendered(folder, suffix, snapshots, provenance=PROVENANCE):
    text = exported(folder, suffix, snapshots, provenance)
    markdown = MarkdownIt("gfm-like", {"linkify": True})
    return Page(markdown.render(text) if suffix == ".md" else text.partition("</style>")[2])


def table(folder, suffix, snapshots, provenance=PROVENANCE):
    return list(csv.DictReader(io.StringIO(exported(folder, suffix, snapshots, provenance))))


@pytest.mark.parametrize("suffix", [".html", ".md"])
@pytest.mark.parametrize("minutes", [[5], [5, 10]])
def test_a_page_leads_with_the_first_headline_and_links_it(tmp_path, suffix, minutes):
    page = rendered(tmp_path, suffix, [bridge(minute) for minute in minutes])
    assert page.text.index(HEADLINE) < page.text.index("Entries close") < page.text.index("Look north")
    assert "breaking since" in page.text and set(page.addresses) == {LINK}


@pytest.mark.parametrize("suffix", [".html", ".md"])
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("link", [LINK + ') [x](y "><b>|', "javascript:alert(1)"])
@pytest.mark.parametrize("text", [*AWKWARD[:-1], "# see www.evil.example or https://evil.example ![x](y)"])
def test_a_headline_and_a_title_stay_text(tmp_path, suffix, count, link, text):
    page = rendered(tmp_path, suffix, [bridge(5 * n, text, link, text) for n in range(count)])
    plain_link = LINK if link.startswith(LINK) else ""
    harmless = rendered(tmp_path, suffix, [bridge(5 * n, "plain", plain_link, "plain") for n in range(count)])
    assert page.tags == harmless.tags
    assert f"“{text}”" in page.text and all(address.startswith(LINK) for address in page.addresses)


def test_a_csv_keeps_a_row_for_each_topic_in_the_storylines_order(tmp_path):
    rows = table(tmp_path, ".csv", [bridge(5, "=1+1")])
    assert [(row["rank"], row["topic"], row["authors"], row["storyline"]) for row in rows] == [
        ("2", "barge", "20", "Kestrel"),
        ("3", "Kestrel", "30", "Kestrel"),
        ("1", "jam", "50", "jam"),
    ]
    assert (rows[0]["headline"], rows[0]["headline_link"], rows[0]["breaking"]) == ("'=1+1", LINK, "True")
    assert list(rows[0])[:7] == [
        "time",
        "window_start",
        "window_end",
        "window_posts",
        "window_authors",
        "rank",
        "topic",
    ]


def test_a_csv_of_storylines_has_them_all_with_their_episodes(tmp_path):
    rows = table(tmp_path, ".storylines.csv", [bridge(5), bridge(10)])
    assert [row["storyline"] for row in rows] == ["Kestrel", "jam", "comet"] * 2
    assert (rows[0]["topics"], rows[0]["episode_peak"]) == ("Kestrel, barge", "2020-01-01T00:05:00Z")


def test_json_leads_with_storylines_and_their_episodes(tmp_path):
    document = json.loads(exported(tmp_path, ".json", [bridge(5), bridge(10)], PROVENANCE))
    assert next(iter(document.values()))[0]["headline"]["text"] == HEADLINE
    assert {each["topic"]: each["topics"] for each in document["episodes"]} == {
        "Kestrel": ["Kestrel", "barge"],
        "jam": ["jam"],
        "comet": ["comet"],
    }


@pytest.mark.parametrize(
    "provenance", [Provenance(Settings(rank="paper"), ["a"]), Provenance(Settings(), ["a"], by_topic=True)]
)
def test_a_chosen_ranking_leads_with_topics(tmp_path, provenance):
    snapshots = [bridge(5), bridge(10)]
    assert all(HEADLINE not in exported(tmp_path, kind, snapshots, provenance) for kind in (".md", ".html"))
    assert [row["rank"] for row in table(tmp_path, ".csv", snapshots, provenance)] == ["1", "2", "3"] * 2
    document = json.loads(exported(tmp_path, ".json", snapshots, provenance))
    assert [each["topic"] for each in document["episodes"]] == ["jam", "Kestrel", "barge"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_released_snapshots_which_have_no_storylines_still_export(tmp_path, suffix):
    path = Path(__file__).parents[2] / "released/0.1.0/interval-snapshots.jsonl.gz"
    snapshots = list(read_snapshots(path, print))
    assert snapshots[-1].topics[0].topic in exported(tmp_path, suffix, snapshots, PROVENANCE)
