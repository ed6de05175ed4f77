"""Times live updates and pages while 2,000 event streams are open.

    python -m bench.streams [--database sqlite|postgresql] [--servers 1] [--streams 2000] [--seconds 3]

Needs Linux and wrk. Each server has two workers. All the streams watch one scene, from 40 accounts, and are dealt out
among the servers. A wake-up is timed from sending a post until the last stream has heard. Meanwhile six readers watch
another campaign's scene: their time runs from sending a post with a roll until the last of them holds its HTML, from
the request that a browser makes when it is woken. Pages are timed with the streams open and closed by turns.
"""

import asyncio
import json
import re
import resource
import secrets
import shutil
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from html import unescape
from itertools import cycle, islice
from statistics import median

import click
from sqlalchemy import select

from bench import cluster, seed
from bench.load import Job, hammer, measure
from bench.table import ONCE_IN_EACH_POST, PAGE
from pbp import config
from pbp.accounts.commands import create_account, issue_credential
from pbp.accounts.queries import Visitor
from pbp.app import create_app
from pbp.campaigns.commands import create_campaign, open_scene
from pbp.members import invitations
from pbp.models import Member, Scene, db
from tests.support.machine import Server

ACCOUNTS, POSTS, ROUNDS = 40, 20, 3
PATIENCE = 60
Headers = dict[str, str]


@dataclass(frozen=True)
class Audience:
    scene: str
    poster: Headers
    readers: list[Headers]


def prepare(url: str) -> tuple[Audience, Audience]:
    """The crowd, and the table of six."""
    seeded, app = seed.play(url, 2 * PAGE), create_app(config.Settings(url))
    with app.app_context():
        users = [create_account(f"watcher{number}", secrets.token_urlsafe()) for number in range(ACCOUNTS)]
        owner, *others = (Visitor(user.id, user.name, False, "") for user in users)
        gm = create_campaign(owner, "The Salt Road")
        for visitor in others:
            invitations.accept(visitor, invitations.invite(gm).code)
        watchers = [cluster.cookie(app, user.id) for user in users]
        crowd = Audience(open_scene(gm, "The ford").id, _bearer(issue_credential(owner.id, "api")), watchers)
        seated = select(Member.user_id).join(Scene, Scene.campaign_id == Member.campaign_id)
        six = db.session.scalars(seated.where(Scene.id == seeded.scene).limit(6)).all()
        table = Audience(seeded.scene, _bearer(seeded.token), [cluster.cookie(app, user) for user in six])
        db.session.remove()
        db.engine.dispose()
    return crowd, table


def _bearer(token: str) -> Headers:
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


async def send(server: Server, path: str, headers: Headers, body: str = "") -> tuple[asyncio.StreamReader, ...]:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    fields = headers | {"Host": "localhost", "Connection": "close", "Content-Length": str(len(body.encode()))}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    writer.write(f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
    if not (head := await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 20"):
        raise click.ClickException(f"{path}: {head.decode()}")
    return reader, writer


async def ask(server: Server, path: str, headers: Headers, body: str = "") -> str:
    reader, writer = await send(server, path, headers, body)
    answer = await reader.read()
    writer.close()
    return answer.decode()


async def post(server: Server, audience: Audience, text: str) -> None:
    await ask(server, f"/api/v1/scenes/{audience.scene}/posts", audience.poster, json.dumps({"text": text}))


async def woken(stream: asyncio.StreamReader) -> None:
    await stream.readuntil(b"data: changed")


@asynccontextmanager
async def listening(servers: list[Server], audience: Audience, count: int) -> AsyncIterator[list[asyncio.StreamReader]]:
    opened = []
    for server, reader in islice(zip(cycle(servers), cycle(audience.readers)), count):
        opened.append(await send(server, f"/s/{audience.scene}/events", reader))
    streams = [stream for stream, _ in opened]
    await asyncio.gather(*map(woken, streams))
    yield streams
    for _, writer in opened:
        writer.transport.abort()
    # A server learns that a reader has gone only by writing to it.
    for _ in range(3):
        await asyncio.sleep(0.3)
        await post(servers[0], audience, seed.PLAIN)
    await asyncio.sleep(0.5)


async def time_wake_up(server: Server, crowd: Audience, streams: list[asyncio.StreamReader]) -> float:
    hearing = asyncio.gather(*map(woken, streams))
    await asyncio.sleep(0.2)
    if hearing.done():
        raise click.ClickException("The streams were woken before anything was posted.")
    began = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(hearing, post(server, crowd, seed.PLAIN)), PATIENCE)
    return time.perf_counter() - began


async def time_table(servers: list[Server], table: Audience) -> list[float]:
    page = f"/s/{table.scene}"
    cursors = [unescape(re.search(r'data-cursor="([^"]+)"', await ask(servers[0], page, table.readers[0]))[1])] * 6

    async def see(place: int, stream: asyncio.StreamReader, tag: str) -> None:
        await woken(stream)
        server, path = servers[place % len(servers)], f"{page}/changes?cursor={cursors[place]}"
        answer = json.loads(await ask(server, path, table.readers[place]))
        if not any(tag in each["html"] for each in answer["posts"]):
            raise click.ClickException("A reader was woken, and did not get the post.")
        cursors[place] = answer["cursor"]

    times = []
    async with listening(servers, table, 6) as streams:
        for _ in range(POSTS):
            await asyncio.sleep(0.1)
            tag, began = secrets.token_hex(8), time.perf_counter()
            seeing = (see(place, stream, tag) for place, stream in enumerate(streams))
            await asyncio.wait_for(asyncio.gather(post(servers[0], table, f"{seed.ROLLED}\n{tag}"), *seeing), PATIENCE)
            times.append(time.perf_counter() - began)
    return times


async def run(servers: list[Server], crowd: Audience, table: Audience, count: int, seconds: int) -> None:
    pages = Job(f"{servers[0].url}/s/{table.scene}", table.readers[0], 200, ONCE_IN_EACH_POST, PAGE)
    closed, opened, wake_ups, sightings, memory = [], [], [], [], []
    hammer(pages, 2)
    for _ in range(ROUNDS):
        closed.append(measure(pages, seconds).rate)
        async with listening(servers, crowd, count) as streams:
            opened.append(measure(pages, seconds).rate)
            wake_ups += [await time_wake_up(servers[0], crowd, streams) for _ in range(POSTS // 2)]
            sightings += await time_table(servers, table)
            memory.append(cluster.mebibytes(servers[0].process.pid))

    for name, times in ((f"A wake-up reaches all {count:,}", wake_ups), ("A table of six sees a post", sightings)):
        print(f"{name:30}{median(times) * 1000:5.0f} ms  (median of {len(times)}; slowest {max(times) * 1000:.0f} ms)")
    with_streams, without = median(opened), median(closed)
    print(f"{'Pages keep':30}{with_streams / without * 100:5.0f} %   ({with_streams:.0f} of {without:.0f} a second)")
    held, resident = max(memory)
    print(f"{'One server’s processes hold':30}{held:5.0f} MiB ({resident:.0f} if what they share counts for each)")


@click.command(help=__doc__)
@click.option("--database", "kind", type=click.Choice(["sqlite", "postgresql"]), default="sqlite")
@click.option("--servers", "server_count", type=click.IntRange(1, 8), default=1)
@click.option("--streams", "count", type=click.IntRange(1, 3000), default=2000)
@click.option("--seconds", type=click.IntRange(1), default=3, help="For each timing of pages.")
def main(kind: str, server_count: int, count: int, seconds: int) -> None:
    if not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian or Ubuntu: sudo apt install wrk")
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with cluster.database(kind) as (url, _):
        crowd, table = prepare(url)
        with cluster.servers(url, server_count, workers=2) as servers:
            print(f"{kind}, {server_count} × 2 workers, Python {sys.version.split()[0]}\n")
            asyncio.run(run(servers, crowd, table, count, seconds))


if __name__ == "__main__":
    main()
