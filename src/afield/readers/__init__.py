"""Files and frames in, Dataset out."""

from afield.readers.datasets import Tables, read, read_tables
from afield.readers.reviews import read_history, read_pairs, read_users

__all__ = ["Tables", "read", "read_history", "read_pairs", "read_tables", "read_users"]
