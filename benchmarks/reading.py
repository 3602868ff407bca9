"""Time `afield.read` beside a bare Polars scan of the four columns that it needs.

Give folders in the layout of Yelp's current release, or a number of reviews for a made-up town.
Each figure is from a fresh process, with the files in the system's cache and imports not counted.
"""

import json
import sys
from pathlib import Path

from benchmarks import timing

_CLOCKED = """
import json, sys, time
import polars as pl
{setup}
folder, reviews = sys.argv[1:]
started, used = time.perf_counter(), time.process_time()
{work}
print(json.dumps([time.perf_counter() - started, time.process_time() - used]))
"""
_SCAN = """
schema = {"user_id": pl.String, "business_id": pl.String, "stars": pl.Float64, "date": pl.String}
pl.scan_ndjson(reviews, schema=schema).collect()
"""
_TEXT = """
data = read(folder)
started, used = time.perf_counter(), time.process_time()
sum(len(positions) for positions, _ in data.texts())
"""
_READER = "from afield import read; import scipy.sparse.csgraph, scipy.spatial"
_BARE = "Polars scan of four columns"
WORK = {
    _BARE: ("", _SCAN),
    "`afield.read`, reviews alone": (_READER, "read(reviews)"),
    "`afield.read`, with the businesses": (_READER, "read(folder)"),
    "one later pass over the text": (_READER, _TEXT),
}


def measure(folder: Path, repeats: int) -> None:
    reviews = next(folder.glob("*review*.json"))
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in WORK}
    # Taking turns spreads any other load on the machine over all of them.
    for _ in range(repeats):
        for name, (setup, work) in WORK.items():
            script = _CLOCKED.format(setup=setup, work=work)
            done = timing.run([sys.executable, "-c", script, folder, reviews])
            runs[name].append((*json.loads(done.output), done.peak_mb))
    best = {name: min(figures) for name, figures in runs.items()}
    rows = [
        {
            "Work": name,
            "Seconds": seconds,
            "Against the scan": f"{seconds / best[_BARE][0]:.2f}x",
            "CPU seconds": cpu,
            "Peak MB": peak,
        }
        for name, (seconds, cpu, peak) in best.items()
    ]
    size = reviews.stat().st_size / 1e9
    timing.table(rows, f"{folder.name}: {size:.2f} GB of reviews, best of {repeats}")


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--reviews", type=int, default=700_000, help="size of the made-up town")
    parser.add_argument("--regions", type=int, default=11)
    parser.add_argument("--repeats", type=int, default=2)
    given = parser.parse_args()
    print(timing.machine())
    for folder in given.folders or [timing.town(given.reviews, given.regions)]:
        measure(folder, given.repeats)


if __name__ == "__main__":
    main()
