"""A real Dask scheduler and workers, as processes on loopback with no dashboard."""

import socket
import subprocess
import sys

from tests.daemon_process import environment, wait_for

# Dask serves health checks over HTTP even with no dashboard, by default to every interface.
PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

# Run at the start of each process. The scheduler has no Formgrove, and workers open no store.
# While the file `hold` exists, each build notes its process's id and waits.
SITE_CUSTOMIZE = """
import os, pathlib, sys, time

here = pathlib.Path(__file__).parent

def refuse_stores(event, arguments):
    if event == "sqlite3.connect" and "formgrove.db" in str(arguments[0]):
        raise PermissionError("a worker opened the store")

sys.addaudithook(refuse_stores)
if "distributed.cli.dask_scheduler" in sys.orig_argv:
    sys.modules["formgrove"] = None
if "formgrove.daemon.rebuild.builder" in sys.orig_argv:
    from formgrove.daemon.processes import children

    def answer_requests(kind, answer, real=children.answer_requests):
        def held(request):
            while (here / "hold").exists():
                (here / f"{os.getpid()}.held").touch()
                time.sleep(0.05)
            return answer(request)

        real(kind, held)

    children.answer_requests = answer_requests
"""


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        (folder / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        self.address = f"tcp://127.0.0.1:{self._port}"
        self.scheduler = None
        self.workers = []

    def start_scheduler(self):
        self.scheduler = self._start("dask_scheduler", "--port", self._port)

    def start_worker(self, threads, **variables):
        flags = ("--nthreads", threads, "--no-nanny", "--local-directory", self.folder)
        self.workers.append(self._start("dask_worker", self.address, *flags, **variables))

    def connect(self):
        from distributed import Client

        client = Client(self.address, timeout=60, set_as_default=False)
        wait_for(lambda: len(client.nthreads()) == len(self.workers))
        return client

    def hold(self):
        for note in self.folder.glob("*.held"):
            note.unlink()
        (self.folder / "hold").touch()

    def release(self):
        (self.folder / "hold").unlink(missing_ok=True)

    def held(self):
        """The ids of the processes whose builds have been held."""
        return [int(note.stem) for note in self.folder.glob("*.held")]

    def kill_worker(self):
        _kill(self.workers.pop())

    def kill_scheduler(self):
        _kill(self.scheduler)

    def kill(self):
        while self.workers:
            self.kill_worker()
        self.kill_scheduler()

    def _start(self, module, *flags, **variables):
        command = [sys.executable, "-m", f"distributed.cli.{module}", *PRIVATE, *map(str, flags)]
        env = environment(**variables)
        env["PYTHONPATH"] = ":".join(filter(None, [str(self.folder), env.get("PYTHONPATH")]))
        with (self.folder / f"{module}.log").open("ab") as log:
            return subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)


def _kill(process):
    process.kill()
    process.wait()
