"""Keeps local paths and credentials out of a database that gets published."""

import re
from functools import lru_cache

from .model import Json

_ABSOLUTE = re.compile(r"(file://)?(/|[A-Za-z]:/)")
_FOLDER = r"""[^\s/\\'"()<>|:*?]+"""
_ROOTS = "root|tmp|var|opt|usr|mnt|srv|private|nix|workspaces?|builds|github|__w|Volumes|kaggle"
_SUFFIXES = "py|ipynb|[mc]?js|tsx?|ya?ml|toml|jsonl?|csv|txt|db|parquet|gguf|safetensors|bin|pt"
# The folders of a local path, up to its last name. "/v1/chat/completions" is not one.
_LOCAL_FOLDERS = re.compile(
    rf"""(?<![\w.~/\\:…-])(?:
        (?:file://)?/?[A-Za-z]:[\\/]+(?:[^/\\'"<>|:*?\n]+[\\/]+)+
      | file:///(?:{_FOLDER}/)+
      | /(?:home|Users)/(?:[^/\n'":]+/(?:{_FOLDER}/)*|{_FOLDER})
      | /(?:{_ROOTS})/(?:{_FOLDER}/)*
      | /(?:{_FOLDER}/)+(?={_FOLDER}\.(?:{_SUFFIXES})\b)
    )""",
    re.VERBOSE,
)
# A name that may be a secret's, such as `openai_key` or `answer_key`, and one that surely is.
_SUSPECT_NAME = re.compile(
    r"(?i)secret|passw|credential|api.?key|authoriz|bearer|cookie|(^|[_-])(key|token|auth|pat|dsn)$"
    r"|(?-i:[a-z](Key|Token)$)"
)
_SECRET_NAME = re.compile(
    r"(?i)(api.?key|secret(.?access)?(.?key)?|password|passwd|authorization|credentials?"
    r"|private.?key|(access|auth|api|bearer|hf|refresh|session).?token)$"
)
_TOKEN = re.compile(r"(?=\D*\d)[\w./+=:-]{16,}", re.ASCII)
_ASSIGNED_SECRET = re.compile(
    r"(?i)((?:api.?key|[?&_-]key|token|passw(?:or)?d|secret|sig)=)[^&;\s]+"
)
_URL = re.compile(r"\b([a-z][a-z0-9+]{1,15}://)(?:[^/\s]*@)?([^?#\s]*)(\S*)")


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


def publishable_name(name: str) -> str:
    """A suite, model or variant. Two checkpoints often differ only in their last folder."""
    is_path = _ABSOLUTE.match(name.replace("\\", "/"))
    return (relative_path(name) if is_path else without_local_paths(name)) or name


@lru_cache(maxsize=4096)
def may_be_secret(name: str) -> bool:
    """For a tool's saved configuration, from which anything doubtful is left out."""
    return _SUSPECT_NAME.search(name) is not None


def without_credentials(address: str) -> str:
    """Drops the user, the password and the query from any URL."""
    return _URL.sub(r"\1\2", address)


def publishable(value: Json) -> Json:
    """Parameters or metadata that a user chose to record, less local paths and evident secrets."""
    if isinstance(value, dict):
        return {
            key: "[redacted]" if _is_secret(key, item) else publishable(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [publishable(item) for item in value]
    if not isinstance(value, str):
        return value
    if "=" in value:
        value = _ASSIGNED_SECRET.sub(r"\1[redacted]", value)
    return without_local_paths(_URL.sub(r"\1\2\3", value) if "@" in value else value)


def _is_secret(name: str, value: Json) -> bool:
    if not value or not isinstance(value, str | dict) or not may_be_secret(name):
        return False
    return bool(_SECRET_NAME.search(name) or (isinstance(value, str) and _TOKEN.fullmatch(value)))
