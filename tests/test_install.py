"""Ray and onnxruntime are required only where they have wheels, and all else works without them."""

import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from coordinator.cluster.executors import choice
from coordinator.settings import Settings
from tests.wherefix.program import CULPRIT, ISSUE, SHOP, error_line, located, paths, wherefix

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PINS = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]

# By platform, the newest Python for which each has a wheel. Ray's wheel for Windows is of no use to wherefix.
NEWEST_PYTHON = {
    ("linux", "x86_64"): {"ray": 14, "onnxruntime": 14},
    ("linux", "aarch64"): {"ray": 14, "onnxruntime": 14},
    ("linux", "ppc64le"): {},
    ("darwin", "arm64"): {"ray": 14, "onnxruntime": 14},
    ("darwin", "x86_64"): {"onnxruntime": 13},
    ("win32", "AMD64"): {"onnxruntime": 14},
    ("win32", "ARM64"): {"onnxruntime": 14},
}
PYTHONS = [minor for minor in range(30) if f"3.{minor}" in SpecifierSet(PROJECT["requires-python"])]


def in_force(requirements, platform, minor):
    markers = {"sys_platform": platform[0], "platform_machine": platform[1], "python_version": f"3.{minor}"}
    parsed = map(Requirement, requirements)
    return {one.name: one.specifier for one in parsed if not one.marker or one.marker.evaluate(markers)}


@pytest.mark.parametrize("platform", NEWEST_PYTHON, ids="-".join)
def test_a_package_without_source_is_required_exactly_where_it_has_a_wheel(platform):
    for minor in PYTHONS:
        required = in_force(PROJECT["dependencies"], platform, minor).keys() & {"ray", "onnxruntime"}
        assert required == {name for name, newest in NEWEST_PYTHON[platform].items() if minor <= newest}


@pytest.mark.parametrize("platform", NEWEST_PYTHON, ids="-".join)
def test_every_pin_is_a_version_that_the_project_allows(platform):
    for minor in PYTHONS:
        pins = in_force(PINS, platform, minor)
        for name, allowed in in_force(PROJECT["dependencies"], platform, minor).items():
            assert all(pin.version in allowed for pin in pins.get(name, ())), name


@pytest.fixture
def bare(tmp_path):
    """The environment of a Python that can import neither package."""
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text("import sys\nsys.modules.update(ray=None, onnxruntime=None)\n")
    return {"PYTHONPATH": f"{site}:{ROOT}"}


def test_without_them_a_query_is_answered_and_bench_times_one_process(repo, bare, tmp_path):
    repo.commit("Open the shop", SHOP)
    assert paths(located(repo.path, env=bare))[0] == CULPRIT
    (issue := tmp_path / "issue.md").write_text(ISSUE)
    done = wherefix("bench", issue, "--repo", repo.path, "--repeats", 1, env=bare)
    assert done.returncode == 0 and "only one process was timed" in done.stdout


@pytest.mark.parametrize(
    ("option", "cure"),
    [
        ("--executor=ray", "without --executor ray"),
        ("--ray-address=127.0.0.1:1", "without --executor ray and --ray-address"),
        ("--encoder=absent-folder", "drop --encoder"),
    ],
)
def test_asking_for_a_missing_package_gives_the_cure(repo, bare, option, cure):
    repo.commit("Open the shop", SHOP)
    said = error_line(wherefix("locate", "--text", ISSUE, "--repo", repo.path, option, env=bare))
    assert cure in said and "or install wherefix" in said


def test_auto_stays_in_process_without_ray(monkeypatch):
    def choices():
        settings = Settings(workers=8)
        return choice.wants_ray(settings, 1_000_000), choice.wants_ray_for_batch(settings, 1_000)

    assert choices() == (True, True)
    monkeypatch.setitem(sys.modules, "ray", None)
    assert choices() == (False, False)
