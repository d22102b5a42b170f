"""Real browsers for page tests. `page` is a tab in Chromium, and under `@in_both_browsers` also one in Firefox."""

import os
import shutil
from typing import Any

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Each of these would start one more process for every window or tab.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,AudioServiceOutOfProcess",
    "--in-process-gpu",
    "--disable-smooth-scrolling",
    "--autoplay-policy=no-user-gesture-required",
]
_FIREFOX_PREFERENCES = {
    # With no name to look up, what Playwright's own profile leaves on cannot reach the network.
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "media.autoplay.default": 0,
    "media.block-autoplay-until-in-foreground": False,
    # A silent player needs no sound card.
    "media.default_volume": "0.0",
    "general.smoothScroll": False,
    "ui.useOverlayScrollbars": 1,
    # Each of these would start one more process for every tab.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}
DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}

in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


def launch(playwright: Any) -> Any:
    """The Chromium on PATH, or None."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    return path and playwright.chromium.launch(executable_path=path, args=_FLAGS)


def launch_firefox(playwright: Any) -> Any:
    """The stock Firefox on PATH, driven through WebDriver BiDi, or None."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    return path and playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=path,
        firefox_user_prefs=_FIREFOX_PREFERENCES,
        # Without this, a released Firefox ignores the preference that names its settings server.
        env={**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
    )


def _with_a_window(launched, name):
    if not launched:
        pytest.skip(f"no {name} on PATH")
    # A window costs more than most tests do, so they share one, which this blank tab keeps open.
    launched.new_context(viewport=DESKTOP).new_page()
    yield launched
    launched.close()


# Playwright keeps an event loop running while it is open, which would break `asyncio.run` in later modules.
@pytest.fixture(scope="module")
def playwright():
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    yield from _with_a_window(launch(playwright), "chromium")


@pytest.fixture(scope="module")
def firefox(playwright):
    yield from _with_a_window(launch_firefox(playwright), "firefox")


@pytest.fixture
def page(request):
    """A fresh tab. An uncaught script error fails the test."""
    launched = request.getfixturevalue("firefox" if getattr(request, "param", "") == "firefox" else "browser")
    tab, errors = launched.contexts[0].new_page(), []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    yield tab
    tab.close()
    assert not errors, errors


def click_play(player):
    """Clicks the play button of an `<audio>`, as a person does, and waits until it plays."""
    from playwright.sync_api import expect

    player.scroll_into_view_if_needed()
    player.page.wait_for_function("player => player.readyState > 0", arg=player.element_handle())
    player.click(position={"x": 24, "y": player.bounding_box()["height"] / 2})
    expect(player).to_have_js_property("paused", False)


def in_first_screen(locator):
    """Whether all of it can be seen without scrolling."""
    box, window = locator.bounding_box(), locator.page.viewport_size
    top = box["y"] + locator.page.evaluate("scrollY")
    return top + box["height"] <= window["height"] and box["x"] + box["width"] <= window["width"]


def plays(player):
    """Start the `<audio>` or `<video>` that a locator names. Whether its clock then moves."""
    return player.evaluate(
        """player => new Promise(done => {
            player.addEventListener("timeupdate", () => player.currentTime > 0 && done(true));
            player.addEventListener("error", () => done(false));
            setTimeout(() => done(false), 20000);
            player.play().catch(() => done(false));
        })"""
    )
