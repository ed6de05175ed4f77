"""Players who keep posting through a fault, and the check of what became of each post."""

import re
import time
from collections import Counter
from functools import partial

from sqlalchemy import NullPool, create_engine, text

from pbp import proof
from tests.faults.rig import meanwhile, until
from tests.support.cast import nonce

WORDS = "Turn {}: she strikes [[1d20+5]] for [[2d6]]. [private=gm]And palms the key.[/private]"
# What one such post adds to each table.
ROWS = {"posts": 1, "revisions": 1, "search_entries": 1, "rolls": 2}


class Posting:
    """Half post through the API and half through the form. Half send a failed post again, and half give it up."""

    def __init__(self, game, *servers):
        self.game = game
        self.servers = servers
        self.acknowledged = {}
        self.totals = {}
        self.failures = []
        self.unsent = {}

    def going_on(self):
        return meanwhile([partial(self._post, number) for number in range(8)], seconds=3600)

    def gains(self, posts=10):
        wanted = len(self.acknowledged) + posts
        return until(lambda: len(self.acknowledged) >= wanted)

    def _post(self, number):
        player, scene = self.game.seats[number // 2]
        by_api = number % 2
        retries = number in (0, 3, 5, 6)
        tag = self.unsent.pop(number, None) or nonce()
        # A second try goes to the next server, as it might behind a balancer.
        server = self.servers[(len(self.acknowledged) + len(self.failures)) % len(self.servers)]
        if by_api:
            answer = player.call(server, "POST", f"/scenes/{scene}/posts", text=WORDS.format(tag), nonce=tag)
        else:
            answer = player.send(server, f"/s/{scene}/posts", text=WORDS.format(tag), nonce=tag)
        if answer.status == 201:
            self.acknowledged[tag] = answer.json["id"]
            self.totals[tag] = [roll["total"] for roll in answer.json["rolls"]]
        elif answer.status == 303:
            self.acknowledged[tag] = answer.location.removeprefix("/p/")
        else:
            assert answer.status in (0, 502, 503), answer.text
            # A browser with no scripts has only the answer to keep its draft in.
            assert by_api or answer.status != 503 or tag in answer.text, answer.text
            self.failures.append(answer)
            if retries:
                self.unsent[number] = tag
            time.sleep(0.1)

    def _count(self):
        with create_engine(self.game.database_url, poolclass=NullPool).connect() as connection:
            if connection.dialect.name == "sqlite":
                assert connection.scalar(text("PRAGMA integrity_check")) == "ok"
            return {table: connection.scalar(text(f"SELECT count(*) FROM {table}")) for table in ROWS}

    def _stored(self, scene):
        cursor = ""
        while True:
            path = f"/scenes/{scene}/posts?limit=200{cursor}"
            if not (posts := self.game.gm.call(self.servers[0], "GET", path).json["posts"]):
                return
            yield from posts
            cursor = f"&before={posts[0]['id']}"

    def check(self):
        """Every acknowledged post is there once, no post is half there, and every ledger verifies."""
        found = []
        for campaign, scene in self.game.scenes.items():
            posts = list(self._stored(scene))
            ledger = self.game.gm.call(self.servers[0], "GET", f"/campaigns/{campaign}/ledger").text
            assert proof.verify(ledger.encode().splitlines(keepends=True)).rolls == 2 * len(posts)
            found += [(re.match(r"Turn (\w+):", post["text"])[1], post) for post in posts]
        assert [tag for tag, times in Counter(tag for tag, _ in found).items() if times > 1] == []
        assert self.acknowledged.items() <= {tag: post["id"] for tag, post in found}.items()
        assert self.totals.items() <= {tag: [roll["total"] for roll in post["rolls"]] for tag, post in found}.items()
        assert all(len(post["rolls"]) == 2 and "palms the key" in post["html"] for _, post in found)
        counts = self._count()
        assert counts == {table: rows * len(found) for table, rows in ROWS.items()}, counts
        failures = Counter(answer.status for answer in self.failures)
        return (
            f"{len(self.acknowledged):,} posts acknowledged, {len(found):,} stored; "
            f"{failures[503]:,} tries refused, {failures[0] + failures[502]:,} unanswered"
        )
