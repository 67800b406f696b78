"""Replaces a folder, and is killed at the Nth thing that it does to the file system."""

import os
import sys
from itertools import count
from pathlib import Path

from datasette_evals.publish import output_folder

output, moment = Path(sys.argv[1]), int(sys.argv[2])
moments = count()


def die_at_the_moment(event, _):
    if event.startswith(("open", "os.", "shutil.", "ctypes.")) and next(moments) == moment:
        os._exit(9)  # As with kill -9, no handler and no `finally` runs.


sys.addaudithook(die_at_the_moment)
with output_folder.replacing(output) as draft:
    (draft.site / "-" / "site").mkdir(parents=True)
    for name in ("index.html", "-/site/data"):
        (draft.site / name).write_text(sys.argv[3])
