"""A unit gets from a param to the output of each command."""

import csv
import json

import pytest

from support import build, refusal
from workflows.dice import command

SIMULATION = """
from dataclasses import dataclass, field
from typing import NamedTuple
import pint
from reroll import mean, result

class Fit(NamedTuple):
    spread: pint.Quantity

@dataclass(frozen=True)
class Cord:
    size: pint.Quantity
    fits: list[Fit]
    count: int = 400
    notes: list[str] = field(default_factory=list)

@result
def size(rng, cord: Cord):
    assert type(cord) is Cord and cord.notes == []
    return mean(cord.size + rng.normal(size=cord.count) * cord.fits[0].spread, exact=cord.size)
"""
CORD = "params: {cord: {size: 2 inch, fits: [{spread: 0.02 mm}]}}"


def cords(project, params=CORD):
    return project.assignment("It is {{ size | unit('mm', 1) }}.", SIMULATION, params)


def test_a_field_of_a_param_may_be_a_quantity(project):
    assert "It is 50.8" in build(cords(project), "html").data.decode()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 inch", "2", "a number and a unit"),
        ("size: 2 inch, ", "", "lacks the key `size`"),
        ("fits:", "cuont: 9, fits:", "unknown key `cuont`"),
    ],
)
def test_a_param_with_quantities_is_still_checked(project, old, new, message):
    assert message in refusal(build, cords(project, CORD.replace(old, new)), "html")


@pytest.mark.slow
def test_a_sweep_names_the_unit_of_a_bias(project):
    cords(project)
    assert "size (in) " in command("sweep", "a", "--seeds", "1-3", "--jobs", 1).out
    done = command("sweep", "a", "--seeds", "1-2", "--jobs", 1, "--json")
    assert json.loads(done.out)["units"] == {"size": "in"}


@pytest.mark.slow
def test_the_index_of_a_batch_has_a_number_and_its_unit(project):
    cords(project)
    for summary in ("1 built", "1 up to date"):
        assert summary in command("batch", "a", "--seeds", 1, "--jobs", 1, "-o", "out").err
        index = (project.folder / "out/index.csv").read_text("utf-8-sig")
        (row,) = csv.DictReader(index.splitlines())
        assert float(row["size"]) == pytest.approx(2, abs=0.001) and row["size.unit"] == "inch"
        assert float(row["size.se"]) == pytest.approx(0.02 / 25.4 / 20, rel=0.2)
