"""Times live updates and pages while 2,000 event streams are open.

    python -m bench.streams [--database sqlite|postgresql] [--servers 1] [--streams 2000] [--seconds 3]

Needs Linux and wrk. Each server has two workers. All the streams watch one scene, from 40 accounts, and are dealt out
among the servers. A wake-up is timed from sending a post until the last stream is woken. Meanwhile six readers watch
another campaign's scene: their time runs from sending a post with a roll until the last of them holds its HTML, from
the request that a browser makes when it is woken. Pages are timed with the streams open and closed by turns.
"""

import asyncio
import json
import re
import resource
import secrets
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from html import unescape
from itertools import cycle, islice
from statistics import median
from urllib.parse import quote

import click
from sqlalchemy import select

from bench import cluster, seed
from bench.load import Headers, api_headers, measure, require_wrk, warm_up
from pbp import config
from pbp.accounts.commands import issue_credential
from pbp.app import create_app
from pbp.campaigns.commands import create_campaign, open_scene
from pbp.members import invitations
from pbp.models import Member, Scene, db
from tests.support.machine import Server

ACCOUNTS = 40
TABLE_SIZE = 6
ROUNDS = 3
# In each round.
WAKE_UPS = 10
TABLE_POSTS = 20
MAX_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Audience:
    """A scene, with the headers of somebody who posts in it and of those who read it."""

    scene: str
    poster: Headers
    readers: list[Headers]


def prepare(url: str) -> tuple[Audience, Audience]:
    """Seeds two campaigns. Returns the crowd that holds the streams, and the table of six."""
    seeded = seed.play(url, 2 * seed.PAGE)
    app = create_app(config.Settings(url))
    with app.app_context():
        visitors = [seed.new_visitor(f"watcher{number}", secrets.token_urlsafe()) for number in range(ACCOUNTS)]
        owner, *others = visitors
        gm = create_campaign(owner, "The Salt Road")
        for visitor in others:
            invitations.accept(visitor, invitations.invite(gm).code)
        crowd = Audience(
            scene=open_scene(gm, "The ford").id,
            poster=api_headers(issue_credential(owner.id, "api")),
            readers=[cluster.cookie(app, visitor.id) for visitor in visitors],
        )
        members = select(Member.user_id).join(Scene, Scene.campaign_id == Member.campaign_id)
        user_ids = db.session.scalars(members.where(Scene.id == seeded.scene).limit(TABLE_SIZE)).all()
        table = Audience(
            scene=seeded.scene,
            poster=api_headers(seeded.token),
            readers=[cluster.cookie(app, user_id) for user_id in user_ids],
        )
        db.session.remove()
        db.engine.dispose()
    return crowd, table


async def send(
    server: Server, path: str, headers: Headers, body: str = ""
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Sends a request, and returns its open connection after the answer's headers. A body makes it a POST."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    fields = headers | {"Host": "localhost", "Connection": "close", "Content-Length": str(len(body.encode()))}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    method = "POST" if body else "GET"
    writer.write(f"{method} {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
    head = await reader.readuntil(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 20"):
        raise click.ClickException(f"{path}: {head.decode()}")
    return reader, writer


async def fetch(server: Server, path: str, headers: Headers, body: str = "") -> str:
    """Sends a request, and returns the answer's body."""
    reader, writer = await send(server, path, headers, body)
    answer = await reader.read()
    writer.close()
    return answer.decode()


async def post(server: Server, audience: Audience, text: str) -> None:
    """Posts in the audience's scene, through the API."""
    await fetch(server, f"/api/v1/scenes/{audience.scene}/posts", audience.poster, json.dumps({"text": text}))


async def woken(stream: asyncio.StreamReader) -> None:
    """Waits for a stream's next wake-up."""
    await stream.readuntil(b"data: changed")


@asynccontextmanager
async def listening(servers: list[Server], audience: Audience, count: int) -> AsyncIterator[list[asyncio.StreamReader]]:
    """Holds `count` event streams open, dealt out among the servers and the readers."""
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
    """Returns the seconds from sending a post until every stream is woken."""
    all_woken = asyncio.gather(*map(woken, streams))
    await asyncio.sleep(0.2)
    if all_woken.done():
        raise click.ClickException("The streams were woken before anything was posted.")
    began = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(all_woken, post(server, crowd, seed.PLAIN)), MAX_WAIT_SECONDS)
    return time.perf_counter() - began


async def time_table(servers: list[Server], table: Audience) -> list[float]:
    """Returns, for each of several posts, the seconds from sending it until the whole table has its HTML."""
    page = await fetch(servers[0], f"/s/{table.scene}", table.readers[0])
    changes_url = data_attribute(page, "changes")
    cursors = [data_attribute(page, "cursor")] * TABLE_SIZE

    async def receive(index: int, stream: asyncio.StreamReader, tag: str) -> None:
        await woken(stream)
        server = servers[index % len(servers)]
        path = f"{changes_url}&cursor={quote(cursors[index])}"
        answer = json.loads(await fetch(server, path, table.readers[index]))
        if not any(tag in each["html"] for each in answer["posts"]):
            raise click.ClickException("A reader was woken, and did not get the post.")
        cursors[index] = answer["cursor"]

    times = []
    async with listening(servers, table, TABLE_SIZE) as streams:
        for _ in range(TABLE_POSTS):
            await asyncio.sleep(0.1)
            tag = secrets.token_hex(8)
            began = time.perf_counter()
            posting = post(servers[0], table, f"{seed.ROLLED}\n{tag}")
            receiving = [receive(index, stream, tag) for index, stream in enumerate(streams)]
            await asyncio.wait_for(asyncio.gather(posting, *receiving), MAX_WAIT_SECONDS)
            times.append(time.perf_counter() - began)
    return times


def data_attribute(page: str, name: str) -> str:
    """Returns the value of a page's first `data-` attribute of that name."""
    return unescape(re.search(rf'data-{name}="([^"]+)"', page)[1])


def print_times(name: str, times: list[float]) -> None:
    """Prints the median and the slowest of some times."""
    print(f"{name:30}{median(times) * 1000:5.0f} ms  (median of {len(times)}; slowest {max(times) * 1000:.0f} ms)")


async def run(servers: list[Server], crowd: Audience, table: Audience, count: int, seconds: int) -> None:
    """Times everything for several rounds, with `count` streams open, and prints the results."""
    pages = seed.page_job(f"{servers[0].url}/s/{table.scene}", table.readers[0])
    rates_without_streams = []
    rates_with_streams = []
    wake_ups = []
    deliveries = []
    memory = []
    warm_up(pages)
    for _ in range(ROUNDS):
        rates_without_streams.append(measure(pages, seconds).rate)
        async with listening(servers, crowd, count) as streams:
            rates_with_streams.append(measure(pages, seconds).rate)
            wake_ups += [await time_wake_up(servers[0], crowd, streams) for _ in range(WAKE_UPS)]
            deliveries += await time_table(servers, table)
            memory.append(cluster.mebibytes(servers[0].process.pid))

    print_times(f"A wake-up reaches all {count:,}", wake_ups)
    print_times("A table of six sees a post", deliveries)
    with_streams = median(rates_with_streams)
    without = median(rates_without_streams)
    print(f"{'Pages keep':30}{with_streams / without * 100:5.0f} %   ({with_streams:.0f} of {without:.0f} a second)")
    held, resident = max(memory)
    print(f"{'One server’s processes hold':30}{held:5.0f} MiB ({resident:.0f} if what they share counts for each)")


@click.command(help=__doc__)
@click.option("--database", "kind", type=click.Choice(["sqlite", "postgresql"]), default="sqlite")
@click.option("--servers", "server_count", type=click.IntRange(1, 8), default=1)
@click.option("--streams", "count", type=click.IntRange(1, 3000), default=2000)
@click.option("--seconds", type=click.IntRange(1), default=3, help="For each timing of pages.")
def main(kind: str, server_count: int, count: int, seconds: int) -> None:
    """Seeds a database, starts the servers, and runs the rounds."""
    require_wrk()
    _, max_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_open_files, max_open_files))
    with cluster.database(kind) as (url, _):
        crowd, table = prepare(url)
        with cluster.servers(url, server_count, workers=2) as servers:
            print(f"{kind}, {server_count} × 2 workers, Python {sys.version.split()[0]}\n")
            asyncio.run(run(servers, crowd, table, count, seconds))


if __name__ == "__main__":
    main()
