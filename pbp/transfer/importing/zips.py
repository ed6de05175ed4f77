"""Opens a ZIP file that came from outside, within the limits of an import."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pbp.errors import Refusal
from pbp.transfer.importing.plan import MAX_BYTES, Source

# The list of a ZIP's files is read whole, and each takes about 100 bytes.
MAX_LISTING = 10_000_000
DAMAGED = (BadZipFile, zlib.error, EOFError, UnicodeError, OverflowError, NotImplementedError)


@contextmanager
def opened(source: Source) -> Iterator[ZipFile]:
    """Damage that comes to light while a member is read is a refusal too."""
    try:
        with ZipFile(_Bounded(source)) as archive:
            members = archive.infolist()
            # A member never gives more than its stated size, so this bounds all that is unpacked.
            if sum(each.file_size for each in members) > MAX_BYTES:
                raise _refusal(source, f"it unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB")
            if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or each.flag_bits & 1 for each in members):
                raise _refusal(source, "it is encrypted, or compressed with something other than Deflate")
            yield archive
    except DAMAGED:
        raise Refusal(f"{source.name} is damaged or was cut short. Download it again.") from None


def _refusal(source: Source, cause: str) -> Refusal:
    return Refusal(f"{source.name} cannot be imported: {cause}.")


class _Bounded:
    """The file, but for any single read that only a list of millions of names could need."""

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
        if size > MAX_LISTING:
            raise _refusal(self.source, "it holds more files than an import can take")
        return self.source.file.read(size)
