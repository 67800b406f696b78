"""What a file's name says about its run."""

import re
from datetime import datetime, timezone

_TIME_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:[T_ -]?(\d\d)([-_.:]?)(\d\d)(?:\6(\d\d))?(Z)?)?(?!\d)"
)


def time_in_name(file_name: str) -> datetime | None:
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
