"""Writes down what a member reads, in a form that holds from one release to the next.

It keeps no member ids, which an import changes, and no wording of the product's own, such as the labels that say who
can read a post. The games write their secrets in capitals, so that the same ones can be looked for on the pages.
"""

import hashlib
import re

from tests.support.cast import Browser, Person, words

SCENE = "id title ooc private closed locked approval paused warnings"
POST = "id reply_to speaker author created_at text state note flags"
ROLL = "seq speaker label expression draws total outcome amended voided void_reason"
CALL = "id kind token target closed damage applied"
WAIT = "id kind state name character post note mine"
SECRETS = re.compile(r"\bZ[A-Z]{3,}\b")


class Returning(Person):
    """Somebody whose account is in the database already."""

    def __init__(self, app, name, token):
        Browser.__init__(self, app)
        self.name, self.token, self.character = name, token, None
        assert self.sign_in(name).status_code == 303


def fields(thing, names):
    return {name: thing.get(name) for name in names.split()}


def in_campaign(person, campaign):
    """What an archive carries."""
    path = f"/campaigns/{campaign}"
    names = {each["id"]: each["name"] for each in person.api("GET", f"{path}/members")["members"]}
    scenes = person.api("GET", f"{path}/scenes")["scenes"]
    notes = person.api("GET", f"{path}/notes")["notes"]
    characters = person.api("GET", f"{path}/characters")["characters"]
    desk = person.call("GET", "/desk").json.get("items", [])
    return {
        "campaign": fields(person.api("GET", path), "name description rules role"),
        "scenes": {each["title"]: _scene(person, each) for each in scenes},
        "notes": {each["title"]: _note(person, each["id"]) for each in notes},
        "characters": {each["name"]: _character(each, names) for each in characters},
        "rolls": [fields(each, ROLL) for each in person.api("GET", f"{path}/rolls")["rolls"]],
        "chapters": [each["chapter"] for each in person.api("GET", f"{path}/chapters")["chapters"] if each["chapter"]],
        "found": sorted(each["id"] for each in person.api("GET", f"{path}/search?q=bell")["posts"]),
        "desk": sorted([each["id"], each["kind"], each["note"]] for each in desk if each["campaign"] == campaign),
        "orders": person.api("GET", f"{path}/presence")["orders"],
    }


def on_server(person, campaign):
    """What only a database or a backup carries."""
    path = f"/campaigns/{campaign}"
    scenes = person.api("GET", f"{path}/scenes")["scenes"]
    return {
        "drafts": {
            each["title"]: person.call("GET", f"/scenes/{each['id']}/draft").json.get("text") for each in scenes
        },
        "unread": {each["title"]: each["unread"] for each in scenes},
        "log": [fields(each, "id actor reason") for each in person.api("GET", f"{path}/log")["lines"]],
    }


def _scene(person, scene):
    path = f"/scenes/{scene['id']}"
    turn_order = person.api("GET", f"{path}/round")
    waits = person.api("GET", f"{path}/waiting")["waits"]
    return fields(person.api("GET", path), SCENE) | {
        "posts": [_post(each) for each in person.posts(scene["id"])],
        "round": turn_order.get("number"),
        "turns": [fields(each, "name initiative done up") for each in turn_order.get("turns", ())],
        "waits": {each["id"]: fields(each, WAIT) | {"timed": bool(each["due_at"])} for each in waits},
        "on_the_page": _secrets(person.page(f"/s/{scene['id']}")),
    }


def _post(post):
    return fields(post, POST) | {
        "rolls": [fields(each, ROLL) for each in post["rolls"]],
        "calls": [_call(each) for each in post["calls"]],
        "reactions": [fields(each, "name count") for each in post["reactions"]],
        "secrets": _secrets(post["html"]),
    }


def _call(call):
    lines = [fields(line, "name done passed") | {"roll": (line["roll"] or {}).get("seq")} for line in call["lines"]]
    return fields(call, CALL) | {"lines": lines}


def _note(person, note_id):
    note = person.api("GET", f"/notes/{note_id}")
    pictures = [person.get(address).data for address in re.findall(r'src="(/pictures/[^"]+)"', note["html"])]
    digests = [hashlib.sha256(picture).hexdigest() for picture in pictures]
    return fields(note, "id author gm_only text") | {"pictures": digests, "secrets": _secrets(note["html"])}


def _character(character, names):
    return fields(character, "id description retired sheet sheet_open") | {"player": names.get(character["member"])}


def _secrets(html):
    # The composer holds the reader's draft, which is compared on its own.
    shown = re.sub(r"<textarea.*?</textarea>", "", html, flags=re.DOTALL)
    return sorted(set(SECRETS.findall(words(shown))))
