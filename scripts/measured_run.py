"""Runs a command and measures it, children included."""

import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.1
_SAMPLES_PER_DISK_SAMPLE = 10


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory, added up over its processes; shared pages and mapped files count too."""
    disk_megabytes: float
    output: str


def folder_megabytes(folder: Path) -> float:
    total = 0
    for root, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += (Path(root) / name).stat().st_size
    return total / 1e6


def measured(*command: object, watch: Path | None = None, one_core: bool = False, memory: bool = True) -> Run:
    """`watch` is a folder whose peak size is wanted. Sampling `memory` slows a short run on all cores."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    process = subprocess.Popen(
        [*pinned, *map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    peaks, done = [0.0, 0.0], threading.Event()
    sampler = threading.Thread(target=_sample, args=(psutil.Process(process.pid), watch, peaks, done))
    if not memory:
        done.set()
    sampler.start()
    output, messages = process.communicate()
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    done.set()
    sampler.join()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{messages[-2000:]}")
    return Run(seconds, sum(after[:2]) - sum(before[:2]), peaks[0], peaks[1], output)


def kbpir(*arguments: object, watch: Path | None = None, one_core: bool = False) -> Run:
    return measured(Path(sys.executable).with_name("kbpir"), *arguments, watch=watch, one_core=one_core)


def _sample(process: psutil.Process, watch: Path | None, peaks: list[float], done: threading.Event) -> None:
    samples = 0
    # Often at first, for commands that are over in a moment.
    while not done.wait(_SAMPLE_SECONDS if samples > 50 else _SAMPLE_SECONDS / 5):
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            peaks[0] = max(peaks[0], sum(one.memory_info().rss for one in family) / 1e6)
        if watch and samples % _SAMPLES_PER_DISK_SAMPLE == 0:
            peaks[1] = max(peaks[1], folder_megabytes(watch))
        samples += 1
