"""Kinds of option that several commands take."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click

from ..errors import Unreadable
from ..readers.values import moment
from ..text import parse_share

DATABASE = click.Path(exists=True, dir_okay=False, path_type=Path)
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}


class _Time(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "time"

    def convert(self, value: Any, param: Any, ctx: Any) -> datetime | None:
        try:
            return moment(value)
        except Unreadable as error:
            self.fail(str(error), param, ctx)


class _Share(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "share"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        try:
            return parse_share(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


class _Age(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "age"

    def convert(self, value: Any, param: Any, ctx: Any) -> timedelta:
        match = re.fullmatch(r"(\d{1,4}) ?([hdwy])", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is not an age. Write it like 12h, 90d, 8w or 1y.", param, ctx)
        return int(match[1]) * timedelta(hours=_HOURS[match[2]])


TIME, SHARE, AGE = _Time(), _Share(), _Age()


def optional_text(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    """An empty value means none, as CI passes one for a variable that is not set."""
    return (given or "").strip() or None
