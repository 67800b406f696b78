"""Reads a JSON object whose long lists are decoded later, straight into typed records.

Decoded, a run takes about four times its file's size. So the items of a very long list wait in a
temporary file, and become results a part at a time.
"""

import codecs
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from ..errors import EvalsError
from ..model import Json, JsonObject, LazyResults, Result
from .faults import explained
from .json_stream import parsed
from .limits import check_nesting
from .shapes import S, converted, decoded

_IN_MEMORY_BYTES = 16 * 1024**2
_PART_BYTES = 2 * 1024**2

_Member = list[msgspec.Raw] | str | int | float | bool | None
_OUTLINE = msgspec.json.Decoder(dict[str, _Member | dict[str, _Member | dict[str, Any]]])
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])


class LongList:
    """The items of a JSON list, not yet decoded."""

    def __init__(self, items: list[msgspec.Raw], depth: int) -> None:
        self.depth = depth  # How many objects enclose the list.
        self.is_on_disk = sum(map(len, items)) > _IN_MEMORY_BYTES
        self.parts: Iterable[list[msgspec.Raw]] = _OnDisk(items) if self.is_on_disk else [items]
        self._length = len(items)

    def __len__(self) -> int:
        return self._length


class _OnDisk:
    """A copy, because a memory map of the run file would crash if the tool rewrote that file."""

    def __init__(self, items: list[msgspec.Raw]) -> None:
        import tempfile  # Most imports need none, and start sooner without it.

        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._sizes = [self._file.write(msgspec.json.encode(part)) for part in _parts(items)]
            self._file.flush()
        except OSError as error:  # Not the run file's fault.
            raise EvalsError(f"The temporary folder has no room: {error.strerror}.") from error

    def __iter__(self) -> Iterator[list[msgspec.Raw]]:
        position = 0
        for size in self._sizes:
            self._file.seek(position)
            yield _ITEMS.decode(self._file.read(size))
            position += size


def results_from(
    lists: Sequence[Json],
    kind: type[S],
    result_of: Callable[[S], Result],
    prepare: Callable[[Json], Json] | None = None,
) -> Sequence[Result]:
    """A result for each item of these lists, each of which is a `LongList` or plain JSON.

    An item goes through `prepare`, if that is given, and reaches `result_of` as a `kind`.
    """

    def record(item: Json, depth: int) -> S:
        if type(item) is msgspec.Raw:
            if not prepare:
                return decoded(kind, item, depth)
            item = parsed(bytes(item), depth)
        return converted(kind, prepare(item) if prepare else item)

    def parts() -> Iterator[list[Result]]:
        with explained():
            for items in lists:
                is_long = isinstance(items, LongList)
                depth = items.depth + 1 if is_long else 0
                for part in items.parts if is_long else [items]:
                    yield [result_of(record(item, depth)) for item in part]

    results = LazyResults(sum(map(len, lists)), parts)
    is_large = any(isinstance(items, LongList) and items.is_on_disk for items in lists)
    return results if is_large else list(results)


def outline(content: bytes, long_lists: Collection[str]) -> JsonObject | None:
    """The object, in which a list under one of these keys is a `LongList`.

    Such a key may also be in a member of the object. Gives None unless the content is one object
    in strict JSON and UTF-8. `json_values` reads all else, and tells what is wrong with it.
    """
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    try:
        members = _OUTLINE.decode(memoryview(content)[start:])
    except (msgspec.DecodeError, UnicodeError):
        return None
    return _filled(members, long_lists, depth=1)


def _filled(members: JsonObject, long_lists: Collection[str], depth: int) -> JsonObject:
    for key, value in members.items():
        if type(value) is dict and depth == 1:
            _filled(value, long_lists, depth + 1)
        elif type(value) is not list:
            check_nesting(value, depth)
        elif key in long_lists:
            members[key] = LongList(value, depth)
        else:
            members[key] = parsed(msgspec.json.encode(value), depth)
    return members


def _parts(items: list[msgspec.Raw]) -> Iterator[list[msgspec.Raw]]:
    start = size = 0
    for end, length in enumerate(map(len, items), 1):
        size += length
        if size >= _PART_BYTES or end == len(items):
            yield items[start:end]
            start, size = end, 0
