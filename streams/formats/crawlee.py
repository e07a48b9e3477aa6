"""The files that Crawlee keeps beside the items of its datasets."""

from pathlib import Path

_OTHER_STORES = ("request_queues", "key_value_stores")


def is_crawlee_state(path: Path, root: Path) -> bool:
    """Whether a file that was found under `root` is Crawlee's own, and holds no page."""
    store = path.parent.parent
    return path != root and (
        path.name.endswith("__metadata__.json")
        or (store.name in _OTHER_STORES and store.parent.is_relative_to(root))
    )
