"""Works out which code a job tested, and which earlier job it is judged against."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..errors import WrongUsage
from .git import Checkout, Scratch
from .job import Revision, SavedJob


def tested(of_options: Revision, of_host: Revision, checkout: Checkout) -> Revision:
    """The options come first, then the host's variables, then the checkout."""
    commit = of_options.commit or of_host.commit or checkout.commit("HEAD")
    branch = of_options.branch or of_host.branch or checkout.branch()
    if not commit or not branch:
        raise WrongUsage(
            f"The checkout is on no {'branch' if commit else 'commit'}. "
            "Say what was tested, with --commit and --branch."
        )
    base = of_options.base_commit or of_host.base_commit
    # Hosts write zeros where there is no previous commit.
    base = (checkout.commit(base) or base) if base and base.strip("0") else None
    return Revision(checkout.commit(commit) or commit, branch, base, of_options.pr or of_host.pr)


def placed(
    revision: Revision,
    main_branches: Collection[str],
    saved: Sequence[SavedJob],
    checkout: Checkout,
    scratch: Scratch,
) -> Revision:
    """Gives the job a base commit that has a job, where git knows of one."""
    if revision.pr and revision.branch in main_branches:
        # A pull request from main into another branch tests a merge that main does not hold.
        revision = replace(revision, branch=f"pull/{revision.pr}")
    start = revision.base_commit
    if start:
        known = {job.commit for job in saved}
        # The job of main's previous commit may still be running. It keeps its place all the same.
        if start in known or revision.branch in main_branches:
            return revision
    else:
        for job in saved:
            if job.base_commit and (job.commit, job.branch) == (revision.commit, revision.branch):
                return replace(revision, base_commit=job.base_commit)
        known = {job.commit for job in saved if job.branch in main_branches} - {revision.commit}
        start = revision.commit
    if not start or not known:
        return revision
    nearest = next((commit for commit in checkout.ancestors(start) if commit in known), None)
    if not nearest and (checkout.is_shallow() or not checkout.commit(start)):
        nearest = next((one for one in scratch.fetch_ancestors(start) if one in known), None)
    return replace(revision, base_commit=nearest or revision.base_commit)
