"""Gives every run a time: from its content, its file's name, an option, or the import."""

from datetime import datetime, timezone

from ..readers.file_names import time_in_name
from ..store.stage import TimeQuality
from .options import ImportOptions


def time_of(
    in_content: datetime | None, file_name: str, options: ImportOptions, now: datetime
) -> tuple[datetime, TimeQuality]:
    if in_content:
        moment, qualities = in_content, (TimeQuality.CONTENT, TimeQuality.CONTENT_WITH_ZONE)
    elif in_name := time_in_name(file_name):
        moment, qualities = in_name, (TimeQuality.NAME, TimeQuality.NAME_WITH_ZONE)
    elif options.started_at:
        moment, qualities = options.started_at, (TimeQuality.OPTION, TimeQuality.OPTION)
    else:
        return now, TimeQuality.IMPORT
    zone = moment.tzinfo or options.timezone
    return moment.replace(tzinfo=zone or timezone.utc), qualities[zone is not None]
