"""`prune` and `repair`."""

import gpuport
import pytest

ALL_MAJOR = "corpus/driver/files/nvcc12.4-all-major.fatbin"


def test_prune_writes_what_the_program_writes(program, tmp_path):
    assert gpuport.prune(ALL_MAJOR, tmp_path / "python", gpu="t4", keep_ptx=True).ok
    program("prune", ALL_MAJOR, "-o", tmp_path / "program", "--gpu", "t4", "--keep-ptx")
    assert (tmp_path / "python").read_bytes() == (tmp_path / "program").read_bytes()
    assert gpuport.read(tmp_path / "python").check("a100").status == "broken"


def test_repair_makes_it_load_on_the_older_driver(tmp_path):
    gpuport.repair("corpus/packages/needle", tmp_path / "out", gpu="h100", driver=570)
    assert gpuport.read(tmp_path / "out").check("h100", 570).status == "ready"


def test_a_refusal_is_raised_and_writes_nothing(tmp_path):
    with pytest.raises(gpuport.RefusedError) as refusal:
        gpuport.repair("corpus/field/native-only-80-89-120.fatbin", tmp_path / "out", gpu="h100")
    assert refusal.value.report.exit_status == 1
    assert list(tmp_path.iterdir()) == []


def test_a_file_is_overwritten_only_when_asked(tmp_path):
    output = tmp_path / "out"
    output.write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        gpuport.prune(ALL_MAJOR, output, gpu="t4")
    assert output.read_text() == "mine"

    gpuport.prune(ALL_MAJOR, output, gpu="t4", overwrite=True)
    assert gpuport.read(output).check("t4").ok
