"""What every benchmark needs: clocks, child processes, generated data and Markdown tables."""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "afield-benchmarks"

# A child's peak memory starts from its parent's, so a small process stands between the two.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - started
with open(sys.argv[1], "w") as file:
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
sys.exit(status)
"""


@dataclass(frozen=True)
class Timing:
    best: float  # seconds on the clock
    median: float
    cpu: float  # the least seconds of CPU, over all threads
    result: Any  # what the last call returned


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


def parser(
    description: str | None, *, folders: bool = True, peers: bool = False
) -> argparse.ArgumentParser:
    """A command line with the arguments that benchmarks share."""
    found = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if folders:
        found.add_argument("folders", nargs="*", type=Path, help="folders of reviews")
    if peers:
        found.add_argument(
            "--peers", metavar="PYTHON", help="an interpreter that has requirements/peers.txt"
        )
    return found


def timed(work: Callable[[], Any], repeats: int = 3, *, enough: float = 10.0) -> Timing:
    """Call `work` up to `repeats` times, stopping early once `enough` seconds are spent."""
    clock: list[float] = []
    cpu = []
    while len(clock) < repeats and sum(clock) < enough:
        started, used = time.perf_counter(), time.process_time()
        result = work()
        clock.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    return Timing(min(clock), statistics.median(clock), min(cpu), result)


def run(command: Sequence[object], env: Mapping[str, str] | None = None) -> Run:
    """Run a command to its end, with `env` added to the environment. A failure raises."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder) / "figures"
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, figures, *words],
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
        seconds, peak = map(float, figures.read_text().split())
    return Run(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def peer(python: str, script: Path, *arguments: object) -> tuple[Any, Run]:
    """Run a script under another interpreter. The last line that it prints is its JSON answer.

    The script can import `benchmarks.timing`, which needs only the standard library.
    """
    root = str(Path(__file__).parents[1])
    # -P keeps the script's folder off the path, where a benchmark could hide a peer's module.
    done = run([python, "-P", script, *arguments], {"PYTHONPATH": root})
    return json.loads(done.output.splitlines()[-1]), done


def town(reviews: int, regions: int = 1, seed: int = 0) -> Path:
    """The folder of a made-up town in Yelp's layout, written once for each version of its maker."""
    import xxhash

    from afield.demo import town as maker

    sources = sorted(Path(maker.__file__).parent.glob("town*.py"))
    version = xxhash.xxh32_hexdigest(b"".join(source.read_bytes() for source in sources))
    folder = CACHE / f"town-{reviews}-{regions}-{seed}-{version}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = Path(scratch) / "town"
            draft.mkdir()
            maker.make_town(reviews=reviews, regions=regions, seed=seed).write(draft)
            draft.rename(folder)
    return folder


def machine() -> str:
    """One line that says where the figures come from."""
    processor = platform.processor() or platform.machine()
    if (described := Path("/proc/cpuinfo")).exists():
        lines = described.read_text().splitlines()
        names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
        processor = next(names, processor)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{processor}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    """A table whose columns are the rows' keys. Give a cell as text to format it yourself."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([_cell(row.get(x)) for x in names] for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def table(rows: Sequence[Mapping[str, Any]], title: str = "") -> None:
    """Print `markdown(rows)` under a title."""
    print(f"\n{title}\n" if title else "", markdown(rows), sep="\n", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else str(value).replace("|", "\\|")
