"""Kinds of option that several commands take."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from ..errors import Unreadable
from ..readers.values import moment

DATABASE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Time(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "time"

    def convert(self, value: Any, param: Any, ctx: Any) -> datetime | None:
        try:
            return moment(value)
        except Unreadable as error:
            self.fail(str(error), param, ctx)


TIME = _Time()


def optional_text(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    """An empty value means none, as CI passes one for a variable that is not set."""
    return (given or "").strip() or None
