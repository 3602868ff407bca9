"""What a column can be for, and the names under which it usually goes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from afield.data.hours import DAYS
from afield.errors import AfieldError, closest

_PLACE_NAMES = "business_name item_name place_name restaurant_name product_name"
# The likeliest name comes first. Case, spaces and punctuation do not matter.
_USUAL = {
    "user": "user_id userId reviewerID customer_id member_id author_id person_id uid user reviewer "
    "customer username user_name member author person",
    "item": "item_id business_id gmap_id parent_asin asin movieId place_id product_id "
    "restaurant_id venue_id book_id isbn iid item business place product restaurant venue movie",
    "rating": "review_stars review_rating user_rating my_rating rating stars overall star_rating "
    "book_rating review_score score ratings star",
    "date": "date timestamp unixReviewTime review_date datetime date_time created_at rated_at "
    "reviewed_at visited_at visit_date date_rated time reviewTime created",
    "text": "text reviewText review_body review comment comments body content",
    "type": "type",
    "name": f"{_PLACE_NAMES} name title",
    "categories": "categories category genres genre cuisines cuisine",
    "address": "address full_address street_address",
    "city": "city town",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "price": "price price_range price_level",
    "open": "is_open open",
    "closed": "closed is_closed permanently_closed",
    "attributes": "attributes",
    "hours": "hours opening_hours",
} | {day.lower(): f"{day} hours.{day} {day[:3]}" for day in DAYS}

_NOISE = re.compile(r"\((?:[^()]{0,9}\d[^()]{0,9}|utc)\)|:(?:token|float)(?:_seq)?$|[\W_]")

EXAMPLES = {"user": "user_id", "item": "item_id or business_id", "rating": "rating or stars"}
WEEKDAYS = tuple(day.lower() for day in DAYS)


def plain(name: str) -> str:
    """Without case, punctuation, a scale such as "(1-5)" or a type such as ":token"."""
    return _NOISE.sub("", name.casefold())


@dataclass(frozen=True)
class Purpose:
    """What a table is read for."""

    title: str
    needed: tuple[str, ...]
    optional: tuple[str, ...]
    unheaded: tuple[str, ...]  # the order of the columns where there is no header
    also: Mapping[str, str] = field(default_factory=dict)  # names that fit only here
    named: Mapping[str, str] = field(default_factory=dict)  # by the user

    @property
    def roles(self) -> tuple[str, ...]:
        return self.needed + self.optional

    def naming(self, named: Mapping[str, str]) -> "Purpose":
        return replace(self, named={r: name for r, name in named.items() if r in self.roles})

    def names(self, role: str) -> list[str]:
        """The names that fit a role, the best first."""
        if self.named.get(role) == "":
            return []
        given = [self.named[role]] if role in self.named else []
        return [*given, *_USUAL[role].split(), *self.also.get(role, "").split()]

    @cached_property
    def _plain_names(self) -> dict[str, list[str]]:
        return {role: [plain(name) or name for name in self.names(role)] for role in self.roles}

    @cached_property
    def _every_name(self) -> set[str]:
        return {name for names in self._plain_names.values() for name in names}

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """The column for each role that has one."""
        listed = list(columns)
        free = {plain(column) or column: column for column in reversed(listed)}
        taken = {role: name for role, name in self.named.items() if name and name in listed}
        if not taken and free.keys().isdisjoint(self._every_name):
            return {}
        for role in sorted(self.roles, key=lambda role: role not in self.named):
            fitting = (free[name] for name in self._plain_names[role] if name in free)
            unused = (column for column in fitting if column not in taken.values())
            if role not in taken and (column := next(unused, None)) is not None:
                taken[role] = column
        return {role: taken[role] for role in self.roles if role in taken}


REVIEWS = Purpose(
    "ratings",
    needed=("user", "item", "rating"),
    optional=("date", "text", "type"),
    unheaded=("user", "item", "rating", "date"),
    also={"item": _PLACE_NAMES},
)
PLACES = Purpose(
    "items",
    needed=("item",),
    optional=tuple(role for role in _USUAL if role not in (*REVIEWS.needed, "date", "text")),
    unheaded=("item", "name", "categories"),
    also={"item": "id"},
)
PAIRS = Purpose("pairs", ("user", "item"), ("date",), ("user", "item", "rating", "date"))
USERS = Purpose("users", ("user",), (), ("user",), {"user": "users user_ids id ids"})
HISTORY = Purpose(
    "places", (), ("item", "name", "rating", "date"), ("item", "rating", "date"), {"item": "id"}
)


def named_roles(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's ROLE=NAME pairs. A role may go by any usual name. An empty NAME takes none."""
    spelt = {plain(name): role for role, names in _USUAL.items() for name in names.split()}
    for role in columns or ():
        if plain(role) not in spelt:
            known = ", ".join(role for role in _USUAL if role not in WEEKDAYS)
            raise AfieldError(
                f"A column has no role {role!r}.{closest(role, _USUAL, 1)} Choose from: {known}."
            )
    return {spelt[plain(role)]: str(name) for role, name in (columns or {}).items()}
