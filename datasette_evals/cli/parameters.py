"""Kinds of option that several commands take."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from ..errors import Unreadable
from ..policy import FILE_NAME
from ..readers.values import moment
from ..text import parse_increase, parse_pass_rate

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

    def __init__(self, parse: Callable[[str], float]) -> None:
        self.parse = parse

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        try:
            return self.parse(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


class _Age(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "age"

    def convert(self, value: Any, param: Any, ctx: Any) -> timedelta:
        match = re.fullmatch(r"(\d{1,4}) ?([hdwy])", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is not an age. Write it like 12h, 90d, 8w or 1y.", param, ctx)
        return int(match[1]) * timedelta(hours=_HOURS[match[2]])


TIME, AGE = _Time(), _Age()
PASS_RATE, INCREASE = _Share(parse_pass_rate), _Share(parse_increase)

policy_option = click.option(
    "--policy",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"The team's rules [{FILE_NAME} in this folder, if there is one].",
)


def optional_text(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    """An empty value means none, as CI passes one for a variable that is not set."""
    return (typed or "").strip() or None


def site_url(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    url = optional_text(context, option, url)
    if url and (not url.startswith(("https://", "http://")) or "?" in url or "#" in url):
        raise click.BadParameter("Give the address of the site's front page, starting https://.")
    return url and quote(url.rstrip("/"), safe="/:%~@+,=[]")
