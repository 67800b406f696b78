"""Opens an `.eval` log: a zip of JSON files, packed with deflate or Zstandard."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import Unreadable
from ...model import Json, JsonObject
from ..faults import cannot_unpack
from ..json_stream import parsed
from ..limits import check_size
from ..source import Source

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")  # A killed run has only the second.
_SAMPLE = re.compile(r"samples/.*_epoch_\d+\.json", re.DOTALL)
_SAMPLE_IN_CHUNKS = re.compile(r"samples/.*_epoch_\d+/sample\.json", re.DOTALL)


def is_log(source: Source) -> bool:
    """Whether a zip under some other name than `.eval` is a log."""
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            return any(name in _HEADERS or _SAMPLE.fullmatch(name) for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError):
        return b"_journal/start.json" in source.head


@contextmanager
def opened(source: Source) -> Iterator[tuple[JsonObject, Iterator[JsonObject]]]:
    """The log's header, and its samples one at a time."""
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            # A name that was written again, as when a sample is retried, means its last entry.
            members = {member.filename: member for member in archive.infolist()}
            check_size(sum(member.file_size for member in members.values()), unpacked=True)
            if any(map(_SAMPLE_IN_CHUNKS.fullmatch, members)):
                raise Unreadable(
                    "It stores its samples in chunks. Import the log that it was converted from."
                )

            def document(name: str) -> Json:
                with archive.open(members[name]) as member:
                    return parsed(member.read(members[name].file_size))

            header = next(filter(members.__contains__, _HEADERS), _HEADERS[0])
            yield document(header), map(document, filter(_SAMPLE.fullmatch, members))
    except RecursionError:
        raise
    except (zipfile.BadZipFile, ZstdError, RuntimeError) as error:
        raise cannot_unpack(error) from error
