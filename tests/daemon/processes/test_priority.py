import asyncio
import os
from contextlib import aclosing
from pathlib import Path

import psutil

from formgrove.daemon.rebuild.executors import LocalProcesses
from formgrove.daemon.rebuild.orders import BuiltDomains, DomainJob
from formgrove.daemon.settings import Recipe
from tests.daemon.rebuild.test_generations import add
from tests.daemon.store.crawling import page


def test_a_rebuilding_process_is_nicer_than_the_daemon_and_so_is_its_session(tmp_path):
    async def scenario():
        before = set(psutil.Process().children())
        async with aclosing(LocalProcesses()) as executor:
            await executor.build(DomainJob(str(tmp_path), Recipe()), BuiltDomains, 60)
            [child] = set(psutil.Process().children()) - before
            assert child.nice() > os.nice(0)
            if (autogroup := Path(f"/proc/{child.pid}/autogroup")).exists():
                assert autogroup.read_text().split()[-1] == str(child.nice())

    add(tmp_path, page("https://a.example/"))
    asyncio.run(scenario())
