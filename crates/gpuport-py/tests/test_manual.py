"""Runs the Python examples of the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
#: A block with a mark after `python` needs something that a test does not have.
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("crates/*/README.md")]
EXAMPLES = {page: BLOCK.findall(page.read_text(encoding="utf-8")) for page in PAGES}


def test_the_python_page_has_examples():
    assert EXAMPLES[ROOT / "docs/python.md"]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLES[page]],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_the_examples_of_a_page_run_in_turn(page, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (tmp_path / "corpus").symlink_to(ROOT / "corpus")
    script = tmp_path / "examples.py"
    script.write_text("\n".join(EXAMPLES[page]), encoding="utf-8")
    assert subprocess.call([sys.executable, script], cwd=tmp_path) == 0
