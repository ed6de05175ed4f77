"""The fixed cast: a GM, a player, a second player, a spectator and an outsider."""

import re
import secrets
from functools import cache
from html import unescape

from werkzeug.security import generate_password_hash

from pbp import proof
from pbp.accounts.commands import issue_credential
from pbp.db.session import add, transaction
from pbp.models import User
from pbp.models.accounts import name_key

PASSWORD = "a long enough password"


@cache
def _password_hash():
    return generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


def nonce():
    return secrets.token_hex(16)


def words(html):
    """What a page says, without its markup."""
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def field(html, name):
    return unescape(re.search(rf'name="{name}" value="([^"]*)"', html)[1])


class Browser:
    """A browser with no scripts: it keeps cookies and sends each form's CSRF token."""

    def __init__(self, app, **environ):
        self.client = app.test_client()
        self.client.environ_base.update(environ)
        self.csrf = None

    def get(self, path, **options):
        return self.client.get(path, **options)

    def page(self, path):
        response = self.client.get(path, follow_redirects=True)
        assert response.status_code == 200, (path, response.status_code, words(response.text))
        return response.text

    def send(self, path, headers=None, **fields):
        self.csrf = self.csrf or field(self.page("/login"), "csrf_token")
        return self.client.post(path, data={"csrf_token": self.csrf} | fields, headers=headers)

    def sign_in(self, name, password=PASSWORD):
        return self.send("/login", username=name, password=password)

    @property
    def signed_in(self):
        return self.get("/account").status_code == 200


class Person(Browser):
    """Somebody with an account, an API token and a signed-in browser."""

    def __init__(self, app, name, is_admin=False):
        super().__init__(app)
        self.name = name
        self.member = self.character = None
        with app.app_context():
            with transaction():
                user = add(User(name=name, name_key=name_key(name), password_hash=_password_hash(), is_admin=is_admin))
            self.token = issue_credential(user.id, "api")
            with self.client.session_transaction() as session:
                session["_user_id"] = issue_credential(user.id, "browser")

    def call(self, method, path, **body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.open(f"/api/v1{path}", method=method, json=body or None, headers=headers)

    def api(self, method, path, **body):
        """The answer of a call that must succeed."""
        response = self.call(method, path, **body)
        assert response.status_code < 300, (method, path, response.status_code, response.text)
        return response.get_json(silent=True)

    def post(self, scene, text, **more):
        return self.api("POST", f"/scenes/{scene}/posts", **{"text": text, "character": self.character} | more)

    def posts(self, scene, query=""):
        return self.api("GET", f"/scenes/{scene}/posts{query}")["posts"]

    def texts(self, scene):
        return [post["text"] for post in self.posts(scene)]


class Table:
    """A campaign with one story scene. The player plays Wren, and the second player Tam Underbough."""

    def __init__(self, app, rules="freeform"):
        self.app = app
        self.gm = Person(app, "Keeper")
        campaign = self.gm.api("POST", "/campaigns", name="The Lantern Road", rules=rules)
        self.id, self.gm.member = campaign["id"], campaign["member"]
        self.path = f"/campaigns/{self.id}"
        self.player = self.join("Player", character="Wren")
        self.second = self.join("Second", character="Tam Underbough")
        self.spectator = self.join("Watcher", role="spectator")
        self.outsider = Person(app, "Outsider")
        self.scene = self.open_scene("The drowned bell tower")

    def join(self, name, role="player", character=None):
        person = Person(self.app, name)
        code = self.gm.api("POST", f"{self.path}/invites", role=role)["code"]
        person.member = person.api("POST", f"/invites/{code}/accept")["member"]
        if character:
            person.character = person.api("POST", f"{self.path}/characters", name=character)["id"]
        return person

    def open_scene(self, title, **options):
        return self.gm.api("POST", f"{self.path}/scenes", title=title, **options)["id"]

    def ledger(self, person=None):
        response = (person or self.gm).call("GET", f"{self.path}/ledger")
        assert response.status_code == 200
        return response.data

    def verified(self, person=None):
        """The verifier's report on the ledger as that person downloads it."""
        return proof.verify(self.ledger(person).splitlines(keepends=True))
