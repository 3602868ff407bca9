"""A place's hours, in any of their published shapes, as spans of minutes in the week."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from afield.data.hours import DAY, DAYS, day_named, minute_of_day
from afield.errors import AfieldError
from afield.readers.literals import literal

_CLOCK = r"([0-9]{1,2})(?:[:.h]([0-9]{1,2})(?::00)?)?\s*(?:([ap])\.?m\.?)?"
_DASH = r"\s*(?:[-\u2010-\u2015]|to)\s*"
_SPAN = re.compile(_CLOCK + _DASH + _CLOCK)
_DAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun|mo|tu|we|th|fr|sa|su)[a-z]*\b\.?"
_DAYS = re.compile(rf"({_DAY})(?:{_DASH}({_DAY}))?")
_SHUT = ("", "none", "closed", "off")
_ALL_DAY = ("open 24 hours", "24 hours", "24h")
_MIDNIGHT_TO_MIDNIGHT = re.compile(r"00?:00?-00?:00?")
_EVERY_DAY = 0b1111111

Spans = tuple[int, ...]  # opens, closes, opens, closes, ...


def parse_hours(text: str) -> tuple[list[int], int]:
    """The open spans as `Hours` keeps them, and a bit for each day whose hours are known.

    A day that is not listed is shut, unless none is listed.

    >>> parse_hours('{"Tuesday": "18:0-2:0"}')
    ([2520, 3000], 127)
    """
    listed = [(_day(day), _as_span(hours)) for day, hours in _entries(literal(text))]
    if all(hours.lower() in ("", "none") for _, hours in listed):
        return [], 0
    # Yelp writes 0:0-0:0 for all day, but on Monday alone it is a blank in disguise.
    known = _EVERY_DAY
    if [day for day, hours in listed if _is_zeros(hours)] == [0]:
        listed, known = [entry for entry in listed if entry[0]], known - 1
    return [minute for day, hours in sorted(listed) for minute in _spans(day, hours)], known


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    """From {day: hours}, [[day, hours]], ["day hours"] or "Mon-Fri 9-17; Sat 9-12"."""
    if isinstance(value, dict):
        yield from value.items()
        return
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, list) and len(entry) == 2:
            yield entry[0], entry[1]
        elif isinstance(entry, str):
            yield from _written_out(entry.lower())
        else:
            raise _unreadable(entry)


def _written_out(text: str) -> Iterator[tuple[str, str]]:
    before, *parts = _DAYS.split(text[:2000])
    if before.strip() == "24/7" and not parts:
        yield from ((day, _ALL_DAY[0]) for day in DAYS)
    elif before.strip() not in ("", "none"):
        raise _unreadable(text)
    waiting: list[str] = []
    for first, last, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        start, count = _day(first), (_day(last or first) - _day(first)) % 7 + 1
        waiting += [DAYS[(start + step) % 7] for step in range(count)]
        # In "Sat, Sun 9-12", Saturday waits for its hours.
        if hours := rest.strip(" :;,|&\n"):
            yield from ((day, hours) for day in waiting)
            waiting = []
    if waiting:
        raise _unreadable(text)


def _day(name: Any) -> int:
    if (day := day_named(str(name))) is None:
        raise _unreadable(name)
    return day


def _as_span(hours: Any) -> str:
    if isinstance(hours, dict):
        return f"{hours.get('open')}-{hours.get('close')}" if any(hours.values()) else ""
    return ", ".join(map(str, hours)) if isinstance(hours, list) else str(hours).strip()


@lru_cache(maxsize=1 << 12)
def _is_zeros(hours: str) -> bool:
    return bool(_MIDNIGHT_TO_MIDNIGHT.fullmatch(hours))


@lru_cache(maxsize=1 << 14)
def _spans(day: int, hours: str) -> Spans:
    plain = hours.lower()
    if plain in _SHUT:
        return ()
    if plain in _ALL_DAY:
        return day * DAY, (day + 1) * DAY
    spans = (_span(part.strip()) for part in re.split(r"[,;&\n]", plain))
    return tuple(day * DAY + minute for span in spans for minute in span)


def _span(text: str) -> tuple[int, int]:
    if not (found := _SPAN.fullmatch(text[:100])):
        raise _unreadable(text)
    closes = _minute(found[4], found[5], found[6])
    opens = _minute(found[1], found[2], found[3] or found[6])
    if found[6] and not found[3] and opens > closes:
        # "5-9PM" shares its half of the day, but "11-2PM" cannot.
        opens += DAY // 2
    opens %= DAY
    return opens, closes + DAY * (closes <= opens)


def _minute(hour: str, minute: str | None, half: str | None) -> int:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or 60 * hours + minutes > DAY or (half and hours > 12):
        raise _unreadable(f"{hour}:{minute or '00'}")
    return minute_of_day(hours, minutes, half)


def _unreadable(value: Any) -> AfieldError:
    return AfieldError(f"Cannot read {str(value)[:40]!r} as opening hours.")
