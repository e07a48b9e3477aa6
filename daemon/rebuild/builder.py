"""The rebuilding process. It only reads the store, and closes it before it clusters."""

import os
from pathlib import Path

from formgrove.daemon.children import answer_requests
from formgrove.daemon.rebuild.jobs import BuiltDomains, BuiltTree, DomainJob, SiteJob
from formgrove.daemon.store.opening import open_snapshot

_NICENESS = 5


def build(job: DomainJob | SiteJob) -> BuiltDomains | BuiltTree:
    # Each process does one kind of job, and the other's imports would slow its start.
    if isinstance(job, DomainJob):
        from formgrove.daemon.rebuild.domains import build_domains, read_domain_snapshot

        with open_snapshot(Path(job.folder)) as db:
            sources = read_domain_snapshot(db)
        return build_domains(job, sources)

    from formgrove.daemon.rebuild.sites import build_tree, read_site_snapshot

    with open_snapshot(Path(job.folder)) as db:
        pages = read_site_snapshot(db, job.site_id)
    return build_tree(job, pages)


if __name__ == "__main__":
    os.nice(_NICENESS)
    answer_requests(DomainJob | SiteJob, build)  # type: ignore[arg-type]
