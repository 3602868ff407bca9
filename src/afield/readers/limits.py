"""How large an input may be. Each limit is far above the full Yelp release."""

from afield.errors import AfieldError

MIB = 1 << 20

# A Yelp review has at most 5,000 characters.
LONGEST_LINE = 32 * MIB
# Yelp's attributes go three deep.
DEEPEST_JSON = 900
# Yelp's download holds an archive in an archive.
DEEPEST_ARCHIVE = 3
MOST_FILES = 10_000
MOST_COLUMNS = 20_000
# Reviews pack to between a half and a tenth of their size.
MOST_EXPANSION = 100
ALWAYS_UNPACKED = 64 * MIB
# A JSON array, a workbook, a pipe and packed Parquet cannot be streamed, and are held whole.
LARGEST_HELD = 2048 * MIB


def most_unpacked(packed: int) -> int:
    """The bytes that a file of this size may unpack to."""
    return max(ALWAYS_UNPACKED, MOST_EXPANSION * packed)


def check_columns(name: str, count: int) -> None:
    if count > MOST_COLUMNS:
        raise AfieldError(f"{name} passes the limit of {MOST_COLUMNS:,} columns.")


def size(count: int) -> str:
    return f"{count // MIB:,} MiB"
