"""Searching and paging posts against a real engine, and the brief."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from tests.tui.console.fakes import NOON, frame, story_frame
from trendtop.core import Account, Engine, Post
from trendtop.core.common.text import key_of
from trendtop.core.model.messages import Ask, Removed, Retune
from trendtop.core.service.viewers import answer


@pytest.fixture(scope="module")
def engine():
    """450 posts on #harbor. Every third is in Portuguese, and every tenth is negative."""
    engine = Engine()
    for n in range(450):
        values = {"language": "en" if n % 3 else "pt", "sentiment": "neutral" if n % 10 else "negative"}
        author = Account(f"a{n}", f"user{n}")
        engine.feed([Post(f"p{n}", NOON - 450 + n, author, f"boat w{n}. #harbor", attributes=values)])
    return engine


async def answered(user, engine, *texts):
    """Answer each question as the analysis would, until the screen has the texts."""
    for _ in range(100):
        asked = [command.request for command in user.session.sent if isinstance(command, Ask)]
        user.session.sent[:] = [command for command in user.session.sent if not isinstance(command, Ask)]
        await user.give(replace(frame(), answers=[answer(question, engine) for question in asked[-1:]]))
        if all(text in user.text for text in texts):
            return
        await asyncio.sleep(0.01)
    raise AssertionError(f"{texts} not in\n{user.text}")


async def test_a_search_shows_its_posts_as_it_is_typed_and_a_query_opens_them(console, engine):
    async with console() as user:
        await user.type("/w7 OR w8")
        await answered(user, engine, "matching w7 OR w8: 2 posts", "boat w8.")
        await user.type(' "')
        await user.press("enter")
        await user.sees("never closed")
        await user.press("backspace", "enter")
        await answered(user, engine, "newest first", "Post @user8")
        await user.press("escape")
        await user.sees("#quilts")
        assert not any(kept.answers for kept in user.view.history.frames)


async def test_all_of_a_rows_posts_can_be_paged_through_and_filtered(console, engine):
    async with console() as user:
        await user.press("P")
        await answered(user, engine, "in #harbor", "1 to 200 of 450", "Post @user449")
        await user.press("end", "down")
        await answered(user, engine, "201 to 400 of 450", "Post @user249")
        await user.press("up")
        await answered(user, engine, "1 to 200 of 450", "Post @user250")
        await user.press("s")
        await answered(user, engine, "negative", "45 posts")
        await user.press("i", "i", "o")
        await answered(user, engine, "negative · Portuguese · oldest first", "15 posts", "Post @user0")


async def test_a_deleted_or_muted_post_leaves_the_page_at_once(console, engine):
    async with console() as user:
        await user.press("P")
        await answered(user, engine, "boat w449.", "boat w448.")
        await user.give(replace(frame(), removed=Removed(posts=[key_of("p449")])))
        await user.press("m")
        await user.sees("Post @user447")
        assert "boat w449." not in user.text and "boat w448." not in user.text


async def test_a_search_is_tracked_as_it_was_meant_and_can_be_dropped(console, engine):
    async with console() as user:
        await user.type("/w7 boat")
        await user.press("tab", "t", "enter")
        assert user.session.last(Retune).settings.track == ("w7 AND boat",)
        await answered(user, engine, "untrack")
        await user.press("t")
        assert user.session.last(Retune).settings.track == ()


async def test_without_a_store_the_brief_is_of_the_kept_frames_and_heeds_deletes(console):
    async with console(*(story_frame(clock=NOON + 60 * n) for n in range(3))) as user:
        await user.press("b")
        await user.sees("What happened", "broke  #harbor, #ferry", "News of #harbor has come in")
        user.session.frames.put(replace(story_frame(clock=NOON + 200), removed=Removed([key_of("ha1")])))
        await user.sees("None of its posts may be shown")
        assert "News of #harbor" not in user.text


@pytest.mark.parametrize(("away", "is_offered"), [(None, False), (60, False), (7 * 3600, True)])
async def test_a_brief_is_offered_to_someone_who_has_been_away_from_a_store(
    console, tmp_path, away, is_offered
):
    looks = tmp_path / "home/last_looked.json"
    looks.parent.mkdir()
    looks.write_text(json.dumps({str(tmp_path): NOON - away}) if away else "{damaged")
    async with console(story_frame(store=str(tmp_path))) as user:
        assert ("You last looked 7h ago" in user.text) == is_offered
        await user.press("b")
        await user.sees("is not a store")
    assert json.loads(looks.read_text()) == {str(tmp_path): NOON}
