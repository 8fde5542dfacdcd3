"""However reroll is installed, and under whichever Python, a seed meets the same libraries."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.version import Version

from support import ROOT


def pins(name):
    return [Requirement(line) for line in (ROOT / name).read_text().splitlines()]


def test_no_library_has_a_version_for_each_python():
    names = [pin.name for pin in pins("requirements.txt")]
    assert len(names) == len(set(names))


def test_developers_have_the_versions_that_users_have():
    users = {pin.name: pin.specifier for pin in pins("requirements.txt")}
    developers = [pin for pin in pins("requirements-dev.txt") if pin.name in users]
    assert [(pin.name, pin.specifier) for pin in developers] == list(users.items())


@pytest.mark.parametrize("name", ["numpy", "scipy"])
def test_a_plain_pip_install_gets_the_pinned_series(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    [bound] = [each for each in map(Requirement, project["dependencies"]) if each.name == name]
    [pin] = [each for each in pins("requirements.txt") if each.name == name]
    assert bound.marker is None and pin.marker is None
    pinned = Version(str(pin.specifier).removeprefix("=="))
    assert pinned in bound.specifier
    assert f"{pinned.major}.{pinned.minor + 1}" not in bound.specifier
    assert f"{pinned.major}.{pinned.minor - 1}.99" not in bound.specifier


def test_conda_takes_its_python_libraries_from_the_same_pins():
    *from_conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert [name.partition("=")[0] for name in from_conda] == ["python", "pango", "pip"]
    assert "--requirement requirements.txt" in from_pip["pip"]
