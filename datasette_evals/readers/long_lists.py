"""Reads a JSON object whose long lists are decoded only later, a part at a time.

Decoded, a run takes about four times its file's size. A part fits the processor's cache, so this
is faster too.
"""

import codecs
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec

from ..errors import EvalsError
from ..model import Json, JsonObject, LazyResults, Result
from .faults import explained
from .json_stream import parsed
from .limits import check_nesting

_PART_BYTES = 384 * 1024
_IN_MEMORY_BYTES = 16 * 1024**2  # A longer list waits in a temporary file.

_Member = list[msgspec.Raw] | str | int | float | bool | None
_OUTLINE = msgspec.json.Decoder(dict[str, _Member | dict[str, _Member | dict[str, Any]]])
_encode = msgspec.json.encode


class LongList:
    def __init__(self, items: Sequence[msgspec.Raw], depth: int) -> None:
        self._length, self._depth = len(items), depth
        parts = list(_grouped(items))
        self._encoded_parts: Callable[[], Iterator[bytes]] = (
            _PartsOnDisk(map(_encode, parts)).read
            if sum(map(len, items)) > _IN_MEMORY_BYTES
            else lambda: map(_encode, parts)
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Json]:
        return chain.from_iterable(self.parts())

    def parts(self) -> Iterator[list[Json]]:
        return (parsed(part, self._depth) for part in self._encoded_parts())

    def may_hold(self, keys: Collection[str]) -> bool:
        """False if no item has a value under one of these keys. Much faster than decoding them."""
        fields = [(key, Any, None) for key in keys]
        item = msgspec.defstruct("Item", fields)
        decode = msgspec.json.Decoder(list[item]).decode  # type: ignore[valid-type]
        blank = item()
        try:
            return any(part.count(blank) < len(part) for part in map(decode, self._encoded_parts()))
        except (msgspec.DecodeError, UnicodeError):
            return True


class _PartsOnDisk:
    """A copy, because a memory map of the run file would crash if the tool rewrote that file."""

    def __init__(self, parts: Iterable[bytes]) -> None:
        import tempfile

        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._sizes = list(map(self._file.write, parts))
            self._file.flush()
        except OSError as error:  # Not the run file's fault.
            raise EvalsError(f"The temporary folder has no room: {error.strerror}.") from error

    def read(self) -> Iterator[bytes]:
        position = 0
        for size in self._sizes:
            self._file.seek(position)
            yield self._file.read(size)
            position += size


def outline(content: bytes, long_lists: Collection[str]) -> JsonObject | None:
    """The object, in which a long list under one of these keys is a `LongList`.

    Such a key may also be in a member of the object. Gives None unless the content is one object
    in strict JSON and UTF-8. `json_values` reads all else, and tells what is wrong with it.
    """
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    try:
        members = _OUTLINE.decode(memoryview(content)[start:])
    except (msgspec.DecodeError, UnicodeError):
        return None
    return _filled(members, long_lists, depth=1)


def any_holds(items: Iterable[Json], keys: Collection[str]) -> bool:
    """Whether any of these objects has a value that is not empty under one of the keys."""
    if isinstance(items, LongList) and not items.may_hold(keys):
        return False
    return any(item.get(key) for item in items for key in keys)


def results_from(lists: Sequence[Json], result: Callable[[Json], Result]) -> Sequence[Result]:
    """A result for each item of these lists. If one is a `LongList`, they are made when needed."""

    def parts() -> Iterator[list[Result]]:
        with explained():
            for items in lists:
                for part in items.parts() if isinstance(items, LongList) else [items]:
                    yield list(map(result, part))

    results = LazyResults(sum(map(len, lists)), parts)
    return results if any(isinstance(items, LongList) for items in lists) else list(results)


def _filled(members: JsonObject, long_lists: Collection[str], depth: int) -> JsonObject:
    for key, value in members.items():
        if type(value) is dict and depth == 1:
            _filled(value, long_lists, depth + 1)
        elif type(value) is not list:
            check_nesting(value, depth)
        elif key in long_lists and sum(map(len, value)) > _PART_BYTES:
            members[key] = LongList(value, depth)
        else:
            members[key] = parsed(_encode(value), depth)
    return members


def _grouped(items: Sequence[msgspec.Raw]) -> Iterator[Sequence[msgspec.Raw]]:
    start = size = 0
    for end, length in enumerate(map(len, items), 1):
        size += length
        if size >= _PART_BYTES or end == len(items):
            yield items[start:end]
            start, size = end, 0
