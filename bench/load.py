"""A server on loopback, a signed-in visitor, and wrk with every answer checked."""

import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CONNECTIONS = 8


@dataclass(frozen=True)
class Job:
    """A request, and what each answer must be: this status, with `marker` this many times in its body or Location."""

    url: str
    headers: dict[str, str]
    status: int
    marker: str
    times: int = 1
    body: str = ""


@dataclass(frozen=True)
class Timing:
    answers: int
    rate: float
    p99_ms: float


def hammer(job: Job, seconds: int) -> Timing:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=60s"]
    command += [f"--script={Path(__file__).with_name('check.lua')}"]
    command += [f"--header={name}: {value}" for name, value in job.headers.items()]
    command += [job.url, "--", str(job.status), job.marker, str(job.times), job.body, secrets.token_hex(12)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    answers, failed, elapsed, p99_ms = map(float, output.splitlines()[-1].split())
    if failed:
        sys.exit(f"{job.url}: {answers:.0f} answers, {failed:.0f} failures")
    return Timing(int(answers), answers / elapsed, p99_ms)


def measure(job: Job, seconds: int) -> Timing:
    timing = hammer(job, seconds)
    if not timing.answers:
        sys.exit(f"{job.url}: no answer in {seconds} s")
    return timing


@contextmanager
def serving(command: list[str], env: dict[str, str]) -> Iterator[str]:
    """Adds a free port to the command, and yields the server's address once it listens."""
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


def sign_in(url: str, csrf_field: str, name: str, password: str, then: str) -> tuple[dict[str, str], str]:
    """Returns the Cookie header, and the CSRF token of the page `then`."""
    jar = CookieJar()
    browser = build_opener(HTTPCookieProcessor(jar), ProxyHandler({}))

    def token(page: str) -> str:
        with browser.open(page) as answer:
            return re.findall(rf'name="{csrf_field}" value="([^"]+)"', answer.read().decode())[0]

    browser.open(url, urlencode({"username": name, "password": password, csrf_field: token(url)}).encode()).close()
    csrf = token(then)
    return {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)}, csrf
