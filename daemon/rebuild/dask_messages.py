"""What the daemon, its Dask client and the workers say to each other."""

from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.daemon.rebuild.orders import DomainJob, SiteJob


class Order(Struct):
    """A job to submit, under its Dask task's key."""

    key: str
    job: DomainJob | SiteJob
    timeout: float


class Round(Struct):
    """New orders, if any, and a request for the outcomes of earlier ones."""

    address: str
    orders: list[Order]


class Outcome(Struct):
    """How one order ended: why it failed, or its encoded result."""

    key: str
    failure: str = ""
    built: bytes = b""


class Progress(Struct):
    """The reply to a `Round`: the cluster's threads, and the orders that have ended."""

    threads: int
    outcomes: list[Outcome]
    outage: str = ""
    """Why the cluster as a whole can't be used. Every open order is then lost."""


TaskResult: TypeAlias = tuple[Literal["built", "failed", "unfit"], str, bytes]
"""How a task ended, why, and what it built. Any two versions must agree on this."""
