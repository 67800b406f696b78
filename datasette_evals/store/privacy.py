"""Keeps local paths and credentials out of a database that gets published."""

import re

from ..model import Json

_ABSOLUTE = re.compile(r"(file://)?(/|[A-Za-z]:/)")
_FOLDER = r"""[^\s/\\'"()<>|:*?]+"""
_ROOTS = (
    "home|Users|root|tmp|var|opt|usr|mnt|srv|private|nix|app|work|workspace|workspaces|builds|"
    "github|__w|runner|Volumes|Library|content|kaggle"
)
_CODE = "py|js|mjs|cjs|ts|tsx|yaml|yml"
# The folders of a local path, up to its last name. "/v1/chat/completions" is not one.
_LOCAL_FOLDERS = re.compile(
    rf"""(?<![\w.~/\\:…-])(?:
        (?:file://)?/?[A-Za-z]:[\\/]+(?:[^/\\'"<>|:*?\n]+[\\/]+)+
      | file:///(?:{_FOLDER}/)+
      | /(?:home|Users)/[^/\n'":]+/(?:{_FOLDER}/)*
      | /(?:{_ROOTS})/(?:{_FOLDER}/)*
      | /(?:{_FOLDER}/)+(?={_FOLDER}\.(?:{_CODE})\b)
    )""",
    re.VERBOSE,
)
_SECRET_NAME = re.compile(
    r"(api.?key|secret(.?access)?(.?key)?|password|passwd|authorization|credentials?|private.?key"
    r"|(access|auth|api|bearer|hf|refresh|session).?token|^token)$",
    re.IGNORECASE,
)


def without_local_paths(text: str | None) -> str | None:
    """`/home/ana/app/run.py` becomes `…/run.py`, wherever it stands in the text."""
    if text and ("/" in text or "\\" in text):
        return _LOCAL_FOLDERS.sub("…/", text)
    return text


def relative_path(path: str | None) -> str | None:
    """A source path with forward slashes. Of an absolute one, the last folder and name remain."""
    if not path:
        return None
    path = path.replace("\\", "/")
    if _ABSOLUTE.match(path):
        *folders, name = [part for part in _ABSOLUTE.sub("", path, 1).split("/") if part] or [""]
        is_home = len(folders) == 2 and folders[0] in ("home", "Users")
        return "/".join([name] if is_home else [*folders[-1:], name])
    return path.removeprefix("./")


def publishable(value: Json) -> Json:
    """A run's parameters or details, without local paths and without values named as secrets."""
    if isinstance(value, dict):
        return {
            key: "[redacted]" if item and _SECRET_NAME.search(key) else publishable(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [publishable(item) for item in value]
    return without_local_paths(value) if isinstance(value, str) else value
