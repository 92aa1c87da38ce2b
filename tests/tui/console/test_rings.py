import json

import pytest
from msgspec.structs import replace

from tests.core.analysis.rings.scenes import Scene
from tests.tui.console.fakes import frame
from trendtop.core.history.removals import only_showing
from trendtop.core.model.messages import OpenRing, Retune


@pytest.fixture(scope="module")
def engine():
    scene = Scene()
    scene.repost(
        scene.accounts("puppet", 30, followers=0), scene.post(scene.accounts("boss", 1)[0], "[b]Buy #coin")
    )
    scene.paste(scene.accounts("paster", 8), 3)
    return scene.engine()


def ring_frame(engine, opened=None, **options):
    given = frame()
    given.snapshot.rings = engine.rings()
    return replace(given, ring=None if opened is None else engine.ring(engine.rings()[opened].id, **options))


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_page_shows_the_chosen_rings_evidence_accounts_and_texts(console, engine, size):
    first, second = engine.rings()
    async with console(ring_frame(engine), size=size) as user:
        await user.press("R")
        await user.sees(first.id, second.id, "30 accounts reposted @boss", "Looking…")
        assert user.session.last(OpenRing) == OpenRing(first.id)
        await user.give(ring_frame(engine, 0))
        await user.sees("@puppet", "[b]Buy #coin")
        await user.press("down")
        await user.sees("8 accounts posted the same 3 texts 24 times")
        assert "@puppet" not in user.text and user.session.last(OpenRing) == OpenRing(second.id)
        await user.press("escape")
        await user.sees("Authorities")
        assert user.session.last(OpenRing) == OpenRing(None)


async def test_a_ring_is_muted_and_unmuted(console, engine):
    first, second = engine.rings()
    async with console(ring_frame(engine)) as user:
        await user.press("R", "m")
        await user.sees("8 accounts posted")
        assert user.session.last(Retune).settings.mute == (first.id,)
        await user.press("M", "enter")
        assert user.session.last(Retune).settings.mute == () and second.id in user.text


async def test_the_page_exports_the_whole_ring(console, engine, tmp_path):
    async with console(ring_frame(engine, 0, posts=True)) as user:
        await user.press("R", "e", "ctrl+u")
        await user.type(str(tmp_path / "ring.json"))
        await user.press("enter")
        await user.sees("Wrote")
        assert OpenRing(engine.rings()[0].id, whole=True) in user.session.sent
        assert len(json.loads((tmp_path / "ring.json").read_bytes())["posts"]) == 30


async def test_a_page_without_rings_says_so(console):
    async with console() as user:
        await user.press("R", "m", "tab", "enter", "y")
        await user.sees("No accounts were found to act together")


def test_what_may_not_be_shown_leaves_a_frames_rings(engine):
    left = only_showing(ring_frame(engine, 0, posts=True), lambda item: False)
    assert "boss" not in repr(left.snapshot.rings) + repr(left.ring) and "puppet" not in repr(left.ring)
