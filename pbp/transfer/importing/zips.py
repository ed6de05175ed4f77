"""Opens a ZIP file that came from outside, within the limits of an import."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pbp.errors import Refusal
from pbp.transfer.importing.plan import MAX_BYTES, Source

# The list of a ZIP's files is read whole, and each takes about 100 bytes.
MAX_LISTING_BYTES = 10_000_000
DAMAGED = (BadZipFile, zlib.error, EOFError, UnicodeError, OverflowError, NotImplementedError)


@contextmanager
def opened(source: Source) -> Iterator[ZipFile]:
    """Opens a ZIP file, or refuses it. Damage that comes to light while a member is read is a refusal too."""
    try:
        with ZipFile(_BoundedFile(source)) as archive:
            members = archive.infolist()
            # A member never gives more than its stated size, so this bounds all that is unpacked.
            if sum(each.file_size for each in members) > MAX_BYTES:
                raise _refusal(source, f"it unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB")
            if not all(map(_is_readable, members)):
                raise _refusal(source, "it is encrypted, or compressed with something other than Deflate")
            yield archive
    except DAMAGED:
        raise Refusal(f"{source.name} is damaged or was cut short. Download it again.") from None


def _is_readable(member: ZipInfo) -> bool:
    encrypted = member.flag_bits & 1
    return not encrypted and member.compress_type in (ZIP_STORED, ZIP_DEFLATED)


def _refusal(source: Source, cause: str) -> Refusal:
    return Refusal(f"{source.name} cannot be imported: {cause}.")


class _BoundedFile:
    """A file that refuses any single read so large that only a list of millions of names could need it."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.source.file.tell()

    def seek(self, offset: int, whence: int = 0, /) -> int:
        if whence == 0 and offset < 0:
            raise BadZipFile
        return self.source.file.seek(offset, whence)

    def read(self, size: int = -1, /) -> bytes:
        if size > MAX_LISTING_BYTES:
            raise _refusal(self.source, "it holds more files than an import can take")
        return self.source.file.read(size)
