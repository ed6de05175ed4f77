"""A long scene, played through the same actions as any other."""

import json
import secrets
import shutil
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from rich.console import Console
from rich.progress import track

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

WORK = Path(__file__).resolve().with_name(".work")
PLAIN = (Path(__file__).with_name("peer") / "post.md").read_text()
ROLLED = PLAIN.replace("`1d20+5`", "[[Stealth: 1d20+5]]")
CAST = ("Mara", "Wren", "Tam", "Odo", "Ilse", "Brannoch", "Sable")


@dataclass(frozen=True)
class Seeded:
    """The scene, and the player who reads it and posts in it."""

    scene: str
    middle: str
    name: str
    password: str
    character: str
    token: str


def text(number: int) -> str:
    """A third of the posts roll. One in ten holds a secret, and half of those are for Mara, who is the reader."""
    secret = {0: "Mara", 10: "Tam"}.get(number % 20)
    words = f"{PLAIN if number % 3 else ROLLED}\nTurn {number}."
    return f"{words} [private={secret}]The third rune is fresh.[/private]" if secret else words


def play(database_url: str, size: int) -> Seeded:
    """Adds eight accounts and a campaign to that database."""
    password, tag = secrets.token_urlsafe(), secrets.token_hex(3)

    def account(number: int) -> Visitor:
        user = create_account(f"user{number}-{tag}", password)
        return Visitor(user.id, user.name, False, "")

    with create_app(config.Settings(database_url)).app_context():
        gm = create_campaign(account(0), "The Lantern Road")
        scene = open_scene(gm, "The hall of runes")
        players = [invitations.accept(account(number + 1), invitations.invite(gm).code) for number in range(len(CAST))]
        voices = [(each, create_character(each, name).id) for each, name in zip(players, CAST, strict=True)]
        voices.append((gm, None))
        for number in track(range(size), "Seeding", console=Console(stderr=True)):
            reader, character = voices[(number + 1) % len(voices)]
            nonce = Nonce.of(secrets.token_hex(16))
            post = submit_post(reader, scene, Submission(text(number), character), nonce)
            if number == size // 2:
                middle = post
        mara = players[0].member
        seeded = Seeded(scene.id, middle, mara.name, password, voices[0][1], issue_credential(mara.user_id, "api"))
        db.session.remove()
        # Closing the last connection folds SQLite's log into its file.
        db.engine.dispose()
    return seeded


def copy_into(folder: Path, size: int) -> Seeded:
    """Gives the folder a SQLite database, which is seeded only once for each size, schema and version of this file."""
    sources = [Path(__file__), *sorted((config.SHIPPED / "migrations" / "versions").glob("*.py"))]
    cache = WORK / f"table-{size}-{sha256(b''.join(path.read_bytes() for path in sources)).hexdigest()[:12]}"
    facts = cache / "seeded.json"
    if not facts.exists():
        shutil.rmtree(cache, ignore_errors=True)
        facts.write_text(json.dumps(asdict(play(config.sqlite_url(cache), size))))
    shutil.copytree(cache, folder, dirs_exist_ok=True)
    return Seeded(**json.loads(facts.read_text()))
