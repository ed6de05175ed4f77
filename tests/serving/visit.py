"""A visitor to a real server, over HTTP."""

import re
from dataclasses import dataclass
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.support.cast import PASSWORD, field


@dataclass
class Answer:
    status: int
    url: str
    text: str


class Visit:
    def __init__(self, server):
        self.url = server.url
        self.browser = build_opener(HTTPCookieProcessor(CookieJar()), ProxyHandler({}))

    def open(self, path, data=None, **headers):
        try:
            return self.browser.open(Request(self.url + path, data, headers), timeout=30)
        except HTTPError as refusal:
            return refusal

    def get(self, path, data=None, **headers):
        with self.open(path, data, **headers) as answer:
            return Answer(answer.status, answer.url, answer.read().decode())

    def send(self, path, **fields):
        csrf = field(self.get("/login").text, "csrf_token")
        return self.get(path, urlencode(fields | {"csrf_token": csrf}).encode())

    def claim(self, path, name):
        return self.send(path, username=name, password=PASSWORD)

    def open_scene(self):
        """Starts a campaign, and returns the path of its first scene."""
        return re.search(
            r'href="(/s/[\w-]+)"', self.send("/campaigns", name="The Lantern Road", rules="freeform").text
        )[1]

    def post(self, scene, text):
        answer = self.send(f"{scene}/posts", text=text)
        assert answer.status == 200, answer.text

    def stream(self, scene):
        events = self.open(f"{scene}/events")
        assert events.readline().startswith(b"retry:")
        return events


def setup_paths(server):
    return re.findall(r"/setup/[\w-]+", server.output)
