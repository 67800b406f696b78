"""Cuts the site's database into the parts that a browser fetches, and puts it together again.

A part holds some pages of the SQLite file, which need not be neighbours there. Pages that are read
together share a part, and a part lasts from one publish to the next until one of its pages changes.
The layout of a page is described at https://www.sqlite.org/fileformat2.html#b_tree_pages
"""

import mmap
import struct
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import TypedDict

from ..sqlfiles import statements
from ..store import database
from .files import SiteFiles, address_of

# A browser fetches a whole part to read one page of it, but smaller parts make for more files.
PART_BYTES = 128 * 2**10

_SQL = statements(__file__, "publish.sql")
_FILE_HEADER = 100  # The bytes that come before the first page's own header.
_INTERIOR_KINDS = (2, 5)


class Layout(TypedDict):
    """As the browser gets it. A page that no part holds is all zeros."""

    name: str
    size: int
    pageSize: int
    parts: list[tuple[str, list[int]]]  # Each one's address and its pages' numbers, from 1.
    commonParts: int  # So many of the first parts are read by nearly every query.


def cut(path: Path, files: SiteFiles, previous: Layout | None) -> Layout:
    with database.reading(path) as conn:
        roots = [1, *(root for (root,) in conn.execute(_SQL["root_pages"]))]
        ((page_size,),) = conn.execute("pragma page_size")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        pages = _Pages(data, page_size, roots)
        parts = [
            (address, numbers)
            for address, numbers in (previous["parts"] if previous else ())
            if address_of(b"".join(map(pages.as_stored, numbers))) == address
            and files.keep(address)
        ]
        kept = {number for _, numbers in parts for number in numbers}
        new = []
        for group in pages.groups:
            left = [number for number in group if number not in kept]
            new += [left[at : at + pages.in_a_part] for at in range(0, len(left), pages.in_a_part)]
        with ThreadPoolExecutor(2) as pool:
            addresses = pool.map(lambda numbers: files.pack(pages.read(numbers), level=4), new)
        parts += zip(addresses, new, strict=True)
        # The browser fetches ahead in this order when a query reads a whole table.
        places = {number: place for place, number in enumerate(pages.in_order())}
        parts.sort(key=lambda part: places.get(part[1][0], 0))
        common = sum(places.get(numbers[0], 0) < len(pages.groups[0]) for _, numbers in parts)
        return Layout(
            name=path.name, size=len(data), pageSize=page_size, parts=parts, commonParts=common
        )


def assemble(layout: Layout, unpack: Callable[[str], bytes | None], target: Path) -> bool:
    """Writes the database as one file, and says whether every part was there."""
    size = layout["pageSize"]
    with target.open("wb") as file:
        file.truncate(layout["size"])
        for address, numbers in layout["parts"]:
            if (content := unpack(address)) is None:
                return False
            # Pages that are neighbours in the file too are written at once.
            for _, stretch in groupby(enumerate(numbers), lambda page: page[1] - page[0]):
                (place, number), *following = stretch
                file.seek((number - 1) * size)
                file.write(content[place * size : (place + 1 + len(following)) * size])
    return True


class _Pages:
    def __init__(self, data: mmap.mmap, size: int, roots: list[int]) -> None:
        self._data, self._size = data, size
        self.in_a_part = max(1, PART_BYTES // size)
        # Nearly every query reads the schema, small tables and the upper levels of large ones.
        common: list[int] = []
        self.groups = [common]
        for root in roots:
            level = [root]
            while children := [child for number in level for child in self._children(number)]:
                common += level
                level = children
            if root == 1 or len(level) < self.in_a_part / 2:
                common += level
            else:
                self.groups.append(level)
        self._in_trees = set(self.in_order())
        # What is left holds the ends of long rows, or is free. Deleting has zeroed free pages.
        others = set(range(1, len(data) // size + 1)) - self._in_trees
        self.groups.append(
            sorted(number for number in others if self.as_stored(number) != bytes(size))
        )

    def in_order(self) -> Iterator[int]:
        return (number for group in self.groups for number in group)

    def read(self, numbers: list[int]) -> bytes:
        return b"".join(map(self._without_leftovers, numbers))

    def as_stored(self, number: int) -> bytes:
        return self._data[(number - 1) * self._size : number * self._size]

    def _children(self, number: int) -> list[int]:
        header = _FILE_HEADER if number == 1 else 0
        if self._data[(number - 1) * self._size + header] not in _INTERIOR_KINDS:
            return []
        page = self.as_stored(number)
        cells, last_child = struct.unpack_from(">3xH3xI", page, header)
        starts = struct.unpack_from(f">{cells}H", page, header + 12)
        return [*(struct.unpack_from(">I", page, start)[0] for start in starts), last_child]

    def _without_leftovers(self, number: int) -> bytes:
        """When SQLite moves rows between pages it leaves copies in their unused space, even with
        secure_delete. Such a copy would outlive its row, so that space is zeroed."""
        if number not in self._in_trees:
            return self.as_stored(number)
        page, header = bytearray(self.as_stored(number)), _FILE_HEADER if number == 1 else 0
        kind, free_block, cells, first_cell = struct.unpack_from(">BHHH", page, header)
        gap = header + (12 if kind in _INTERIOR_KINDS else 8) + 2 * cells
        unused = [(gap, first_cell or self._size)]
        while free_block:
            following, length = struct.unpack_from(">HH", page, free_block)
            unused.append((free_block + 4, free_block + length))
            free_block = following
        for start, end in unused:
            page[start:end] = bytes(end - start)
        return bytes(page)
