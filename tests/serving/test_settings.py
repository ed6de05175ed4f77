import re
import runpy
import stat

import pytest
from click.testing import CliRunner

from pbp import config
from pbp.cli import main
from pbp.cli.serve import serve
from pbp.cli.user import user
from tests.support.machine import ROOT, free_port


@pytest.mark.parametrize("url", ["", "sqlite:///games.sqlite3"])
def test_a_host_that_wipes_its_disk_is_refused_without_postgresql(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"DYNO": "web.1", "DATABASE_URL": url, "PBP_DATA": "data"}.items():
        monkeypatch.setenv(name, value)
    result = CliRunner().invoke(main, ["serve", "--port", str(free_port())])
    assert result.exit_code == 1
    assert "Set DATABASE_URL to a PostgreSQL database" in result.output
    with pytest.raises(SystemExit, match="Set DATABASE_URL to a PostgreSQL database"):
        runpy.run_path(ROOT / "wsgi.py")
    assert not list(tmp_path.iterdir())


def test_a_sqlite_url_names_a_private_file_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = config.load({"DATABASE_URL": "sqlite:///games.sqlite3"}).database_url
    assert url == f"sqlite:///{tmp_path}/games.sqlite3"
    assert stat.S_IMODE((tmp_path / "games.sqlite3").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://localhost/pbp"),
        ("DATABASE_URL", "sqlite:///:memory:"),
        ("DATABASE_URL", "postgres://pbp:secret@localhost:port/pbp"),
        ("PBP_URL", "games.example.org"),
        ("PBP_URL", "https://example.org/games"),
        ("PBP_URL", "https://[games"),
        ("PBP_PROXIES", "yes"),
        ("PBP_DATA", __file__),
    ],
)
def test_a_setting_that_cannot_work_is_named(name, value, tmp_path):
    with pytest.raises(config.Misconfigured, match=name) as refusal:
        config.load({"PBP_DATA": str(tmp_path), name: value})
    assert "secret" not in str(refusal.value)


def test_the_manual_names_every_setting_and_option():
    manual = (ROOT / "docs" / "hosting.md").read_text()
    names = set(re.findall(r'environ\.get\("(\w+)"', (ROOT / "pbp" / "config.py").read_text()))
    for command in (serve, *user.commands.values()):
        names |= {name for option in command.params for name in (*option.opts, option.envvar or "")}
    names |= {f"pbp user {name}" for name in user.commands}
    assert not {name for name in names if name not in manual}
