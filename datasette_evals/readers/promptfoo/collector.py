"""The results of one run: a test a row, and a prompt on a provider a column."""

from dataclasses import replace

from ...digests import content_digest
from ...model import Case, JsonObject, Result, Run, Score
from ..values import count
from .assertions import scores_as_saved
from .file_references import shorten_references
from .results import case_of, rendered_prompt, result_of
from .variants import PromptColumn, Variant, column_of, name_variants


class ResultCollector:
    """Collects a run's results a row at a time, and names their variants at the end."""

    def __init__(self) -> None:
        self.cells: list[tuple[tuple[int, int], PromptColumn, Result]] = []
        self.result_ids: dict[tuple[int, int], str] = {}
        self.unlabelled: set[str] = set()
        self._inputs: dict[tuple[int, int], str | None] = {}
        self._as_saved: dict[int, list[Score]] = {}
        self._test: JsonObject = {}
        self._case = Case(None, None)

    def is_of_another_run(self, row: JsonObject) -> bool:
        """Versions that give results no id append each run to the file; people join files too."""
        place = _place(row)
        if place not in self._inputs or not row.get("id"):
            return place in self._inputs
        same_case = case_of(row, row.get("testCase") or {}).input == self._inputs[place]
        return same_case and row["id"] != self.result_ids.get(place)

    def add(self, row: JsonObject, test: JsonObject) -> None:
        column, place = column_of(row), _place(row)
        # A test's results stand together, one for each column.
        if not test.get("vars") or test != self._test:
            self._test, self._case = test, case_of(row, test)
        result = result_of(row, test, self._case)
        self.cells.append((place, column, result))
        if not row.get("id"):
            self._as_saved[id(result)] = scores_as_saved(row, result.status == "failed")
        if "testIdx" in row:
            self._inputs[place] = self._case.input
        if row.get("id"):
            self.result_ids.setdefault(place, str(row["id"]))
        if column.prompt_label and column.prompt_label == rendered_prompt(row):
            self.unlabelled.add(column.prompt_label)

    def finish(self) -> tuple[Run, dict[PromptColumn, Variant]]:
        variants = name_variants({column for _, column, _ in self.cells}, self.unlabelled)
        for _, column, result in self.cells:
            result.variant, _, result.provider, result.model = variants[column]
        shorten_references([result.case for _, _, result in self.cells])
        self.cells.sort(key=lambda cell: cell[0])  # Results are written as they finish.
        # JSON Lines have no run id, but share result ids with the JSON of the same run. The
        # first id written finds an earlier, shorter copy that lacked the first cell.
        places = [min(self.result_ids), next(iter(self.result_ids))] if self.result_ids else []
        ids = list(dict.fromkeys(self.result_ids[place] for place in places))
        return Run("promptfoo", [result for _, _, result in self.cells], ids=ids), variants

    def keyed(self, run: Run) -> Run:
        """Gives a finished run with no id a key that does not depend on how scores are arranged."""
        if not run.ids:
            saved = [replace(result, scores=self._as_saved[id(result)]) for result in run.results]
            run.content = content_digest(replace(run, results=saved))
        return run


def _place(row: JsonObject) -> tuple[int, int]:
    return count(row.get("testIdx")) or 0, count(row.get("promptIdx")) or 0
