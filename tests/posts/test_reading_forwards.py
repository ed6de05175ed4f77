from sqlalchemy import event

from pbp.models import db
from tests.support.browser import sqlite_only


@sqlite_only
def test_reading_on_from_a_post_does_not_walk_the_scene_before_it(table):
    with table.app.app_context():
        engine = db.engine

    def steps_after(posts):
        last = [table.player.post(table.scene, "On.")["id"] for _ in range(posts)][-2]
        steps = []

        def watch(driver, *_):
            driver.set_progress_handler(lambda: steps.append(1), 1)

        event.listen(engine, "checkout", watch)
        assert len(table.player.posts(table.scene, f"?after={last}")) == 1
        event.remove(engine, "checkout", watch)
        engine.dispose()
        return len(steps)

    steps_after(2)
    assert steps_after(2) + 50 > steps_after(60)
