"""Statuses, tables and wrong arguments."""

import csv
from pathlib import Path

import gpuport
import pytest

NATIVE = "corpus/field/native-only-80-89-120.fatbin"


def test_failures_that_people_reported():
    with open("corpus/field/expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    on_gpus = [row for row in rows if row["arguments"].split()[::2] == ["--gpu", "--driver"]]
    assert on_gpus
    for row in on_gpus:
        gpu, driver = row["arguments"].split()[1::2]
        verdict = gpuport.read(f"corpus/field/{row['file']}").check(gpu=gpu, driver=driver)
        assert verdict.results[0]["outcome"] == row["outcome"], row


@pytest.mark.parametrize(
    ("gpus", "status"),
    [
        ("a100", "ready"),
        ("a100,h100", "broken"),
        ("a100,mi300x", "not-applicable"),
        ("h100,mi300x", "broken"),
    ],
)
def test_the_worst_status_counts(gpus, status):
    verdict = gpuport.read(NATIVE).check(gpus)
    assert verdict.status == status
    assert bool(verdict) == (status == "ready")


def test_a_catalog_file_adds_a_product(tmp_path):
    catalog = tmp_path / "catalog.toml"
    catalog.write_text('[[product]]\nnames = ["N100"]\nchip = "sm_89"\n')
    assert gpuport.read(NATIVE).check("N100", catalog=catalog).status == "ready"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"gpu": "h1000"}, ValueError, "^gpu: "),
        ({"gpu": "h100", "driver": "newest"}, ValueError, "^driver: "),
        ({"gpu": "h100", "driver": 550.90}, TypeError, "as a string"),
        ({"gpu": []}, ValueError, "is empty"),
        ({"fleet": "typo.csv"}, OSError, "typo.csv"),
    ],
)
def test_a_wrong_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        gpuport.read(NATIVE).check(**arguments)


def test_a_gate_that_checks_nothing_is_an_error():
    with pytest.raises(ValueError, match="nothing to check"):
        gpuport.gate(NATIVE)


def test_kernels_have_the_registers_that_cuobjdump_reports():
    usage = Path("corpus/hosts/kernels.res-usage.txt").read_text()
    rows = gpuport.kernels("corpus/hosts/kernels.fatbin").rows
    cubins = [row for row in rows if row["kind"] == "cubin"]
    assert cubins
    for row in cubins:
        assert f"Function {row['name']}:\n  REG:{row['registers']} " in usage


def test_a_notebook_shows_the_support_table():
    html = gpuport.read(NATIVE)._repr_html_()
    [row] = [line for line in html.splitlines() if ">sm_90<" in line]
    assert html.startswith("<table>")
    assert ">broken<" in row


def test_a_name_cannot_put_markup_in_a_notebook():
    verdict = gpuport.read(Path(NATIVE).read_bytes(), name="<img src=x>").check("h100")
    assert "&lt;img src=x&gt;" in verdict._repr_html_()
    assert "<img" not in verdict._repr_html_()
