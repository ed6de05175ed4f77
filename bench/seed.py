"""Seeds a long scene with the application's own commands, and describes the requests that read it and post in it."""

import json
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import track

from bench import work
from bench.load import Headers, Job, api_headers
from pbp import config
from pbp.accounts.commands import create_account, issue_credential
from pbp.accounts.queries import Visitor
from pbp.app import create_app
from pbp.campaigns.commands import create_campaign, open_scene
from pbp.characters.commands import create_character
from pbp.members import invitations
from pbp.models import db
from pbp.posts.commands import submit_post
from pbp.posts.writing.submission import Nonce, Submission

# The posts on a page.
PAGE = 50
# The peer posts the same text.
PLAIN = (Path(__file__).with_name("peer") / "post.md").read_text()
ROLLED = PLAIN.replace("`1d20+5`", "[[Stealth: 1d20+5]]")
ONCE_IN_EACH_POST = "something has scratched a line of old runes"
CAST = ("Mara", "Wren", "Tam", "Odo", "Ilse", "Brannoch", "Sable")


@dataclass(frozen=True)
class Seeded:
    """The scene, and the player who reads it and posts in it."""

    scene: str
    # The id of the post halfway down the scene.
    middle: str
    name: str
    password: str
    character: str
    token: str


def post_text(number: int) -> str:
    """Returns a post's text. A third roll. One in ten holds a secret, and half of those are for Mara, the reader."""
    words = ROLLED if number % 3 == 0 else PLAIN
    text = f"{words}\nTurn {number}."
    if number % 10 == 0:
        addressee = "Mara" if number % 20 == 0 else "Tam"
        text += f" [private={addressee}]The third rune is fresh.[/private]"
    return text


def new_visitor(name: str, password: str) -> Visitor:
    """Creates an account, and returns it as the commands take it."""
    user = create_account(name, password)
    return Visitor(user.id, user.name, False, "")


def play(database_url: str, size: int) -> Seeded:
    """Adds to a database eight accounts, and a campaign with one scene of `size` posts."""
    password = secrets.token_urlsafe()
    # One database can be seeded many times.
    suffix = secrets.token_hex(3)
    with create_app(config.Settings(database_url)).app_context():
        gm = create_campaign(new_visitor(f"user0-{suffix}", password), "The Lantern Road")
        scene = open_scene(gm, "The hall of runes")
        players = []
        for number in range(1, len(CAST) + 1):
            visitor = new_visitor(f"user{number}-{suffix}", password)
            players.append(invitations.accept(visitor, invitations.invite(gm).code))
        characters = [create_character(player, name).id for player, name in zip(players, CAST, strict=True)]
        authors = [*zip(players, characters, strict=True), (gm, None)]
        for number in track(range(size), "Seeding", console=Console(stderr=True)):
            author, character = authors[(number + 1) % len(authors)]
            nonce = Nonce.of(secrets.token_hex(16))
            post = submit_post(author, scene, Submission(post_text(number), character), nonce)
            if number == size // 2:
                middle = post
        mara = players[0].member
        seeded = Seeded(scene.id, middle, mara.name, password, characters[0], issue_credential(mara.user_id, "api"))
        db.session.remove()
        # Closing the last connection folds SQLite's log into its file.
        db.engine.dispose()
    return seeded


def copy_into(folder: Path, size: int) -> Seeded:
    """Gives the folder a SQLite database, which is seeded only once for each size, schema and version of this file."""

    def seed(original: Path) -> dict[str, str]:
        return asdict(play(config.sqlite_url(original), size))

    return Seeded(**work.copy_seeded(f"table-{size}", __file__, seed, folder))


def page_job(url: str, cookie: Headers) -> Job:
    """Returns the request for a page of the seeded scene, which must come with a full page of posts."""
    return Job(url, cookie, status=200, marker=ONCE_IN_EACH_POST, times=PAGE)


def post_fields(seeded: Seeded, words: str) -> dict[str, str]:
    """Returns the fields of a post whose text and nonce differ each time that wrk sends it."""
    return {"text": f"{words}\nNONCE", "nonce": "NONCE", "character": seeded.character}


def api_post_job(server_url: str, seeded: Seeded, words: str) -> Job:
    """Returns the request that posts in the seeded scene through the API."""
    url = f"{server_url}/api/v1/scenes/{seeded.scene}/posts"
    body = json.dumps(post_fields(seeded, words))
    return Job(url, api_headers(seeded.token), status=201, marker='"html":', body=body)
