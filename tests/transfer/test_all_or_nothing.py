import time
from dataclasses import replace
from datetime import timedelta
from threading import Thread

import pytest
from sqlalchemy import func, select, update

from pbp.cli.background import SWEEP
from pbp.db.session import transaction
from pbp.models import Base, Post, db, now
from pbp.models.campaigns import Transfer
from pbp.notifications import worker
from pbp.transfer.commands import cancel_transfer, sweep_transfers
from pbp.transfer.exporting import export
from pbp.transfer.importing import loading, plan
from tests.support.archives import lines, unpacked
from tests.transfer.chats import Game, discord, imported, settled, surveyed


def rows(app):
    with app.app_context():
        kept = (table for table in Base.metadata.sorted_tables if table.name != "transfers")
        return {table.name: db.session.scalar(select(func.count()).select_from(table)) for table in kept}


def before_publishing(monkeypatch, interrupt):
    publish = loading._Loader._publish
    monkeypatch.setattr(loading._Loader, "_publish", lambda *given: interrupt(given[0]) or publish(*given))


def eventually(holds):
    for _ in range(500):
        if holds():
            return True
        time.sleep(0.01)
    return False


def test_a_campaign_is_hidden_while_it_is_written_and_others_go_on_posting(table, host, monkeypatch):
    seen = []

    def look(loader):
        seen.append(db.session.scalar(select(func.count()).where(Post.campaign_id == loader.campaign_id)))
        db.session.commit()
        elsewhere = Thread(target=lambda: seen.extend(meanwhile(loader.campaign_id)))
        elsewhere.start()
        elsewhere.join()

    def meanwhile(campaign_id):
        headers = {"Authorization": f"Bearer {host.token}"}
        yield table.app.test_client().get(f"/api/v1/campaigns/{campaign_id}", headers=headers).status_code
        yield table.player.post(table.scene, "Still here")["text"]

    monkeypatch.setattr(plan, "BATCH_ROWS", 2)
    before_publishing(monkeypatch, look)
    Game(host, *discord())
    assert seen == [11, 404, "Still here"]


@pytest.mark.parametrize("how", ["fault", "cancelled"])
def test_an_import_that_stops_half_way_leaves_nothing(host, app, monkeypatch, how):
    before = rows(app)
    before_publishing(monkeypatch, lambda loader: 1 / 0 if how == "fault" else cancel_transfer(loader.transfer_id))
    assert "Nothing was kept" in imported(host, *discord())["message"]
    assert eventually(lambda: rows(app) == before)


def test_what_a_crash_left_is_removed_and_does_not_stand_in_the_way(table, host, app, monkeypatch):
    file = table.gm.call("GET", f"{table.path}/export").data
    table.gm.api("POST", f"{table.path}/delete", name="The Lantern Road")
    before = rows(app)

    def crash(*files):
        with monkeypatch.context() as dying:
            dying.setattr(loading._Loader, "_publish", lambda *_: died.append(True))
            died, status = [], surveyed(host, *files)
            host.api("POST", f"/imports/{status['id']}/confirm")
            assert eventually(lambda: died)
        return status

    status = crash(*discord())
    with app.app_context():
        sweep_transfers()
        assert rows(app)["posts"] == 11
        with transaction():
            db.session.execute(update(Transfer).values(alive_at=now() - timedelta(minutes=2)))
    assert "The server stopped" in settled(host, host.api("GET", f"/imports/{status['id']}"))["message"]
    worker.OutboxWorker(app).run_job(replace(SWEEP, delay=timedelta(0)))
    assert rows(app) == before

    crash(file)
    assert Game(host, file).id == table.id


def test_an_unconfirmed_import_is_nobody_elses_and_can_be_cancelled(table, host, app):
    before, status = rows(app), surveyed(host, *discord())
    assert table.gm.call("POST", f"/imports/{status['id']}/confirm").status_code == 404
    assert host.call("POST", f"/imports/{status['id']}/confirm", rules="chess").status_code == 422
    host.api("DELETE", f"/imports/{status['id']}")
    assert host.call("POST", f"/imports/{status['id']}/confirm").status_code == 409
    assert rows(app) == before


def test_an_archive_is_of_one_moment_though_play_goes_on(table, monkeypatch):
    table.player.post(table.scene, "Before [[1d6]]")
    put_table = export._put_table

    def interrupted(*given):
        elsewhere = Thread(target=table.player.post, args=(table.scene, "During [[1d6]]"))
        elsewhere.start()
        elsewhere.join()
        return put_table(*given)

    monkeypatch.setattr(export, "_put_table", interrupted)
    files = unpacked(table.gm.call("GET", f"{table.path}/export").data)
    assert [len(lines(files[f"tables/{name}.jsonl"])) for name in ("posts", "revisions", "rolls")] == [1, 1, 1]
    assert len(table.gm.posts(table.scene)) > 10
