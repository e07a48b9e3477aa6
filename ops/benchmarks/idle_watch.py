"""What it costs to watch a folder in which nothing happens, by its number of files.

python -m ops.benchmarks.idle_watch
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

SIZES = (1_000, 100_000)
IDLE_SECONDS = 20


def generate(folder: Path, files: int) -> None:
    """A failed fetch in each file, so that no page is parsed or stored."""
    for number in range(files):
        path = folder / str(number // 100) / f"{number}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"url": f"https://a.example/{number}", "status": 500}) + "\n")


def records_read(log: Path) -> float:
    if not (address := re.search(r"serving .* at (http://\S+)", log.read_text())):
        return 0
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{address[1]}/metrics") as response:
        metrics = response.read().decode()
    return sum(map(float, re.findall(r'records_total\{inlet="file".*\} (\S+)', metrics)))


def measure(folder: Path, files: int) -> str:
    generate(folder / "crawl", files)
    command = [str(Path(sys.executable).with_name("formgrove")), "serve", "--port", "0"]
    command += ["--data", str(folder / "store"), "--watch", str(folder / "crawl")]
    with (folder / "log").open("wb") as log:
        daemon = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
    try:
        while records_read(folder / "log") < files:
            if daemon.poll() is not None:
                sys.exit((folder / "log").read_text())
            time.sleep(1)
        time.sleep(5)
        share = daemon.cpu_percent(IDLE_SECONDS)
        return f"| {files:,} | {share:.1f}% | {daemon.memory_info().rss / 2**20:.0f} MiB |"
    finally:
        daemon.terminate()
        daemon.wait()


def main() -> None:
    print("| Files | Share of a core | The daemon's memory |\n|---|---|---|")
    for files in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(Path(folder), files), flush=True)


if __name__ == "__main__":
    main()
