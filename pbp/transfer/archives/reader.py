"""Reads our own complete archive into a plan, trusting nothing in it."""

import json
import re
from collections.abc import Callable, Iterator
from io import BytesIO
from zipfile import ZipFile

from PIL import Image
from sqlalchemy import LargeBinary, Table

from pbp import proof, text
from pbp.errors import Invalid, Refusal, require
from pbp.models.base import Json
from pbp.proof.lines import LONGEST_LINE
from pbp.transfer import tables
from pbp.transfer.archives.ledger_check import LedgerCheck
from pbp.transfer.archives.row_checks import RowChecks
from pbp.transfer.archives.rows import ID, References, RowShape
from pbp.transfer.importing import zips
from pbp.transfer.importing.plan import MAX_PLACEHOLDERS, MAX_POSTS, MAX_SCENES, ImportPlan, Progress, Source
from pbp.transfer.progress import paced

LARGEST_PICTURE, MAX_PIXELS = 20_000_000, 25_000_000
MAX_ROWS = {
    "members": MAX_PLACEHOLDERS,
    "scenes": MAX_SCENES,
    "posts": MAX_POSTS,
    "campaigns": 1,
    "images": 20_000,
    "pictures": 50_000,
}
MAX_OTHER_ROWS = 2 * MAX_POSTS
_UNSTORABLE = re.compile(rb"\\u(?:0000|[dD][89a-fA-F])")


def read(source: Source, plan: ImportPlan, progress: Progress, ensure_new: Callable[[str], None]) -> None:
    try:
        with zips.opened(source) as archive:
            _Reader(archive, plan, progress).read(ensure_new)
    except Invalid as fault:
        raise Refusal(f"{source.name} cannot be imported: {fault}.") from None


def _no_number(name: str) -> None:
    raise ValueError(name)


_decode = json.JSONDecoder(parse_constant=_no_number).decode


class _Reader:
    def __init__(self, archive: ZipFile, plan: ImportPlan, progress: Progress) -> None:
        self.archive, self.plan, self.progress = archive, plan, progress
        self.references = References()
        self.unpacked, self.size = 0, sum(each.file_size for each in archive.infolist())
        self.names = set(archive.namelist())
        # Unpacking and packing again often puts everything in a folder.
        manifests = sorted((name for name in self.names if name.rpartition("/")[2] == tables.MANIFEST), key=len)
        require(manifests, "it is a ZIP file, but not pbp’s")
        self.folder = manifests[0].removesuffix(tables.MANIFEST)

    def read(self, ensure_new: Callable[[str], None]) -> None:
        campaign_id, counts = self._manifest()
        ensure_new(campaign_id)
        voucher = LedgerCheck(self.plan, campaign_id)
        try:
            voucher.read_ledger(self._lines(tables.LEDGER, "Verifying the ledger"))
        except (proof.Broken, proof.Unreadable, Invalid) as fault:
            raise Invalid(f"its ledger does not verify: {fault}") from None

        meanings = RowChecks(self.plan, self.references, voucher)
        for table in tables.exported():
            if table.name in counts:
                self._table(table, counts[table.name], campaign_id, meanings)
            whole = self.plan.counts[table.name] == counts.get(table.name, 0)
            require(whole, f"{tables.path(table.name)} does not have as many rows as its manifest says")
        require(self.plan.campaign.get("id") == campaign_id, "it does not hold the campaign that its manifest names")
        self.references.close()
        meanings.close()
        self.plan.source = "pbp"

    def _bytes(self, name: str, most: int) -> bytes:
        require(self.folder + name in self.names, f"{name} is missing")
        require(self.archive.getinfo(self.folder + name).file_size <= most, f"{name} is over {most / 1e6:g} MB")
        with self.archive.open(self.folder + name) as file:
            return b"".join(iter(lambda: file.read(2**20), b""))

    def _manifest(self) -> tuple[str, dict[str, int]]:
        try:
            manifest = json.loads(self._bytes(tables.MANIFEST, 1_000_000))
        except (ValueError, RecursionError):
            manifest = None
        if not isinstance(manifest, dict) or manifest.get("format") != tables.FORMAT:
            raise Invalid("it is a ZIP file, but its manifest is not pbp’s")
        malformed, newer = "its manifest is malformed", "a newer pbp made it. Upgrade this server first"
        require(type(manifest.get("version")) is int, malformed)
        require(manifest["version"] == tables.VERSION, newer)
        advice = "it is a player’s archive, which holds only what they could see. Ask a GM for the complete one"
        require(manifest.get("complete") is True, advice)
        campaign_id, counts = manifest.get("campaign"), manifest.get("rows")
        if not (isinstance(campaign_id, str) and ID.fullmatch(campaign_id) and isinstance(counts, dict)):
            raise Invalid(malformed)
        require(counts.keys() <= tables.EXPORTED.keys(), newer)
        for name, count in counts.items():
            most = MAX_ROWS.get(name, MAX_OTHER_ROWS)
            require(type(count) is int, malformed)
            require(count <= most, f"it has more {name} than the limit of {most:,}")
        return campaign_id, counts

    def _lines(self, name: str, step: str) -> Iterator[bytes]:
        require(self.folder + name in self.names, f"{name} is missing")
        with self.archive.open(self.folder + name) as file:
            for line in paced(proof.read_lines(file), lambda _: self.progress(step, self.unpacked / self.size)):
                self.unpacked += len(line)
                yield line

    def _table(self, table: Table, count: int, campaign_id: str, meanings: RowChecks) -> None:
        shape, name = RowShape(table, self.references, campaign_id), tables.path(table.name)
        pictures = [column.name for column in table.c if isinstance(column.type, LargeBinary)]
        for number, line in enumerate(self._lines(name, f"Checking the {table.name.replace('_', ' ')}"), 1):
            if line.isspace():
                continue
            try:
                require(self.plan.counts[table.name] < count, "the manifest does not count it")
                row = shape.read(_parsed(line))
                for column in pictures:
                    row[column] = _picture(self._bytes(tables.picture_path(table.name, row["id"]), LARGEST_PICTURE))
                meanings.check(table.name, row, shape.clocks)
            except Invalid as fault:
                raise Invalid(f"{name}, line {number}: {fault}") from None
            self.plan.add(table.name, row)


def _parsed(line: bytes) -> Json:
    require(len(line) <= LONGEST_LINE, f"it is over {LONGEST_LINE // 2**20} MiB long")
    try:
        given: Json = _decode(line.decode("utf-8-sig"))
        if _UNSTORABLE.search(line):
            _ensure_storable(given)
    except (ValueError, RecursionError):
        raise Invalid("it is not JSON in UTF-8") from None
    return given


def _ensure_storable(value: object) -> None:
    if isinstance(value, str):
        require(not text.UNSTORABLE.search(value), "it holds a character that cannot be stored")
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _ensure_storable(each)


def _picture(webp: bytes) -> bytes:
    """Its bytes are kept as they are: encoding it again would blur it at every move."""
    try:
        with Image.open(BytesIO(webp), formats=["WEBP"]) as picture:
            require(picture.width * picture.height <= MAX_PIXELS, "its picture has too many pixels")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Invalid("its picture is not a WebP file") from None
    return webp
