"""Small conversions between values and text that commands, comments and pages share."""

import json
import re
from collections.abc import Iterable, Sequence

# C0 and C1 controls, line and paragraph separators, bidirectional overrides, lone surrogates.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SHARE = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?) ?(%?)")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_VERDICT_LETTERS = {"C": "correct", "I": "incorrect", "P": "partly correct", "N": "no answer"}
_MOST_FORKS, _LEAST_SHOWN = 8, 6  # The places that a cut name shows, and the characters of each.
FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")
SHORTEST_HASH = 7
TIME_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:[T_ -]?(\d\d)([-_.:]?)(\d\d)(?:\6(\d\d))?(Z)?)?(?!\d)"
)


def same_commit(one: str | None, other: str | None) -> bool:
    """Some tools record a short hash."""
    if not one or not other:
        return False
    short, full = sorted((one.lower(), other.lower()), key=len)
    return short == full or (len(short) >= SHORTEST_HASH and full.startswith(short))


def one_line(text: str | None, limit: int | None = None) -> str:
    """Users' text on one line, with no control character, clipped to `limit` characters."""
    line = text or ""
    if line.isprintable() and "  " not in line:  # Its only white space is then single spaces.
        line = line.strip()
    else:
        line = " ".join(_CONTROLS.sub(" ", line).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quoted(value: object, limit: int = 60) -> str:
    """A value for a message. Its ellipsis lets redaction find a credential that was cut short."""
    return one_line(repr(value), limit)


def common_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many characters, or words, the two start with in common."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def name_among(name: str | None, others: Iterable[str | None], limit: int) -> str:
    """A name in about `limit` characters that still show where it differs from the others."""
    line = one_line(name)
    if len(line) <= limit:
        return line
    forks = {common_length(line, one_line(other)) for other in others if other != name}
    hidden = sorted(fork for fork in forks if fork >= limit // 2)[-_MOST_FORKS:]
    if max(forks, default=0) < limit - _LEAST_SHOWN:
        return one_line(line, limit)
    shown, end = line[: limit // 2], limit // 2
    width = max(limit // 2 // max(len(hidden), 1), _LEAST_SHOWN)
    for fork in hidden:
        start = max(end, min(fork - width // 3, len(line) - width))
        shown += ("…" if start > end else "") + line[start : fork + width]
        end = fork + width
    return shown + ("…" if end < len(line) else "")


def as_text(value: object) -> str:
    """A JSON value: text as it is, anything else as JSON."""
    return value if isinstance(value, str) else _as_json(value)


def counted(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def parse_share(typed: str) -> float:
    """20%, 20 and 0.2 all mean a fifth. Raises `ValueError` for what is no number."""
    match = _SHARE.fullmatch(typed.strip())
    if not match:
        raise ValueError(f"{typed!r} is not a share. Write it like 20% or 0.2.")
    number = float(match[1])
    return number / 100 if match[2] or number > 1 else number


def parse_pass_rate(typed: str) -> float:
    if (share := parse_share(typed)) > 1:
        raise ValueError("A pass rate is at most 100%.")
    return share


def parse_increase(typed: str) -> float:
    """Refuses a number such as 2, which could mean 2% or twice as much again."""
    share = parse_share(typed)
    if "%" not in typed and 1 <= float(typed) < 5:
        raise ValueError(f"Write {typed}% or {float(typed):.0%}, whichever is meant.")
    return share


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # Rounding must not hide that something failed, or that something passed.
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{shown:.1%}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "–"
    if abs(amount) >= 1 or float(_significant(amount)) == round(amount, 2):
        return f"${amount:,.2f}"
    return f"${_significant(amount)}"


def seconds(duration: float | None) -> str:
    return "–" if duration is None else f"{decimal(duration)} s"


def decimal(value: float | None) -> str:
    """A score or another measure, to three significant digits or to the unit."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else _significant(value)


def score_words(raw_value: str | None, value: float | None) -> str:
    """A score as it is shown. Inspect's letters have a number only where they are verdicts."""
    if raw_value and value is not None:
        return _VERDICT_LETTERS.get(raw_value, raw_value)
    return raw_value or decimal(value)


def decimals_apart(one: float | None, other: float | None) -> tuple[str, str]:
    """As `decimal`, with the digits that show which is larger: a score of 0.69996, and 0.7."""
    if one is None or other is None or one == other or decimal(one) != decimal(other):
        return decimal(one), decimal(other)
    digits = max(4, len(f"{abs(one):.0f}"))
    while f"{one:.{digits}g}" == f"{other:.{digits}g}":
        digits += 1
    first, second = (f"{float(f'{value:.{digits}g}'):,}" for value in (one, other))
    return first.removesuffix(".0"), second.removesuffix(".0")


def _significant(value: float) -> str:
    if 0 < abs(value) < 1e-7:
        return f"{value:.3g}"
    return f"{float(f'{value:.3g}') + 0:.10f}".rstrip("0").rstrip(".")


def spreadsheet_safe(cell: object) -> object:
    """A CSV cell that a spreadsheet cannot take for a formula. Numbers stay as they are."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_START):
        return f"'{cell}"
    return cell
