"""Files that stand beside run files whatever the tool, and hold no run."""

from ..errors import NoRuns
from .source import Source


def refuse_side_file(source: Source) -> None:
    name = source.name.lower()
    if name.endswith(("-wal", "-shm", "-journal")):
        raise NoRuns("a working file of a SQLite database")
    if name.endswith(".lock") or name.startswith(("~$", ".~lock.")):
        raise NoRuns("a lock file")
    if name == ".ds_store" or (name.startswith("._") and source.head.startswith(b"\0\5\x16\7")):
        raise NoRuns("macOS file attributes")
    if name == ".deepeval-cache.json":  # By name too, as it is empty between runs.
        raise NoRuns("deepeval's metric cache")
