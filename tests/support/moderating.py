"""Short ways to act as a GM and to see what came of it."""

import re


def do(table, post, action, by=None, **body):
    return (by or table.gm).api("POST", f"/posts/{post['id']}/{action}", **body)


def attempt(table, post, action, by=None, **body):
    return (by or table.gm).call("POST", f"/posts/{post['id']}/{action}", **body)


def rule(table, roll, action, by=None, **body):
    return (by or table.gm).call("POST", f"{table.path}/rolls/{roll['seq']}/{action}", **body)


def seen(person, post):
    """The post as that person gets it, or None."""
    response = person.call("GET", f"/posts/{post['id']}")
    assert response.status_code in (200, 404)
    return response.json if response.status_code == 200 else None


def edit(person, post, text):
    return person.api("PATCH", f"/posts/{post['id']}", text=text)


def history(person, post):
    return [(each["editor"], each["text"]) for each in person.api("GET", f"/posts/{post['id']}/versions")["versions"]]


def desk(person):
    return person.api("GET", "/desk")["items"]


def log(table, person):
    """Oldest first."""
    return [(line["act"], line["reason"]) for line in person.api("GET", f"{table.path}/log")["lines"]][::-1]


def rolls(table, person):
    return [roll["label"] for roll in person.api("GET", f"{table.path}/rolls")["rolls"]][::-1]


def unread(table, person, scene):
    return next(each["unread"] for each in person.api("GET", f"{table.path}/scenes")["scenes"] if each["id"] == scene)


def restrain(table, person, **restraint):
    table.gm.api("PUT", f"{table.path}/members/{person.member}/restraint", reason="Because", **restraint)


def cursor(person, scene):
    return re.search(r'data-cursor="([^"]*)"', person.page(f"/s/{scene}"))[1]


def news(person, scene, since):
    return person.get(f"/s/{scene}/changes?cursor={since}").json
