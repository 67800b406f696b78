"""Keeps the last few large answers, since a reader goes from page to page about the same runs."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_MOST_ANSWERS = 8
_MOST_RESULTS = 150_000  # A comparison takes about 2 KB for each of its head's results.


class RecentAnswers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Hashable, tuple[int, Any]] = {}  # The one that was used last comes last.

    def get(self, question: Hashable, results: int, work_out: Callable[[], Answer]) -> Answer:
        """`results` says how many results the answer holds in memory.

        The newest answer is kept at any size.
        """
        entry = self._kept.get(question) or (results, work_out())
        with self._lock:
            kept = self._kept
            kept.pop(question, None)
            while len(kept) >= _MOST_ANSWERS or (kept and results > self._room()):
                del kept[next(iter(kept))]
            kept[question] = entry
        answer: Answer = entry[1]
        return answer

    def _room(self) -> int:
        return max(0, _MOST_RESULTS - sum(results for results, _ in self._kept.values()))
