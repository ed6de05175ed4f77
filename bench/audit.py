"""Times the roll audit and the browser's checks on a campaign with many rolls.

    python -m bench.audit [--rolls 100000] [--no-browser]

Pages are timed through a real server on loopback, as a player: the median of five requests. The browser is Chromium
with no throttling, and its bytes are what crossed the network.
"""

import random
import tempfile
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.progress import track

from bench import work
from pbp import config
from pbp.app import create_app
from pbp.models import db
from tests.support import machine
from tests.support.browser import FLAGS
from tests.support.cast import Table

DICE = ["1d20+{} vs DC 15"] * 6 + ["2d20kh1+{}", "1d8+{}", "2d6+{}", "8d6+{}", "4dF+{}", "1d100+{}", "secret 1d20+{}"]


def play(folder: Path, rolls: int) -> dict[str, str]:
    """Seeds a short early scene, a long one of 100 rolls a post, and a short last one.

    Returns the ids that the requests need, and the player's cookie.
    """
    app = create_app(config.load({"PBP_DATA": str(folder), "PBP_RATE_LIMITS": "off"}))
    chance = random.Random(1)
    table = Table(app)
    middle = table.open_scene("The long road")
    last = table.open_scene("The last gate")
    full_posts, single_rolls = divmod(rolls - 40, 100)
    # Each post's scene, and how many rolls it has.
    plan = [(table.scene, 1)] * 20
    plan += [(middle, 100)] * full_posts
    plan += [(middle, 1)] * single_rolls
    plan += [(last, 1)] * 20
    for scene, count in track(plan, "Rolling", console=Console(stderr=True)):
        text = " ".join(f"[[{chance.choice(DICE).format(chance.randint(1, 9))}]]" for _ in range(count))
        author = chance.choice([table.player, table.second, table.gm])
        author.post(scene, f"Onward. {text}", nonce=chance.randbytes(16).hex())
    with app.app_context():
        db.engine.dispose()
    cookie = table.player.client.get_cookie("pbp").value
    return {"campaign": table.id, "first": table.scene, "last": last, "member": table.second.member, "cookie": cookie}


def time_pages(url: str, facts: dict[str, str], rolls: int) -> None:
    """Prints the time of the audit's pages, filters and download."""
    filters = [f"member={facts['member']}", f"scene={facts['first']}", "character=nobody", "die=d7", "to=2001-01-01"]
    filters += ["outcome=Nothing", "state=voided", "state=withdrawn", "state=secret", f"before={rolls // 2}"]
    paths = ["rolls", *(f"rolls?{each}" for each in filters), "rolls/2", "ledger/head?roll=2", "fairness", "rolls.csv"]
    for path in paths:
        request = urllib.request.Request(
            f"{url}/c/{facts['campaign']}/{path}", headers={"Cookie": f"pbp={facts['cookie']}"}
        )
        times = []
        for _ in range(1 if path.endswith(".csv") else 5):
            start = time.perf_counter()
            with urllib.request.urlopen(request) as response:
                assert "/login" not in response.url
                response.read()
            times.append(time.perf_counter() - start)
        click.echo(f"{path:<44}{median(times) * 1000:>9,.0f} ms")


def time_browser(url: str, facts: dict[str, str], page: Page) -> None:
    """Prints how long the browser takes to check rolls, and how much of the ledger it fetches for that."""
    page.context.add_cookies([{"name": "pbp", "value": facts["cookie"], "url": url}])
    page.set_default_timeout(600_000)

    def step(name: str, act: Callable[[], object], until: str) -> None:
        page.evaluate("performance.clearResourceTimings()")
        start = time.perf_counter()
        act()
        page.wait_for_selector(until, state="attached")
        seconds = time.perf_counter() - start
        sent = page.evaluate("performance.getEntriesByType('resource').filter(each => each.name.includes('/ledger/'))")
        kilobytes = sum(each["transferSize"] for each in sent) / 1000
        click.echo(f"{name:<44}{seconds * 1000:>9,.0f} ms{kilobytes:>10,.0f} KB of ledger")

    all_checked = "main:has([data-proof=good]):not(:has(a.roll:not([data-proof=good])))"
    step("newest scene, first visit", lambda: page.goto(f"{url}/s/{facts['last']}"), all_checked)
    page.goto(f"{url}/s/{facts['first']}")
    step("oldest roll, first tap", page.locator("a.roll").first.click, all_checked)
    step("oldest scene, afterwards", page.reload, all_checked)
    page.goto(f"{url}/c/{facts['campaign']}/rolls")
    step("whole ledger", page.get_by_text("Check the whole ledger").click, "#whole .notice.good")
    click.echo(f"Local storage: {page.evaluate('JSON.stringify(localStorage).length') / 1000:.0f} KB")


@click.command(help=__doc__)
@click.option("--rolls", type=click.IntRange(100), default=100_000, show_default=True)
@click.option("--browser/--no-browser", default=True)
def main(rolls: int, browser: bool) -> None:
    """Starts a server on a seeded campaign, and times it."""
    with tempfile.TemporaryDirectory() as name:
        facts = work.copy_seeded(f"audit-{rolls}", __file__, partial(play, rolls=rolls), Path(name) / "data")
        with machine.Server(Path(name)) as server:
            time_pages(server.url, facts, rolls)
            if browser:
                with sync_playwright() as playwright:
                    chromium = playwright.chromium.launch(executable_path=machine.chromium(), args=FLAGS)
                    time_browser(server.url, facts, chromium.new_page())


if __name__ == "__main__":
    main()
