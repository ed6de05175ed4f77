"""Starts a server on loopback, signs in to it, and loads it with wrk, which checks every answer."""

import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CONNECTIONS = 8
WARM_UP_SECONDS = 2
Headers = dict[str, str]


@dataclass(frozen=True)
class Job:
    """A request, and what each answer must be: this status, with `marker` this many times in its body or Location."""

    url: str
    headers: Headers
    status: int
    marker: str
    times: int = 1
    # With a body, the request is a POST. NONCE in it becomes 32 hex digits that differ for each request.
    body: str = ""


@dataclass(frozen=True)
class Timing:
    """What one run of wrk saw. `rate` is in answers a second."""

    answers: int
    rate: float
    p99_ms: float


def require_wrk() -> None:
    """Exits with advice if wrk is not installed."""
    if not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian or Ubuntu: sudo apt install wrk")


def api_headers(token: str) -> Headers:
    """Returns the headers of an API call with this token."""
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


def _run_wrk(job: Job, seconds: int) -> Timing:
    """Sends the request over and over for that long. Exits if any answer is wrong."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=60s"]
    command += [f"--script={Path(__file__).with_name('check.lua')}"]
    command += [f"--header={name}: {value}" for name, value in job.headers.items()]
    command += [job.url, "--", str(job.status), job.marker, str(job.times), job.body, secrets.token_hex(12)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    answers, failed, elapsed, p99_ms = map(float, output.splitlines()[-1].split())
    if failed:
        sys.exit(f"{job.url}: {answers:.0f} answers, {failed:.0f} failures")
    return Timing(int(answers), answers / elapsed, p99_ms)


def warm_up(job: Job) -> None:
    """Sends the request for a short while, untimed, to fill the server's caches."""
    _run_wrk(job, WARM_UP_SECONDS)


def measure(job: Job, seconds: int) -> Timing:
    """Times the request under load. Exits if an answer is wrong, or if none comes."""
    timing = _run_wrk(job, seconds)
    if not timing.answers:
        sys.exit(f"{job.url}: no answer in {seconds} s")
    return timing


@contextmanager
def serving(command: list[str], env: dict[str, str]) -> Iterator[str]:
    """Runs a server's command with a free port added, and yields its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([*command, str(port)], env=env, stdout=subprocess.DEVNULL)
    try:
        while not _listens(port):
            if server.poll() is not None:
                sys.exit(f"{command[0]} did not start")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class HiddenFields(HTMLParser):
    """Collects a page's hidden form fields, by name."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """Keeps the tag's name and value, if it is a hidden input."""
        attributes = dict(attrs)
        if tag == "input" and attributes.get("type") == "hidden":
            self.fields[attributes["name"]] = attributes.get("value") or ""


def sign_in(login_url: str, name: str, password: str, page_url: str) -> tuple[Headers, dict[str, str]]:
    """Signs in as a browser does. Returns the Cookie header, and the hidden fields of the page at `page_url`."""
    jar = CookieJar()
    browser = build_opener(HTTPCookieProcessor(jar), ProxyHandler({}))

    def hidden_fields(url: str) -> dict[str, str]:
        parser = HiddenFields()
        with browser.open(url) as answer:
            parser.feed(answer.read().decode())
        return parser.fields

    form = hidden_fields(login_url) | {"username": name, "password": password}
    browser.open(login_url, urlencode(form).encode()).close()
    fields = hidden_fields(page_url)
    cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)
    return {"Cookie": cookies}, fields
