import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.tui.console.fakes import FakeSession, frame
from trendtop.tui.console.app import ConsoleApp


class Operator:
    """Someone at a console that runs under Textual's pilot."""

    def __init__(self, pilot, session):
        self.pilot, self.session = pilot, session
        self.app, self.view = pilot.app, pilot.app.view

    async def give(self, *frames):
        for given in frames:
            self.session.frames.put(given)
            async with asyncio.timeout(30):
                # A pause or a change of speed copies the frame, but keeps its snapshot.
                while self.view.live.snapshot is not given.snapshot:
                    await asyncio.sleep(0.002)
        await self.pilot.pause(0)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause(0)

    async def type(self, keys):
        """Send characters, or a list of keys' names, all at once, as a slow connection delivers them."""
        for key in keys:
            self.app.simulate_key(key)
        await self.pilot.pause()

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def line_with(self, text):
        return next(line for line in self.lines if text in line)

    async def sees(self, *texts):
        """Layout may take a few turns of the loop."""
        for _ in range(300):
            if all(text in self.text for text in texts):
                return
            await asyncio.sleep(0.02)
        raise AssertionError(f"{texts} not in\n{self.text}")

    async def click_on(self, text, times=1, after=0):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line and y >= after)
        await self.pilot.click(offset=(line.index(text), y), times=times)


@pytest.fixture
def console(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)

    @asynccontextmanager
    async def run(*frames, size=(120, 40), started=True, **options):
        session = FakeSession()
        async with ConsoleApp(session, **options).run_test(size=size) as pilot:
            operator = Operator(pilot, session)
            await operator.give(*(frames or [frame()] if started else []))
            await operator.sees("Authorities")
            yield operator

    return run
