from datetime import timedelta

import pytest
from werkzeug import Client, Request, Response

from pbp.accounts import passwords
from pbp.http import guards
from tests.support.cast import Browser, Person, Table


def guess(app, times, name="Known", **environ):
    browser = Browser(app, **environ)
    return [browser.sign_in(name, "a wrong guess").status_code for _ in range(times)]


def test_guessing_is_throttled_without_locking_the_owner_out(make_app, monkeypatch):
    app = make_app()
    Person(app, "Known")
    assert guess(app, 9, REMOTE_ADDR="203.0.113.9") == [422] * 8 + [429]
    assert Browser(app, REMOTE_ADDR="203.0.113.9").sign_in("known").status_code == 429
    assert Browser(app, REMOTE_ADDR="198.51.100.1").sign_in("Known").status_code == 303
    monkeypatch.setattr(passwords, "WINDOW", timedelta(0))
    assert Browser(app, REMOTE_ADDR="203.0.113.9").sign_in("Known").status_code == 303


def test_guessing_from_many_addresses_is_throttled_too(make_app):
    app = make_app()
    Person(app, "Known")
    assert [guess(app, 1, REMOTE_ADDR=f"203.0.113.{n}")[0] for n in range(21)] == [422] * 20 + [429]


@pytest.mark.parametrize(
    ("settings", "peer", "told_apart"),
    [({}, "127.0.0.1", True), ({}, "203.0.113.9", False), ({"PBP_PROXIES": "1"}, "192.0.2.2", True)],
)
def test_only_a_known_proxy_may_say_who_the_client_is(make_app, settings, peer, told_apart):
    app = make_app(**settings)
    Person(app, "Known")
    guess(app, 8, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="198.51.100.1")
    invented = guess(app, 1, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="198.51.100.7, 198.51.100.1")
    other = guess(app, 1, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="198.51.100.2")
    assert (invented, other) == ([429], [422 if told_apart else 429])


def test_behind_a_proxy_links_and_cookies_are_https(table):
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "games.example.org", "X-Forwarded-For": "198.51.100.1"}
    table.gm.api("POST", f"{table.path}/invites")
    page = table.gm.get(f"/c/{table.id}/invites", headers=proxy).text
    assert 'value="https://games.example.org/join/' in page
    assert "local address" not in page
    cookie = Browser(table.app).get("/login", headers=proxy).headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))
    assert "Secure" not in Browser(table.app).get("/login").headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("address", "warns"),
    [("", True), ("http://192.168.1.4:8000", True), ("http://den.local", True), ("https://games.example.org/", False)],
)
def test_the_invitation_page_warns_of_a_local_address(make_app, address, warns):
    table = Table(make_app(PBP_URL=address))
    invite = table.gm.api("POST", f"{table.path}/invites")
    assert invite["url"] == f"{address.rstrip('/') or 'http://localhost'}/join/{invite['code']}"
    assert ('href="/help/hosting.md"' in table.gm.page(f"/c/{table.id}/invites")) == warns
    assert ("Secure" in Browser(table.app).get("/login").headers["Set-Cookie"]) == address.startswith("https")


def test_every_answer_has_a_strict_policy(table):
    for path in ("/login", f"/s/{table.scene}", "/nowhere", "/api/v1/openapi.json"):
        policy = table.gm.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
        assert "unsafe" not in policy


def test_one_person_s_flood_is_stopped_and_spares_the_others(make_app):
    table = Table(make_app())
    statuses = [table.player.call("POST", "/campaigns", name="").status_code for _ in range(31)]
    assert statuses == [422] * 29 + [429] * 2
    assert table.player.posts(table.scene) == []
    assert table.second.post(table.scene, "Still here.")


def test_an_oversized_body_is_refused_with_the_limit(table):
    for response in (
        table.player.call("POST", f"/scenes/{table.scene}/posts", text="x" * 2_000_000),
        table.player.send(f"/s/{table.scene}/posts", text="x" * 2_000_000),
    ):
        assert response.status_code == 413
        assert "1.5 MB" in response.text


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b'{"text": 5}', b'{"txt": "x"}', b"\xff", b"[" * 100_000], ids=range(7)
)
def test_a_malformed_call_gets_a_message(table, body):
    headers = {"Authorization": f"Bearer {table.gm.token}", "Content-Type": "application/json"}
    response = table.gm.client.post(f"/api/v1/scenes/{table.scene}/posts", data=body, headers=headers)
    assert response.status_code in (400, 422)
    assert response.json["message"]


def test_an_ipv6_customer_is_counted_by_network_and_anybody_else_by_address(app):
    def counted(peer):
        with app.test_request_context(environ_base={"REMOTE_ADDR": peer}):
            return guards.address()

    assert counted("2001:db8::1") == counted("2001:db8::2") != counted("2001:db8:0:1::1")
    assert counted("::ffff:203.0.113.1") != counted("::ffff:203.0.113.2")


@pytest.mark.parametrize(("proxies", "url"), [(0, "http://localhost/"), (2, "https://games.example.org/")])
def test_the_scheme_and_host_come_from_the_nearest_proxy_if_there_is_one(proxies, url):
    served = guards.behind_proxies(Request.application(lambda request: Response(request.url)), proxies)
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "games.example.org"}
    assert Client(served).get("/", headers=headers).text == url
