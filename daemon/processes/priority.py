"""Letting ingestion and queries have the processor before background work does."""

import os
import time
from pathlib import Path

# Against a busy process this gets a quarter of a core, so a rebuild ends under any load.
NICENESS = 5
_AUTOGROUP = Path("/proc/self/autogroup")
_TRIES = 50


def lower_priority(by: int = NICENESS) -> None:
    niceness = os.nice(by)
    # Linux shares the processor among sessions first, and a process's niceness counts only
    # within its own. Each child is alone in its session, so that must be made nice too.
    if os.getsid(0) == os.getpid():
        _set_session_niceness(niceness)


def _set_session_niceness(niceness: int) -> None:
    for _ in range(_TRIES):
        try:
            _AUTOGROUP.write_text(str(niceness))
        except BlockingIOError:  # The kernel takes ten such writes a second, from all processes.
            time.sleep(0.1)
        except OSError:  # No autogroups here, or none that may be changed.
            return
        else:
            return
