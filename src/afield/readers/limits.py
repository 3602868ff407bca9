"""How large an input may be. Each limit is far above the full Yelp release."""

MIB = 1 << 20

# Yelp's longest line, in its check-in file, is under 4 MiB. A review is under 32 KiB.
LONGEST_LINE = 32 * MIB
# Yelp's attributes go three deep.
DEEPEST_JSON = 512
# Yelp's download holds an archive in an archive.
DEEPEST_ARCHIVE = 3
MOST_FILES = 10_000
MOST_COLUMNS = 20_000
# Reviews pack to between a half and a tenth of their size.
MOST_EXPANSION = 100
ALWAYS_UNPACKED = 256 * MIB
# A JSON array, a workbook, a pipe and packed Parquet cannot be streamed, and are held whole.
LARGEST_HELD = 2048 * MIB


def most_unpacked(packed: int) -> int:
    """The bytes that a file of this size may unpack to."""
    return max(ALWAYS_UNPACKED, MOST_EXPANSION * packed)


def size(count: int) -> str:
    return f"{count // MIB:,} MiB"
