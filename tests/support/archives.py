"""Unpacking, repacking and searching campaign archives."""

import json
from io import BytesIO
from zipfile import ZipFile


def unpacked(archive):
    with ZipFile(BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def packed(files):
    with ZipFile(archive := BytesIO(), "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def lines(content):
    return [json.loads(line) for line in content.splitlines()]


def as_text(archive, ledger=str):
    """All that an archive says, for comparing or searching. `ledger` picks what counts of its ledger."""
    return "\n".join(
        f"{name}\n{(ledger if name == 'ledger.jsonl' else str)(content.decode(errors='replace'))}"
        for name, content in unpacked(archive).items()
    )
