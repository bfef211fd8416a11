"""Python and the program give the same documents."""

import subprocess
import sys
from pathlib import Path

import gpuport
import pytest

NEEDLE = "corpus/packages/needle"
OLD = "corpus/field/zstd.fatbin"
NEW = "corpus/field/ptx-only-80.fatbin"


def assert_same(report, run):
    assert report.to_json() == run.stdout, run.args
    assert report.exit_status == run.returncode, run.args
    assert report.notes == run.stderr.splitlines(), run.args


def test_every_corpus_file(program):
    files = sorted(path for path in Path("corpus").rglob("*") if path.is_file())
    assert len(files) > 500
    gpus = "t4@535,h100@580,b200,mi300x"
    for path in files:
        verdict = gpuport.read(path).check(gpus, vulkan="1.1", opencl="3.0")
        flags = ["--json", "--gpu", gpus, "--vulkan", "1.1", "--opencl", "3.0"]
        assert_same(verdict, program("check", path, *flags))


def test_check_with_its_options(program):
    statement = gpuport.read(NEEDLE, exclude="gemm1*", deep=True)
    verdict = statement.check(["a100", "h100"], [570, "cuda13.0"], optional="gadget", strict=True)
    flags = "--gpu a100,h100 --driver 570,cuda13.0 --optional gadget --strict --exclude gemm1*"
    assert_same(verdict, program("check", NEEDLE, "--json", "--deep", *flags.split()))


def test_text(program):
    verdict = gpuport.read(NEEDLE).check("h100@570")
    assert f"{verdict}\n" == program("check", NEEDLE, "--gpu", "h100@570").stdout


def test_support(program):
    assert_same(gpuport.read(NEEDLE).support(), program("inspect", NEEDLE, "--json"))


def test_kernels(program):
    table = gpuport.kernels("corpus/kernels")
    assert_same(table, program("list", "corpus/kernels", "--kernels", "--json"))


def test_diff(program):
    assert_same(gpuport.diff(OLD, NEW), program("diff", OLD, NEW, "--json"))


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ({"arch": ["8.0", "9.0+PTX"]}, "--arch 8.0;9.0+PTX"),
        ({"arch_for": {"*.ptx": "7.5"}}, "--arch-for *.ptx=7.5"),
        ({"arch": "8.0", "allow_specialised": True}, "--arch 8.0 --allow-specialised"),
        ({"arch": "8.0", "no_extra_targets": True}, "--arch 8.0 --no-extra-targets"),
        ({"arch": "8.0", "no_stubs": True}, "--arch 8.0 --no-stubs"),
        ({"arch": "9.0", "max_jit": "1ms"}, "--arch 9.0 --max-jit 1ms"),
        ({"arch": "9.0", "ignore": "missing-target"}, "--arch 9.0 --ignore missing-target"),
        ({"min_driver": 470}, "--min-driver 470"),
        ({"max_size": 10, "max_download": "1kB"}, "--max-size 10 --max-download 1kB"),
        ({"vulkan": "1.0", "profile": "roadmap-2022"}, "--vulkan 1.0 --profile roadmap-2022"),
    ],
)
def test_gate(program, arguments, flags):
    report = gpuport.gate("corpus/field", **arguments)
    assert_same(report, program("gate", "corpus/field", "--json", *flags.split()))


def test_gate_with_settings(program, tmp_path):
    settings = tmp_path / "pyproject.toml"
    settings.write_text('[tool.gpuport]\narch = "7.5"\nmin-driver = "470"\n')
    report = gpuport.gate(NEW, config=settings, arch="9.0")
    assert_same(report, program("gate", NEW, "--json", "--config", settings, "--arch", "9.0"))


def test_save(program, tmp_path):
    gpuport.read(NEEDLE).save(tmp_path / "python.json")
    program("save", NEEDLE, "-o", tmp_path / "program.json")
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "program.json").read_bytes()


def test_the_module_runs_the_program_of_its_own_version():
    output = subprocess.check_output([sys.executable, "-m", "gpuport", "--version"], text=True)
    assert output == f"gpuport {gpuport.__version__}\n"


def test_the_program_goes_into_the_wheel_under_this_version():
    assert f'"gpuport-{gpuport.__version__}.data/scripts"' in Path("pyproject.toml").read_text()
