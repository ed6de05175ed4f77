"""Fixtures that start Chromium and sit people at it."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support import machine
from tests.support.browser import FLAGS, Seat


@pytest.fixture(scope="package")
def driver():
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="package")
def browser(driver):
    return driver.launch(executable_path=machine.chromium(), args=FLAGS)


@pytest.fixture
def seat_at(browser):
    """Opens a browser of its own on a server."""
    seats = []

    def open_seat(server, person=None, **options):
        seats.append(Seat(browser, server.url, person, **options))
        return seats[-1]

    yield open_seat
    surprises = [error for seat in seats for error in seat.surprises()]
    for seat in seats:
        seat.context.close()
    assert not surprises


@pytest.fixture
def sit(server, table, seat_at):
    """Seats somebody, signed in, at the table's scene or at another page."""
    return lambda person, path=None, **options: seat_at(server, person, **options).go(path or f"/s/{table.scene}")


@pytest.fixture
def wren(sit, table):
    return sit(table.player)
