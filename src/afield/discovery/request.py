"""What a person asks for, declared once for Python, the command line and HTTP."""

import datetime
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from afield.data.hours import minute_of_week
from afield.errors import invalid

LONGEST_LIST = 1_000
LONGEST_HISTORY = 50_000
LARGEST_GROUP = 20
MOST_LABELS = 100
LONGEST_TEXT = 1_000

USUAL_PER_KIND = 2
USUAL_PER_CHAIN = 1


def _listed(value: Any) -> Any:
    """One value stands for a list of one."""
    return () if value is None else (value,) if isinstance(value, str | int) else value


def _reviews(value: Any) -> Any:
    return list(value.items()) if isinstance(value, Mapping) else _listed(value)


def _split(value: Any) -> Any:
    parts = value.split(",") if isinstance(value, str) else value
    if isinstance(parts, list | tuple) and len(parts) != 2:
        raise ValueError("give a latitude and a longitude, such as 33.45,-112.07")
    return parts


def _day(value: Any) -> Any:
    return value.date() if isinstance(value, datetime.datetime) else value


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)
]
Labels = Annotated[tuple[Text, ...], Field(max_length=MOST_LABELS), BeforeValidator(_listed)]
Places = Annotated[tuple[Text, ...], Field(max_length=LONGEST_HISTORY), BeforeValidator(_listed)]
Point = Annotated[
    tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]],
    BeforeValidator(_split),
]


class Fields(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """As the constructor, but a mistake is an AfieldError."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise invalid(error, cls.model_fields) from None


class Review(Fields):
    """A place that someone has been to."""

    item: Text = Field(description="An id, or a name. A chain's name rates the whole chain.")
    rating: float | None = Field(None, description="None for a visit with no rating.")
    date: Annotated[datetime.date | None, BeforeValidator(_day)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_sequence(cls, value: Any) -> Any:
        if isinstance(value, str | int | list | tuple) and len(parts := _listed(value)) <= 3:
            return dict(zip(cls.model_fields, parts, strict=False))
        return value


class Person(Fields):
    """A stored user, a stranger with a history, or a stored user with more reviews."""

    user: Text | None = Field(None, description="The id of a stored user.")
    history: Annotated[
        tuple[Review, ...], Field(max_length=LONGEST_HISTORY), BeforeValidator(_reviews)
    ] = Field((), description='Reviews, or an object such as {"Pizzeria Bianco": 5}.')


class Question(Person):
    """Why is this person expected to give this place those stars?"""

    item: Text = Field(description="An id, or a name.")


def _members(value: Any) -> Any:
    members = _listed(value)
    if not isinstance(members, list | tuple):
        return members
    return [{"user": member} if isinstance(member, str | int) else member for member in members]


class Request(Person):
    """One list, for one person or one group.

    >>> Request(history={"Pizzeria Bianco": 5}, category="Thai").category
    ('Thai',)
    """

    group: Annotated[
        tuple[Person, ...], Field(max_length=LARGEST_GROUP), BeforeValidator(_members)
    ] = Field((), description="Everyone who is going, in place of `user` and `history`.")
    n: int = Field(10, ge=1, le=LONGEST_LIST, description="How many places.")
    adventure: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] | None = Field(
        None,
        description="0 is the best places, familiar or not; 1 is only kinds never tried; "
        '"auto" is learned from the history. By default 0.7, and 1 for a group.',
    )
    ranking: Literal["visits", "stars", "popular"] = Field(
        "visits",
        description="By the chance of going and liking, by a blend of stars and unfamiliarity, "
        "or by recent popularity alone.",
    )
    category: Labels = Field((), description="Only places with any of these labels.")
    exclude_category: Labels = Field((), description="No place with any of these labels.")
    exclude: Places = Field((), description="Ids or names of places to leave out.")
    city: Text | None = None
    near: Point | None = Field(None, description="Latitude and longitude.")
    within_km: float | None = Field(
        None, gt=0, le=20_000, description="From `near`, or else from the usual area."
    )
    open_at: Text | None = Field(None, description='Known to be open at a time: "Fri 19:00".')
    max_price: int | None = Field(None, ge=1, le=4, description="Known to cost at most this.")
    attribute: Labels = Field((), description='All of these: "OutdoorSeating", "WiFi=free".')
    min_chance: float | None = Field(None, ge=0, le=1, description="The least chance of liking.")
    max_per_category: int | None = Field(
        None, ge=1, description="By default two, or more where the list needs it."
    )
    max_per_chain: int | None = Field(
        None, ge=1, description="By default one, or more where the list needs it."
    )

    @field_validator("adventure", mode="wrap")
    @classmethod
    def _one_message(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError('give a number from 0 to 1, or "auto"') from None

    @field_validator("open_at")
    @classmethod
    def _readable(cls, moment: str | None) -> str | None:
        if moment is not None:
            minute_of_week(moment)
        return moment

    @model_validator(mode="after")
    def _one_who(self) -> Self:
        if self.group and (self.user or self.history):
            raise ValueError("group: list everyone in it, and leave out `user` and `history`")
        return self

    @property
    def members(self) -> tuple[Person, ...]:
        return self.group or (self,)

    @property
    def dial(self) -> float | Literal["auto"]:
        if self.adventure is None:
            return 1.0 if len(self.group) > 1 else 0.7
        return self.adventure
