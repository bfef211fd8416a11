"""The tests run against the installed wheel, in the root of the checkout."""

import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture(scope="session")
def program():
    """Runs the program that the wheel installed."""
    path = Path(sysconfig.get_path("scripts")) / "gpuport"

    def run(*arguments):
        return subprocess.run(
            [path, *arguments], capture_output=True, encoding="utf-8", check=False
        )

    return run
