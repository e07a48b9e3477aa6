"""A simulated cut of power: a killed process loses the writes that it had not synced."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

_HEAD = struct.Struct("qqq")


def build_shim(folder):
    """Compile the shim, and return the environment that loads it."""
    if sys.platform != "linux" or not shutil.which("cc"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs Linux and a C compiler")
    library = folder / "power_cut.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", "-O", "-o", library, source], check=True)
    return {"LD_PRELOAD": str(library)}


def cut_power(folder, chance, share):
    """Undo this share of the store's unsynced writes, picked by `chance`. Return how many."""
    dropped = 0
    for path in folder.glob("formgrove.db*"):
        notes = folder / f"unsynced.{path.stat().st_ino}"
        writes = list(_writes_in(notes.read_bytes())) if notes.exists() else []
        with path.open("r+b") as file:
            for offset, before, size in reversed(writes):
                if chance.random() < share:
                    dropped += 1
                    os.pwrite(file.fileno(), before, offset)
                    if size < offset + len(before) == file.seek(0, os.SEEK_END):
                        file.truncate(size)
    for leftover in (*folder.glob("unsynced.*"), *folder.glob("*-shm")):
        leftover.unlink()
    return dropped


def _writes_in(notes):
    at = 0
    while at + _HEAD.size <= len(notes):
        offset, length, size = _HEAD.unpack_from(notes, at)
        at += _HEAD.size + length
        if at <= len(notes):  # Otherwise the kill came before the write.
            yield offset, notes[at - length : at], size
