"""The rebuilding process. It only reads the store, and closes it before it clusters.

On a Dask worker it is given a shipment, and needs no store.
"""

from pathlib import Path
from typing import TypeVar, cast

import msgspec
from msgspec import Raw, Struct

from formgrove.daemon.processes.children import answer_requests, lower_priority
from formgrove.daemon.rebuild.orders import Describe, DomainJob, SiteJob
from formgrove.daemon.store.file.opening import open_snapshot

# A process seldom does both kinds of job, and the other's imports would slow its start.
# So each is imported where it is used.

Snapshot = TypeVar("Snapshot", bound=Struct)


class Shipment(Struct, tag=True):
    """A job with its snapshot of the store, for a Dask worker, which can't open the store."""

    job: DomainJob | SiteJob
    snapshot: Raw


def pack(job: DomainJob | SiteJob) -> bytes:
    """Read a job's snapshot, and encode the two as a `Shipment`."""
    snapshot = Raw(msgspec.msgpack.encode(_read_snapshot(job)))
    return msgspec.msgpack.encode(Shipment(msgspec.structs.replace(job, folder=""), snapshot))


def build(request: DomainJob | SiteJob | Shipment | Describe) -> object:
    """Run one job, and return its `BuiltDomains` or `BuiltTree`, or the described domains."""
    if isinstance(request, Describe):
        from formgrove.daemon.rebuild.domains import describe_domains

        return describe_domains(request)
    job = request.job if isinstance(request, Shipment) else request
    if isinstance(job, DomainJob):
        from formgrove.daemon.rebuild.domains import DomainSnapshot, build_domains

        return build_domains(job, _snapshot(request, DomainSnapshot))

    from formgrove.daemon.rebuild.sites import SiteSnapshot, build_tree

    return build_tree(job, _snapshot(request, SiteSnapshot))


def _snapshot(request: DomainJob | SiteJob | Shipment, kind: type[Snapshot]) -> Snapshot:
    if isinstance(request, Shipment):
        return msgspec.msgpack.decode(request.snapshot, type=kind)
    return cast(Snapshot, _read_snapshot(request))


def _read_snapshot(job: DomainJob | SiteJob) -> Struct:
    if isinstance(job, DomainJob):
        from formgrove.daemon.rebuild.domains import read_domain_snapshot

        with open_snapshot(Path(job.folder)) as db:
            return read_domain_snapshot(db, job.by_meaning)

    from formgrove.daemon.rebuild.sites import read_site_snapshot

    with open_snapshot(Path(job.folder)) as db:
        return read_site_snapshot(db, job.site_id)


if __name__ == "__main__":
    lower_priority()
    answer_requests(DomainJob | SiteJob | Shipment | Describe, build)  # type: ignore[arg-type]
