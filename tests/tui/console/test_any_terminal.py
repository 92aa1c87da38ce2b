import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.cells import cell_len
from rich.console import Console
from textual import events

from tests.tui.console.fakes import NAMES, frame, topic
from trendtop.core.model.snapshot import Group
from trendtop.tui.console.draw.lines import fit, wrap
from trendtop.tui.console.draw.paint import paint
from trendtop.tui.console.draw.themes import THEMES

NASTY = "[/][b]:smile:\x1b[2J\x9b\u202e\x07"
OBEYED = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
EVERY_SCREEN = (
    [], ["x"], ["enter"], ["c"], ["w"], ["o"], ["a"], ["?"], [":"], ["e"], ["t"],
    ["tab", "enter"], ["tab", "enter"], ["m", "M"],
)  # fmt: skip
awkward = st.text(st.sampled_from("ab 語한😀\u200d\ufe0f🇨🇦🏽é\u0301שكि\x1b\u202e[/"), max_size=30)


def nasty_frame():
    topics = [topic(NASTY, 1, place=(NASTY,), attribute=NASTY, writer=NASTY), topic("#plain", 2)]
    topics[0].aliases = [NASTY]
    nasty = frame(topics=topics, text=NASTY, source=NASTY)
    nasty.snapshot.window.coverage[NASTY] = 1.0
    return replace(
        nasty, groups=[Group(attribute=NASTY, path=(NASTY,), authors=5)], notes=[NASTY], alerts=[NASTY]
    )


async def tour(user):
    """The text of each screen in turn."""
    for keys in EVERY_SCREEN:
        await user.press(*keys)
        yield user.text
        await user.press("escape")


async def test_outside_text_is_only_text_on_every_screen(console):
    async with console(nasty_frame()) as user:
        await user.press("/")
        user.app.post_message(events.Paste(NASTY))
        await user.sees("search [/][b]:smile: [2J")
        await user.press("escape")
        async for text in tour(user):
            assert not OBEYED.search(text)
            assert "[/][b]:smile:" in text or "export to" in text or "go to" in text or "Help" in text


async def test_ascii_mode_draws_nothing_else(console):
    async with console(frame([*NAMES, "#朝ラーメン", "#Forró"]), ascii_only=True) as user:
        await user.sees("#??????????", "#Forro", "+- Topics")
        async for text in tour(user):
            assert text.isascii()


async def test_wide_and_right_to_left_names_keep_the_columns(console):
    names = [
        "#plain",
        "#朝ラーメン部の長い長い名前です",
        "#한강",
        "#👨‍👩‍👧🇨🇦👍🏽",
        "#مهرجان",
        "#שלום",
        "#दिल्ली",
    ]
    async with console(frame(names), size=(80, 24)) as user:
        rows = [line for line in user.lines[3:11] if re.search(r"\b84\d .* Ottawa", line)]
        assert len(rows) == len(names)
        assert len({cell_len(line[: line.index("Ottawa")]) for line in rows}) == 1
        assert {cell_len(line) for line in user.lines} == {80}


async def test_themes_and_no_color(console, monkeypatch):
    def colours(user):
        strips = user.app.screen._compositor.render_strips()
        styles = [segment.style for strip in strips for segment in strip]
        return frozenset(
            colour.number for style in styles for colour in (style.color, style.bgcolor) if colour
        )

    async with console() as user:
        seen = {}
        for _ in THEMES:
            await user.press(":")
            in_a_dialog = colours(user)
            await user.press("escape")
            assert in_a_dialog <= colours(user)
            seen[user.view.theme] = colours(user)
            await user.press("T")
    assert len(set(seen.values())) == len(THEMES)
    assert max(seen["terminal"]) < 16
    monkeypatch.setenv("NO_COLOR", "1")
    async with console() as user:
        async for _ in tour(user):
            assert not colours(user)


@given(
    st.lists(st.tuples(awkward, st.sampled_from(["text", "dim"])), max_size=4),
    st.integers(0, 40),
    st.booleans(),
)
def test_a_fitted_line_has_exactly_its_width(line, width, ascii_only):
    strip = paint(fit(fit(line, width), width), "dark", ascii_only=ascii_only)
    assert cell_len(strip.text) == width
    assert not OBEYED.search(strip.text)


@given(st.text("ab 語", max_size=60), st.integers(2, 20))
def test_wrapping_loses_nothing(text, width):
    lines = ["".join(piece for piece, _ in line) for line in wrap([(text, "text")], width)]
    assert all(cell_len(line) <= width for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("theme", THEMES)
def test_lean_output_shows_what_the_full_output_would(theme):
    import pyte
    from textual.strip import Strip

    roles = [
        "text",
        "dim",
        "strong",
        "good",
        "title",
        "selected dim",
        "selected strong",
        "selected good",
        "faint",
    ]
    lean = paint(
        [("ab", one) for role in roles for other in roles for one in (role, other)], theme, ascii_only=False
    )
    console = Console(color_system="256")
    outputs = [strip.render(console) for strip in (lean, Strip(list(lean)))]
    screens = [pyte.Screen(lean.cell_length + 1, 1) for _ in outputs]
    for screen, output in zip(screens, outputs, strict=True):
        pyte.Stream(screen).feed(output + ".")
    assert screens[0].buffer == screens[1].buffer
