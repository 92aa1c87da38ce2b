import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.exports import story_files
from trendtop.tui.cli.commands import report
from trendtop.tui.cli.commands.topic import command

NAME = "$a_1$ <b>[/]"
LEAD = "=$x^2$\x1b[31m\ufffe\uffff"


def write_posts(path, *, on_topic=120, others=400):
    """The topic's people are in Ottawa, and two in three came by reposting one account."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(on_topic + others):
            inside = number < on_topic
            post = {"id": str(number), "time": 1_700_000_000 + 20 * number, "text": f"words [bold] {number}"}
            post |= {"author": f"u{number}" if number else LEAD, "topics": [NAME] * inside}
            post["attributes"] = {
                "location": ["CA", "Ontario", "Ottawa"] if inside else ["NO", f"R{number % 9}", "X"]
            }
            if inside and number % 3:
                post["repost_of"] = {"id": "0", "author": LEAD}
            print(json.dumps(post), file=file)
    return path


@pytest.fixture
def posts(tmp_path):
    return write_posts(tmp_path / "posts.jsonl")


def topic(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments), "--workers=0"], catch_exceptions=False).stdout


def test_the_text_tells_the_story_harmlessly(posts):
    text = topic(NAME, posts)
    for fact in (NAME, "120 posts by 120 people", "Broad: 40 distinct", "[bold] 0", "68%", "in Ottawa", "█"):
        assert fact in text
    assert "\x1b" not in text


def test_a_pipe_gives_what_the_file_gives(posts):
    call = [sys.executable, "-m", "trendtop.tui", "topic", NAME.upper(), "-", "--json"]
    piped = json.loads(subprocess.run(call, input=posts.read_bytes(), capture_output=True, check=True).stdout)
    from_file = json.loads(topic(NAME, posts, "--json"))
    assert piped.pop("provenance")["inputs"] == ["standard input"]
    assert from_file.pop("provenance")["inputs"] == ["posts.jsonl"]
    assert piped == from_file
    assert piped["drivers"][0]["authors"] == 81


def test_the_window_does_not_cut_the_story_short(posts):
    assert json.loads(topic(NAME, posts, "--json", "--window=10"))["authors"] == 120


def test_a_keyword_capture_needs_a_baseline_for_a_community(tmp_path):
    keyword = write_posts(tmp_path / "keyword.jsonl", others=0)
    assert "--baseline" in topic(NAME, keyword)
    baseline = write_posts(tmp_path / "baseline.jsonl", on_topic=0)
    assert "in Ottawa" in topic(NAME, keyword, "--baseline", baseline)


def test_follow_edges_reach_the_authorities(posts, tmp_path):
    edges = tmp_path / "edges.tsv"
    edges.write_text("".join(f"u{number}\t{LEAD}\n" for number in range(1, 8)))
    assert (
        json.loads(topic(NAME, posts, "--json", "--follows", edges))["authorities"][0]["metrics"]["G1"] == 7
    )


def test_figures_keep_their_labels_as_text_and_share_one_table(posts, tmp_path):
    topic(NAME, posts, "--figure", tmp_path / "f.svg", "--figure", tmp_path / "f.pdf")
    topic(NAME, posts, "--figure", tmp_path / "f.PNG")

    labels = [text.text for text in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")]
    assert NAME in labels and any("=$x^2$" in label for label in labels)
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")
    assert b'"time_zone":"UTC"' in (tmp_path / "f.PNG").read_bytes()
    rows = list(csv.DictReader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines()))
    assert sum(int(row["posts"]) for row in rows if row["panel"] == "volume") == 120
    assert rows[0]["driver"].startswith("'=$x^2$")
    assert [(row["value"], row["authors"]) for row in rows if row["panel"] == "shares"] == [("Ottawa", "120")]

    with pytest.raises(TrendtopError, match=r"f\.csv already exists"):
        topic(NAME, write_posts(posts, on_topic=1), "--figure", tmp_path / "f.png")
    topic(NAME, posts, "--figure", tmp_path / "f.svg", "--force")
    assert "1 post by 1 person" in (tmp_path / "f.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("brought", "named"), [([194, 2], 2), ([195, 2], 1), ([9, 8, 7, 6, 5], 5), ([9, 8, 7, 6, 5, 4], 5)]
)
def test_a_figure_names_up_to_five_drivers_that_brought_1_percent(tmp_path, brought, named):
    records = [{"author": f"other{number}"} for number in range(4)]
    for driver, authors in enumerate(brought):
        original = {"id": f"by{driver}", "author": f"driver{driver}"}
        records += [
            original,
            *({"author": f"u{driver}-{n}", "repost_of": original} for n in range(1, authors)),
        ]
    path = tmp_path / "posts.jsonl"
    shared = {"time": 1_700_000_000, "text": "#fair"}
    path.write_text("".join(json.dumps(shared | record) + "\n" for record in records))
    topic("fair", path, "--figure", tmp_path / "f.svg")
    labels = [text.text for text in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")]
    assert sum("driver" in label for label in labels) == named


@pytest.mark.parametrize(("name", "warned"), [("fair", False), ("fair\U0010fffd", True)])
def test_a_character_without_a_font_is_reported(tmp_path, name, warned):
    path = tmp_path / "posts.jsonl"
    path.write_text(json.dumps({"time": 1_700_000_000, "author": "ann", "text": "", "topics": [name]}))
    call = [name, str(path), "--workers=0", f"--figure={tmp_path / 'f.pdf'}"]
    assert ("no installed font" in CliRunner().invoke(command, call, catch_exceptions=False).stderr) == warned


def test_a_figure_that_cannot_be_made_is_refused_before_any_reading(tmp_path, monkeypatch):
    table = tmp_path / "tweets.csv"
    table.write_text("not posts")
    with pytest.raises(SettingsError, match=r"\.svg"):
        topic(NAME, table, "--figure", tmp_path / "f.jpg")
    with pytest.raises(TrendtopError, match="one of the inputs"):
        topic(NAME, table, "--figure", tmp_path / "tweets.svg", "--force")
    with pytest.raises(TrendtopError, match="already exists"):
        topic(NAME, "missing.jsonl", "--figure", tmp_path / "tweets.svg")
    monkeypatch.setattr(story_files, "find_spec", lambda name: None)
    with pytest.raises(TrendtopError, match="extra 'figures'"):
        topic(NAME, table, "--figure", tmp_path / "f.svg")


def test_a_post_dated_at_the_end_of_time_does_no_harm(tmp_path):
    times = ["2020-01-01T10:00:00Z", "2020-06-01T10:00:00Z", "9999-12-31T23:59:59Z", "9999-06-30T00:00:00Z"]
    path = tmp_path / "odd.jsonl"
    path.write_text("\n".join(json.dumps({"time": time, "author": time, "text": "#odd"}) for time in times))
    assert "2020-01-01 10:00" in topic("odd", path, "--figure", tmp_path / "odd.svg")


def test_a_tables_columns_are_topics_and_attributes(corpus):
    airlines = corpus / "formats/csv-airline/Tweets.csv.gz"
    story = json.loads(
        topic("united", airlines, "--json", "--topic-column=airline", "--attribute-column=negativereason")
    )
    assert (story["topic"], story["posts"]) == ("United", 3822)
    assert "negativereason" in [share["attribute"] for share in story["makeup"]]


def test_one_report_ranks_a_tables_column(corpus):
    columns = ["--topic-column=airline", "--attribute-column=negativereason"]
    call = [str(corpus / "formats/csv-airline/Tweets.csv.gz"), *columns, "--json", "--top=0", "--workers=0"]
    snapshot = json.loads(CliRunner().invoke(report.command, call, catch_exceptions=False).stdout)
    assert {"United", "Delta", "Southwest", "American", "US Airways"} <= {
        t["topic"] for t in snapshot["topics"]
    }
    assert snapshot["window"]["coverage"]["negativereason"] > 0.5
