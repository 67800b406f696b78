"""Decodes JSON objects into typed records, for formats in which there are very many alike.

msgspec fills a record many times faster than Python can, but only from values that already have
the declared types. For any other object, each field's converter from `values` is used.
"""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from ..model import Json, JsonObject
from . import values
from .json_stream import parsed
from .limits import check_nesting

# Each type admits only values that its converter would leave as they are, or turn into floats.
_Finite = Annotated[float, msgspec.Meta(gt=-values.LARGEST_COUNT, lt=values.LARGEST_COUNT)]
_Whole = Annotated[int, msgspec.Meta(ge=0, lt=values.LARGEST_COUNT)]
Text: TypeAlias = Annotated[str | None, values.text]
Texts: TypeAlias = Annotated[list[str], values.texts]
Number: TypeAlias = Annotated[_Finite | None, values.number]
Count: TypeAlias = Annotated[_Whole | None, values.count]
Flag: TypeAlias = Annotated[bool | None, values.flag]
Scalar: TypeAlias = str | int | float | bool | None  # Like `Json`, it is never converted.


class Shape(msgspec.Struct, forbid_unknown_fields=True, rename="camel", gc=False):
    """Only the outermost shape may have fields of the type `Json`. Their depth is checked."""

    # The keys that have no field. msgspec refuses a value here, so only `converted` fills it.
    others: Annotated[JsonObject, msgspec.Meta(max_length=0)] | None = None


S = TypeVar("S", bound=Shape)


def decoded(kind: type[S], item: msgspec.Raw, depth: int) -> S:
    """From an object's JSON. `depth` is as for `check_nesting`."""
    decode, free_values = _decoding(kind)
    try:
        record: S = decode(item)
    except (msgspec.DecodeError, UnicodeError):
        return converted(kind, parsed(bytes(item), depth))
    check_nesting(free_values(record), depth)
    return record


def converted(kind: type[S], item: Json) -> S:
    """From an object that was parsed already."""
    try:
        return msgspec.convert(item, kind)
    except (msgspec.ValidationError, UnicodeError):
        pass
    record, fields, others = kind(), _fields(kind), {}
    for key, value in item.items():
        if key in fields:
            name, convert = fields[key]
            setattr(record, name, convert(value) if convert else value)
        else:
            others[key] = value
    record.others = values.rest(others)
    return record


@cache
def _decoding(kind: type[Shape]) -> tuple[Callable[[msgspec.Raw], Any], Callable[[Shape], Any]]:
    """The decoder, and what gives the values of a record that can be any JSON."""
    names = [field.name for field in msgspec.structs.fields(kind) if field.type is Json]
    return msgspec.json.Decoder(kind).decode, attrgetter("others", *names)


@cache
def _fields(kind: type[Shape]) -> dict[str, tuple[str, Callable[[Json], Any] | None]]:
    """Each key's field and converter."""
    return {
        field.encode_name: (field.name, getattr(field.type, "__metadata__", [None])[-1])
        for field in msgspec.structs.fields(kind)
        if field.name != "others"
    }
