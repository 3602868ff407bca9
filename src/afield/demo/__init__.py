"""A made-up town, for trying afield and for tests and benchmarks."""
