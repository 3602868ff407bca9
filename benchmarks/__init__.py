"""Measurements that the manual quotes. Run one as `python -m benchmarks.NAME --help`."""
