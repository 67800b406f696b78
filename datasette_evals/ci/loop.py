"""One job's steps, in order. Whatever fails on the way, the job ends with a comment."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from .. import reviews, themes
from ..api import Evals
from ..errors import EvalsError
from ..importing.importer import import_paths
from ..importing.options import ImportOptions
from ..importing.report import Report
from ..reports.comment import code, comment, database_url
from ..reviews.adding import add_files
from ..text import counted
from . import revisions, site
from .describing import jobs_in
from .git import Checkout, GitFailed, Scratch
from .history import BRANCH, INDEX_BRANCH, HistoryBranch, unreadable_history
from .hosts.api import ApiFailed
from .hosts.base import Host
from .job import Revision
from .window import Window

_USUAL_MAIN_BRANCHES = ("main", "master")
_FAULTS = (EvalsError, sqlite3.DatabaseError, OSError)
_IDS_A_FILE = 10_000_000
_CAUSE_LENGTH, _MOST_CAUSES = 400, 6


@dataclass(frozen=True)
class JobRequest:
    paths: Sequence[str]
    revision: Revision
    options: ImportOptions
    policy: Path | None = None
    evals_status: str = "success"
    save: bool = True
    themes: bool = True
    publish: bool = False
    site_folder: Path | None = None
    site_url: str | None = None
    last: int = 50
    with_notes: bool = False


@dataclass(frozen=True)
class JobProblem:
    what: str  # A sentence that this package wrote, and so is safe as Markdown.
    cause: str = ""  # May hold users' text, and so is shown as code.
    fails: bool = False

    def markdown(self) -> str:
        causes = [code(line, _CAUSE_LENGTH) for line in self.cause.splitlines()[:_MOST_CAUSES]]
        return "> " + "\\\n> ".join([f"**{self.what}**" if self.fails else self.what, *causes])


@dataclass(frozen=True)
class JobResult:
    passed: bool
    comment: str
    problems: list[JobProblem]


def run(
    request: JobRequest,
    checkout: Checkout,
    host: Host,
    folder: Path,
    imported: Callable[[Path, Report, ImportOptions], None],
) -> JobResult:
    """`folder` is for scratch files. `imported` is told what became of the job's own files."""
    loop = _Loop(request, checkout, host, folder)
    problems = loop.problems
    try:
        passed, verdict = loop.judge(imported)
        blocks = [verdict, *(problem.markdown() for problem in problems)]
        if any(problem.fails for problem in problems):
            passed, blocks = False, ["### 🔴 The job fails", *blocks[1:], verdict]
    except _FAULTS as error:
        problems.insert(0, JobProblem("Nothing was judged, so the check fails.", str(error), True))
        heading = f"### 🔴 Could not judge {code((loop.revision.commit or '')[:7])}"
        passed, blocks = False, [heading, *(problem.markdown() for problem in problems)]
    outcome = JobResult(passed, "\n\n".join(blocks), problems)
    try:
        host.post(loop.revision, outcome.comment)
    except ApiFailed as error:
        problems.append(JobProblem("The comment was not posted.", str(error)))
    return outcome


class _Loop:
    def __init__(self, request: JobRequest, checkout: Checkout, host: Host, folder: Path) -> None:
        self.request, self.checkout, self.host, self.folder = request, checkout, host, folder
        self.revision = revisions.tested(request.revision, host.revision, checkout)
        self.git = self._repository("git")
        self.history = HistoryBranch(self.git, folder / "history")
        self.job, self.results = folder / "job.db", folder / "results.db"
        self.problems: list[JobProblem] = []
        self.may_write = request.save and host.may_write
        self.main_branch: str | None = None
        self.own_name = self.job.name  # Becomes the file's name on the branch once it is saved.
        self.merged: set[str] = set()

    def _repository(self, name: str) -> Scratch:
        host = self.host
        return Scratch(self.folder / name, self.checkout, host.remote_url, host.git_settings)

    @property
    def main_branches(self) -> Sequence[str]:
        return [self.main_branch] if self.main_branch else _USUAL_MAIN_BRANCHES

    def judge(self, imported: Callable[[Path, Report, ImportOptions], None]) -> tuple[bool, str]:
        if (status := self.request.evals_status) != "success":
            raise EvalsError(f"The job that runs the evals ended with {status!r}. See its log.")
        self._read_history()
        self._import(imported)
        if self.request.themes and themes.is_installed():
            self._find_themes()
        self._save()
        self._merge_for_gate()
        self.problems += _add_reviews(self.results)
        url = self._publish()
        commit, branch = self.revision.commit, self.revision.branch
        with Evals(self.results).checking(
            commit=commit, branch=branch, policy=self.request.policy
        ) as check:
            return not check.fails, comment(check, url and database_url(url, self.results))

    def _read_history(self) -> None:
        try:
            self.history.refresh()
            self.main_branch = self.request.options.main_branch or self.host.main_branch
            # A bare repository's HEAD often names master while everyone pushes to main.
            if not self.main_branch and (name := self.git.default_branch()) != "master":
                self.main_branch = name
        except GitFailed as error:
            raise EvalsError(f"The branch {BRANCH} could not be fetched.\n{error}") from None
        asked = self.revision.base_commit
        self.revision = revisions.placed(
            self.revision, self.main_branches, self.history.jobs, self.checkout, self.git
        )
        if asked and (found := self.revision.base_commit) and found != asked:
            self.problems.append(
                JobProblem(
                    f"The history has no job for the base commit {code(asked[:7])}, so the "
                    f"baseline is that of {code(found[:7])}, the nearest commit before it."
                )
            )

    def _import(self, imported: Callable[[Path, Report, ImportOptions], None]) -> None:
        options = replace(
            self.request.options,
            commit=self.revision.commit,
            branch=self.revision.branch,
            base_commit=self.revision.base_commit,
            pr=self.revision.pr,
            main_branch=self.main_branch,
        )
        report = import_paths(self.request.paths, self.job, options)
        imported(self.job, report, options)
        if report.rejected:
            causes = [f"{path}: {cause}" for path, cause in report.rejected]
            raise EvalsError("\n".join([f"{counted(len(causes), 'file')} not read:", *causes]))
        if not report.outcomes:
            paths = ", ".join(self.request.paths)
            raise EvalsError(f"No run was found in {paths}. Check where the evals write theirs.")

    def _find_themes(self) -> None:
        """Themes are saved with the job, so they keep their names and later jobs can reuse them."""
        try:
            self._merge_for_gate()
            themes.find_themes(self.results, os.environ.get(themes.MODEL_VARIABLE))
            themes.copy_themes(self.results, self.job)
        except EvalsError as error:
            self.problems.append(JobProblem("Failures were not grouped by meaning.", str(error)))

    def _save(self) -> None:
        if not self.may_write:
            return
        try:
            self.own_name = self.history.add(self.job, self.revision.commit or "")
        except GitFailed as error:
            # Later changes are judged against main's jobs, so losing one must not go unseen.
            is_main = self.revision.branch in self.main_branches
            what = f"This job could not be added to the branch {BRANCH}."
            self.problems.append(JobProblem(what, str(error), fails=is_main))
        if cause := self.history.index_refusal:
            what = f"The branch {INDEX_BRANCH} was refused, so each job reads the whole history."
            self.problems.append(JobProblem(what, cause))

    def _window(self) -> Window:
        self.history.refuse_unreadable()
        saved = [job for job in self.history.jobs if job.file != self.own_name]
        return Window([*saved, *jobs_in(self.job, self.own_name)], self.main_branches)

    def _merge_for_gate(self) -> None:
        names = self._window().files_for_gate(self.revision.commit or "", self.revision.branch)
        self._merge(names - self.merged, self.results)
        self.merged |= names

    def _merge(self, names: set[str], target: Path) -> None:
        """A row gets the same id in every job, so a link to it outlives the site that gave it."""
        self.history.fetch(names - {self.own_name})
        for name in sorted(names, key=self.history.number_of):
            offset = (self.history.number_of(name) - 1) * _IDS_A_FILE
            options = ImportOptions(main_branch=self.main_branch, id_offset=offset)
            with (
                nullcontext(self.job) if name == self.own_name else self.history.file(name) as path
            ):
                for _, cause in import_paths([str(path)], target, options).rejected:
                    raise unreadable_history({name: cause})

    def _publish(self) -> str | None:
        """Gives the site's address, if links to this job's runs will work there."""
        request = self.request
        try:
            if request.site_folder:
                self._write_site(request.site_folder)
            if not request.publish:
                return request.site_url if request.site_folder else None
            if not self.may_write:
                return None
            message = f"Publish the runs up to {self.revision.commit}"
            git = self._repository("site-git")
            site.push_site(git, self.folder / "site", self._write_site, message)
            served = self.host.serve_site(site.BRANCH, request.site_url)
        except _FAULTS as error:
            what = "The site was not published, so this comment has no links."
            self.problems.append(JobProblem(what, str(error)))
            return None
        if served.note:
            self.problems.append(JobProblem(served.note))
        return served.url

    def _write_site(self, folder: Path) -> None:
        from ..publish import site
        from ..publish.choosing import Choice
        from ..publish.site_database import create_without_search

        self.history.refresh()
        names = self._window().files_for_site(self.request.last)
        is_cut = any(job.file not in names for job in self.history.jobs)
        choice = Choice(
            last=self.request.last,
            with_baselines=True,
            with_notes=self.request.with_notes,
            source_is_cut=is_cut,
        )
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            source = Path(scratch, self.results.name)
            create_without_search(source)
            self._merge(names, source)
            _add_reviews(source)
            site.publish(site.SiteOptions(source, folder, choice, keep_case_ids=True))


def _add_reviews(target: Path) -> list[JobProblem]:
    """Reads the reviews file of the working folder. Reviews change no verdict."""
    file = Path(reviews.FILE_NAME)
    try:
        left_out = add_files(target, [file]).left_out if file.exists() else []
    except EvalsError as error:
        return [JobProblem("The reviews were not read.", str(error))]
    return [JobProblem("Some reviews were left out.", "\n".join(left_out))] if left_out else []
