"""This machine, whose `nvidia-smi` is a mock."""

import os
import struct
from pathlib import Path

import gpuport
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the mock is a shell script")

NATIVE = "corpus/field/native-only-80-89-120.fatbin"
#: The header of a fat binary whose 4,096 bytes of entries are missing.
CUT_SHORT = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 4096)
A100 = "NVIDIA A100-SXM4-80GB, 580.95.05, 8.0"
H100 = "NVIDIA H100 80GB HBM3, 580.95.05, 9.0"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Gives the machine these GPUs."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(*gpus):
        mock = Path("crates/gpuport-cli/tests/mocks/nvidia-smi").resolve()
        (tmp_path / "nvidia-smi").symlink_to(mock)
        monkeypatch.setenv("MOCK_GPUS", "\n".join(gpus))

    return install


def test_local_gpus(machine):
    machine(H100, H100)
    assert gpuport.local_gpus() == [gpuport.Gpu("sm_90", "H100", "580.95.05")]


def test_check_takes_this_machine_by_default(machine):
    machine(H100)
    assert gpuport.read(NATIVE).check().status == "broken"


def test_a_machine_without_gpus(machine):
    assert gpuport.local_gpus() == []
    gpuport.require_gpu(NATIVE)
    with pytest.raises(RuntimeError, match="found no GPU"):
        gpuport.read(NATIVE).check()


def test_an_import_fails_with_the_cause(machine):
    machine(H100)
    with pytest.raises(gpuport.UnsupportedGpuError, match=r"(?s)H100 \(sm_90\).*sm_80"):
        gpuport.require_gpu(NATIVE)


def test_an_import_only_warns_if_another_gpu_will_do(machine):
    machine(H100, A100)
    with pytest.warns(RuntimeWarning, match="H100"):
        gpuport.require_gpu(NATIVE)


@pytest.mark.parametrize(
    ("gpu", "source", "skip"),
    [(A100, NATIVE, "0"), (H100, NATIVE, "1"), (H100, CUT_SHORT, "0")],
    ids=["ready", "skipped", "unknown"],
)
def test_an_import_is_otherwise_silent(machine, monkeypatch, recwarn, gpu, source, skip):
    machine(gpu)
    monkeypatch.setenv("GPUPORT_SKIP_CHECK", skip)
    gpuport.require_gpu(source)
    assert not recwarn.list
