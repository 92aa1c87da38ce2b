from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.tui.console.fakes import frame
from trendtop.core.model.messages import ListInterests, Retune
from trendtop.core.model.snapshot import Driver, InterestGroup, Reach, TopicSummary

GROUPS = [
    InterestGroup(
        path=("photography",),
        authors=4200,
        storylines=[TopicSummary(topic="#LumenPrices", key="k", authors=150, rise=1)],
        accounts=[Driver(id="1", handle="demo_lens", authors=90, share=0.02)],
    ),
    InterestGroup(path=("photography", "books"), authors=300, storylines=[], accounts=[]),
]


def with_interests(**fields):
    made = replace(frame(), **fields)
    made.snapshot.window.coverage["interest"] = 0.75
    return made


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
async def test_w_lists_the_groups_and_enter_filters_by_one(console, size):
    async with console(with_interests(), size=size) as user:
        await user.press("w")
        await user.sees("Interest groups", "Looking…")
        assert user.session.last(ListInterests).wanted
        await user.give(with_interests(interests=GROUPS))
        await user.sees("photography", "4,200", "#LumenPrices 150", "reads @demo_lens", "books", "75%")
        await user.press("down", "enter")
        await user.sees("Authorities")
        assert user.session.last(Retune).settings.group == ("interest", ("photography", "books"))
        assert not user.session.last(ListInterests).wanted


async def test_a_second_w_offers_the_other_groups(console):
    async with console(with_interests(interests=GROUPS)) as user:
        await user.press("w", "w")
        await user.sees("Who cares about what", "Canada")
        assert user.session.last(ListInterests).wanted


async def test_the_community_pane_shows_the_groups_reached_in_order(console):
    made = with_interests()
    since = made.detail.start
    made.detail.reach = [
        Reach(path=("books",), authors=50, since=since),
        Reach(path=("art",), authors=9, since=since + timedelta(minutes=3)),
    ]
    async with console(made) as user:
        await user.sees("Reached books → art +3m")
