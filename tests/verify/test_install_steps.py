"""What verify tells its user to install, from a record that anyone may have written."""

from dataclasses import replace
from importlib.metadata import version

import pytest

from reroll.publish.record import record
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.versions import library_versions
from reroll.verify.install_steps import install_steps

PIP = "python -m pip install --only-binary :all: "


@pytest.fixture
def steps(project):
    ours = record(load_job(project.assignment(), Request()), {}, {}, {})

    def steps(libraries=None, imported=None, **versions):
        theirs = replace(ours, versions=library_versions() | versions, libraries=libraries or {})
        return install_steps(theirs, imported or {})

    return steps


def test_libraries_are_installed_as_recorded(steps):
    [step] = steps({"pandas": "2.2.3"}, {"pandas": version("pandas")}, NumPy="2.5.5")
    assert step.startswith(f"{PIP}numpy==2.5.5 scipy=={version('scipy')} ")
    assert step.endswith(" pandas==2.2.3")


def test_reroll_is_installed_from_its_source_and_never_by_name(steps):
    create, activate, source, libraries = steps(Python="3.12.99", reroll="1.0.0")
    assert "python=3.12.99" in create
    assert activate == "conda activate reroll-check"
    assert source == "in the source folder of reroll 1.0.0: python -m pip install ."
    assert "reroll" not in libraries


@pytest.mark.parametrize("text", ["1; echo x", "1 other", "1\n", "$(id)", "1 --pre", "١", ""])
def test_what_is_not_a_version_reaches_no_command(steps, text):
    named = {"NumPy": text, "Python": text, "reroll": text}
    assert steps({"pandas": text}, {"pandas": version("pandas")}, **named) == []


def test_a_name_that_only_the_record_has_reaches_no_command(steps):
    [step] = steps({"other": "1.0"}, NumPy="2.5.5", another="1.0")
    assert "other" not in step


def test_rs_packages_are_not_taken_from_pypi(steps):
    found = steps({"R": "4.4.1", "rich": "1.0"}, {"R": "4.4.1", "rich": "1.1"})
    assert found == ["install rich 1.0 from where you got 1.1"]
