import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from html import unescape

import pytest

from tests.faults.posting import Posting
from tests.faults.rig import FULL, Game, hear, serving
from tests.support.cast import PASSWORD


@pytest.fixture(scope="module")
def cluster(postgres, tmp_path_factory):
    """Servers that start at the same moment on an empty database, and a game on it."""
    url = postgres.new_database()
    folder = tmp_path_factory.mktemp("servers")
    starting = [serving(folder, url, "--workers=1") for _ in range(4 if FULL else 2)]
    with ExitStack() as running:
        with ThreadPoolExecutor() as pool:
            servers = list(pool.map(running.enter_context, starting))
        yield Game(url), *servers[:2]


def test_a_page_from_one_server_is_woken_by_a_post_to_another_and_catches_up_on_either(cluster):
    game, first, second = cluster
    cursor = unescape(re.search(r'data-cursor="([^"]+)"', game.player.get(first, f"/s/{game.scene}").text)[1])
    with game.player.listen(first, game.scene) as stream:
        assert hear(stream)
        words = "Turn 0: [[1d20]] [[1d6]] [private=gm]She palms the key.[/private]"
        assert game.second.send(second, f"/s/{game.scene}/posts", text=words).status == 303
        assert hear(stream)
    for server in (first, second):
        [post] = game.player.get(server, f"/s/{game.scene}/changes?cursor={cursor}").json["posts"]
        assert "Turn 0" in post["html"]


def test_wrong_passwords_are_counted_across_servers(cluster):
    game, *servers = cluster
    tries = [game.player.send(servers[n % 2], "/login", username="Watcher", password="a guess") for n in range(8)]
    tries += [game.player.send(server, "/login", username="Watcher", password=PASSWORD) for server in servers]
    assert [answer.status for answer in tries] == [422] * 8 + [429] * 2


def test_posts_spread_over_two_servers_outlive_the_loss_of_one(cluster):
    game, first, second = cluster
    posting = Posting(game, first, second)
    with posting.going_on():
        posting.gains(200 if FULL else 20)
        second.kill()
        posting.gains(100 if FULL else 20)
    assert posting.failures
    print(f"Two servers, one killed: {posting.check()}")
