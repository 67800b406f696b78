"""Gives every run a time: from its content, its file's name, an option, or the import."""

import re
from datetime import datetime, timezone

from ..store.stage import TimeQuality
from .options import ImportOptions

_TIME_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:[T_ -]?(\d\d)([-_.:]?)(\d\d)(?:\6(\d\d))?(Z)?)?(?!\d)"
)


def time_of(
    in_content: datetime | None, file_name: str, options: ImportOptions, now: datetime
) -> tuple[datetime, TimeQuality]:
    if in_content:
        moment, qualities = in_content, (TimeQuality.CONTENT, TimeQuality.CONTENT_WITH_ZONE)
    elif in_name := _time_in_name(file_name):
        moment, qualities = in_name, (TimeQuality.NAME, TimeQuality.NAME_WITH_ZONE)
    elif options.started_at:
        moment, qualities = options.started_at, (TimeQuality.OPTION, TimeQuality.OPTION)
    else:
        return now, TimeQuality.IMPORT
    zone = moment.tzinfo or options.timezone
    return moment.replace(tzinfo=zone or timezone.utc), qualities[zone is not None]


def _time_in_name(file_name: str) -> datetime | None:
    for match in _TIME_IN_NAME.finditer(file_name):
        year, month, day, hour, minute, second = (
            int(n or 0) for n in match.group(1, 3, 4, 5, 7, 8)
        )
        zone = timezone.utc if match[9] else None
        for time_of_day in ((hour, minute, second), (0, 0, 0)):  # The rest may be a build number.
            try:
                return datetime(year, month, day, *time_of_day, tzinfo=zone)
            except ValueError:
                continue
    return None
