"""`report` leads with storylines, unless a ranking is asked for."""

import json

import pytest

from tests.tui.cli.test_cli import START, run

NEWS = "Police have closed the Kestrel bridge after a barge hit it, says witness"


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """Ten minutes of chatter. In the last two, every third post is a local's, on one invented story."""
    path = tmp_path_factory.mktemp("input") / "posts.jsonl"
    with path.open("w") as file:
        for n in range(1200):
            is_news = n >= 960 and n % 3 == 0
            text = f"{NEWS} w{n}. #bridgeclosed" if is_news else f"note w{n} #tag{n % 2}"
            location = ["CA", "Ontario", "Ottawa"] if is_news else ["US", f"State {n % 7}"]
            record = {"id": n, "time": START + n / 2, "author": f"a{n}", "text": text}
            print(json.dumps(record | {"attributes": {"location": location}}), file=file)
    return path


def test_the_first_lines_say_what_happened_and_who_cares_in_80_columns(posts):
    lines = run("report", posts, COLUMNS="80").stdout.splitlines()
    opening = " ".join(" ".join(lines[:8]).split())
    assert "#bridgeclosed" in lines[2] and NEWS in opening and "Who cares: mostly people in Ottawa" in opening
    assert max(map(len, lines)) <= 80


def test_a_story_over_two_intervals_is_one_episode_with_its_headline(posts):
    before, _, episodes = run("report", posts, "--every", "1m").stdout.partition("Episodes")
    assert (before.count(NEWS), episodes.count(NEWS)) == (2, 1)


@pytest.mark.parametrize("way", ["flag", "variable", "config"])
def test_a_ranking_given_in_any_way_lists_topics(posts, tmp_path, way):
    (tmp_path / "config.toml").write_text('rank = "community"' * (way == "config"))
    variables = {"TRENDTOP_HOME": str(tmp_path)} | (
        {"TRENDTOP_RANK": "community"} if way == "variable" else {}
    )
    flags = ["--rank=community"] * (way == "flag")
    text = run("report", posts, *flags, "--export", tmp_path / "a.md", **variables).stdout
    assert "Background" in text and NEWS not in text + (tmp_path / "a.md").read_text("utf-8")


def test_a_csv_without_a_row_for_a_storyline_says_how_to_get_one(posts, tmp_path):
    """With everybody alike the story has no community, so it is breaking but not the first topic."""
    call = ["report", posts, "--without=location", "--force", "--export", tmp_path / "a.csv"]
    assert "a.storylines.csv" in run(*call, "--top=1").stderr
    assert "a.storylines.csv" not in run(*call, "--top=0").stderr
