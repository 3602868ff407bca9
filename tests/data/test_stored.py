import json
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from afield.data.stored import from_tree, to_tree


class Options(BaseModel):
    size: int


class Point(NamedTuple):
    x: float


@dataclass
class Whole:
    options: Options
    points: dict[str, list[Point]]
    maybe: Point | None
    scratch: str = field(default="fresh", metadata={"stored": False})


def test_nested_values_come_back_as_their_annotated_types():
    whole = Whole(Options(size=3), {"a": [Point(np.float32(0.5))]}, Point(2))
    again = from_tree(Whole, json.loads(json.dumps(to_tree(whole))))
    assert again == whole
    assert type(again.points["a"][0]) is type(again.maybe) is Point


def test_an_unstored_field_is_left_out_and_none_stays_none():
    again = from_tree(Whole, to_tree(Whole(Options(size=3), {}, None, "used")))
    assert (again.maybe, again.scratch) == (None, "fresh")
