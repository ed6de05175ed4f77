"""A first visit to a scene in Chromium: bytes, requests and layout shift.

    python -m bench.visit [--list]

The scene has 50 posts of varied words, with rolls and secrets. The browser is signed in, has nothing in its cache, and
is held to 1.6 Mbit/s and 150 ms a request, so that what arrives late has time to move the page. Bytes are as sent,
compressed and with headers. Fonts and portraits are counted apart. It fails at 100 KB, or at any shift.
"""

import random
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
from playwright.sync_api import Browser, sync_playwright

from bench import years
from pbp import config
from pbp.app import create_app
from tests.support import machine
from tests.support.browser import FLAGS
from tests.support.cast import Person, Table

MAX_BYTES = 100_000
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}
NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
# Chromium takes the emulation of a phone for input, so shifts after input count too. There is no real input.
WATCH = """window.shifts = [];
new PerformanceObserver((list) => shifts.push(...list.getEntries().map(({value, startTime, sources}) => ({
  value, at: Math.round(startTime),
  moved: sources.map(({node, previousRect: a, currentRect: b}) =>
    `${node?.nodeName}.${node?.className ?? ""} ${Math.round(b.x - a.x)},${Math.round(b.y - a.y)}`),
})))).observe({type: "layout-shift", buffered: true});"""


@dataclass
class Visit:
    paths: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    shifts: list[dict[str, Any]] = field(default_factory=list)

    def weight(self, apart: bool) -> int:
        is_apart = {key: path.endswith(".woff2") or path.startswith("/images/") for key, path in self.paths.items()}
        return sum(size for key, size in self.sizes.items() if is_apart[key] == apart)


def play(table: Table) -> None:
    chance = random.Random(0)
    for number in range(60):
        text = f"{years.prose(chance, 40)} *{years.prose(chance, 5)}*\n\n**{years.prose(chance, 3)}**"
        text += f" [[{chance.choice(years.TOKENS)}]]" * (number % 3 == 0)
        text += f" [private=Wren]{years.prose(chance, 9)}[/private]" * (number % 10 == 5)
        chance.choice((table.gm, table.player, table.second)).post(table.scene, text)


def visit(browser: Browser, url: str, person: Person, screen: dict[str, Any]) -> Visit:
    context, seen = browser.new_context(**screen), Visit()
    cookie = person.client.get_cookie(person.client.application.config["SESSION_COOKIE_NAME"])
    context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": url.partition("/s/")[0]}])
    page = context.new_page()
    page.add_init_script(WATCH)
    tools = context.new_cdp_session(page)
    tools.on(
        "Network.requestWillBeSent", lambda e: seen.paths.update({e["requestId"]: urlsplit(e["request"]["url"]).path})
    )
    tools.on("Network.loadingFinished", lambda e: seen.sizes.update({e["requestId"]: int(e["encodedDataLength"])}))
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", NETWORK)
    page.goto(url)
    assert page.locator("#transcript article").count() >= 50
    # The stream stays open, so the network is never idle.
    known = None
    while known != (known := (len(seen.paths), len(seen.sizes))):
        page.wait_for_timeout(2000)
    seen.shifts = page.evaluate("shifts")
    context.close()
    return seen


@click.command(help=__doc__)
@click.option("--list", "listing", is_flag=True, help="Show each request.")
def main(listing: bool) -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, failed = Path(name), False
        table = Table(create_app(config.Settings(config.sqlite_url(folder / "data"), rate_limits=False)))
        play(table)
        browser = playwright.chromium.launch(executable_path=machine.chromium(), args=FLAGS)
        print(f"{'':18}{'KB':>7}{'fonts KB':>10}{'requests':>10}{'shift':>9}")
        with machine.Server(folder) as server:
            for role, (width, screen) in ((role, each) for role in ("player", "gm") for each in SCREENS.items()):
                seen = visit(browser, f"{server.url}/s/{table.scene}", getattr(table, role), screen)
                shift, weights = (
                    sum(each["value"] for each in seen.shifts),
                    [seen.weight(each) / 1000 for each in (False, True)],
                )
                print(f"{f'{role}, {width}':18}{weights[0]:7.1f}{weights[1]:10.1f}{len(seen.paths):10}{shift:9.4f}")
                for each in seen.shifts:
                    print(f"    {each['value']:.4f} at {each['at']} ms: {'; '.join(each['moved'])}")
                for key, path in seen.paths.items() if listing else ():
                    print(f"    {seen.sizes.get(key, 0):7,} {path[:90]}")
                failed |= bool(shift) or seen.weight(False) >= MAX_BYTES
    sys.exit(failed)


if __name__ == "__main__":
    main()
