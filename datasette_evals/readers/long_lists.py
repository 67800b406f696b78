"""Reads a JSON object whose long lists are decoded later, straight into typed records.

Decoded, a run takes about four times its file's size. So the items of a very long list wait in a
temporary file, and become results a part at a time.
"""

import codecs
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Generic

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


class Records(Generic[S]):
    """The items of some lists, as records of one kind. A list is a `LongList` or plain JSON."""

    def __init__(
        self, lists: Sequence[Json], kind: type[S], prepare: Callable[[Json], Json] | None = None
    ) -> None:
        """`prepare` may change each item while it is still plain JSON."""
        self._lists, self._kind, self._prepare = lists, kind, prepare
        is_large = any(isinstance(items, LongList) and items.is_on_disk for items in lists)
        self._held = None if is_large else list(chain.from_iterable(self._parts()))

    def __iter__(self) -> Iterator[S]:
        return chain.from_iterable(self._parts()) if self._held is None else iter(self._held)

    def results(self, result_of: Callable[[S], Result]) -> Sequence[Result]:
        if self._held is not None:
            return [result_of(record) for record in self._held]

        def parts() -> Iterator[list[Result]]:
            with explained():
                for part in self._parts():
                    yield [result_of(record) for record in part]

        return LazyResults(sum(map(len, self._lists)), parts)

    def _parts(self) -> Iterator[list[S]]:
        for items in self._lists:
            if not isinstance(items, LongList):
                yield self._converted(items)
            elif self._prepare:
                for part in items.parts:
                    yield self._converted(parsed(bytes(raw), items.depth + 1) for raw in part)
            else:
                yield from (decoded(self._kind, part, items.depth) for part in items.parts)

    def _converted(self, items: Iterable[Json]) -> list[S]:
        prepared = map(self._prepare, items) if self._prepare else items
        return [converted(self._kind, item) for item in prepared]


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
