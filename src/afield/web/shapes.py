"""The requests that only the service takes, and how every request appears in OpenAPI."""

import datetime
from typing import Any

import polars as pl
from pydantic import Field, model_validator
from pydantic.json_schema import models_json_schema

from afield.discovery.answer import COLUMNS
from afield.discovery.request import Fields, Question, Request, Text
from afield.web.bodies import MOST_ENTRIES


class Pair(Fields):
    """A stored user and a place, by id. A list such as ["u42", "b7"] will do."""

    user_id: Text
    item_id: Text
    date: datetime.date | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        if isinstance(value, list) and len(value) <= len(cls.model_fields):
            return dict(zip(cls.model_fields, value, strict=False))
        return value


class Pairs(Fields):
    """What to predict."""

    pairs: tuple[Pair, ...] = Field(min_length=1, max_length=MOST_ENTRIES)
    chances: bool = Field(False, description="Add the chance of liking, and of each star value.")

    def table(self) -> pl.DataFrame:
        rows = [(pair.user_id, pair.item_id, pair.date) for pair in self.pairs]
        schema = {"user_id": pl.String, "item_id": pl.String, "date": pl.Date}
        return pl.DataFrame(rows, schema, orient="row")


class Wanted(Fields):
    """Places to look up."""

    items: tuple[Text, ...] = Field(max_length=MOST_ENTRIES, description="Ids or names.")


_REFERENCE = "#/components/schemas/{model}"


def taking(kind: type[Fields], example: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI of a route that reads its own body, which FastAPI therefore cannot see."""
    content = {"schema": {"$ref": _REFERENCE.format(model=kind.__name__)}, "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


def giving(name: str, description: str) -> dict[str, Any]:
    content = {"schema": {"$ref": _REFERENCE.format(model=name)}}
    return {"description": description, "content": {"application/json": content}}


def schemas() -> dict[str, Any]:
    kinds = [(kind, "validation") for kind in (Request, Question, Pairs, Wanted)]
    found = models_json_schema(kinds, ref_template=_REFERENCE)[1]["$defs"]  # type: ignore[arg-type]
    for schema in found.values():
        for field in schema["properties"].values():
            if "maxItems" in field:
                field["maxItems"] = min(field["maxItems"], MOST_ENTRIES)
    row = _object({name: _type_of(kind) for name, kind in COLUMNS.items()})
    texts = {"type": "array", "items": {"type": "string"}}
    rows = {"type": "array", "items": {"$ref": _REFERENCE.format(model="Recommendation")}}
    return found | {
        "Recommendation": row,
        "Answer": _object({"recommendations": rows, "notes": texts}),
        "Refusal": _object({"detail": {"type": "string"}}),
    }


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _type_of(column: pl.DataType) -> dict[str, Any]:
    names = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array"}
    return {"type": [names[column.to_python()], "null"]}
