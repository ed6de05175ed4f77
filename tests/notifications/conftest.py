"""These tests have a database of their own, since the shared server would drain the shared one by the real clock."""

import pytest

from pbp import config
from pbp.app import create_app
from tests.notifications.outside import ORIGIN, Clock, MailServer, Phone, StandIn, path_in
from tests.support.cast import PASSWORD


@pytest.fixture(scope="session")
def outside():
    mail, web = MailServer(), StandIn()
    yield mail, web
    mail.stop()
    web.shutdown()


@pytest.fixture(scope="session")
def environ(new_database, outside):
    mail, web = outside
    return {
        "DATABASE_URL": new_database(),
        "PBP_RATE_LIMITS": "off",
        "PBP_URL": ORIGIN,
        "PBP_SMTP_URL": f"smtp://127.0.0.1:{mail.port}",
        "PBP_MAIL_FROM": "Our games <games@example.org>",
        "PBP_STAND_IN": web.url,
    }


@pytest.fixture(scope="session")
def shared_app(environ):
    return create_app(config.load(environ))


@pytest.fixture
def clock(app, monkeypatch):
    return Clock(app, monkeypatch)


@pytest.fixture
def mail(outside):
    server = outside[0].start()
    server.letters, server.answers = [], []
    return server


@pytest.fixture
def web(outside):
    outside[1].requests, outside[1].answers = [], []
    return outside[1]


@pytest.fixture
def reach(clock, mail, web):
    """Gives somebody a confirmed address and a phone, and returns the phone."""

    def equip(person):
        person.api("PUT", "/account/email", address=f"{person.name.lower()}@example.org", password=PASSWORD)
        phone = Phone(f"{web.url}/push/{person.name}")
        person.api("POST", "/account/devices", endpoint=phone.endpoint, keys=phone.keys)
        clock.passes()
        assert person.send(path_in(mail.take()[0], "/account/email/")).status_code == 303
        assert phone.shown(web.take())[0]["title"] == "Notifications are on"
        return phone

    return equip
