"""This machine, whose `nvidia-smi` is a mock."""

import ctypes
import os
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace

import gpuport
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the mock is a shell script")

ROOT = Path(__file__).resolve().parents[3]
NATIVE = "corpus/field/native-only-80-89-120.fatbin"
#: The header of a fat binary whose 4,096 bytes of entries are missing.
CUT_SHORT = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 4096)
#: A module that loads, and one that cannot be read.
PARTLY_READABLE = (ROOT / "corpus/field/ptx-only-80.fatbin").read_bytes() + CUT_SHORT
A100 = "NVIDIA A100-SXM4-80GB, 580.95.05, 8.0"
H100_ON_535 = "NVIDIA H100 80GB HBM3, 535.183.01, 9.0"
H100 = "NVIDIA H100 80GB HBM3, 580.95.05, 9.0"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Gives the machine these GPUs."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(*gpus, cuda_version=None):
        def load_library(name):
            if cuda_version is None:
                raise OSError(name)
            return SimpleNamespace(cuDriverGetVersion=get_version)

        def get_version(pointer):
            pointer.contents.value = cuda_version
            return 0

        monkeypatch.setattr(ctypes, "CDLL", load_library)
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
    [(A100, NATIVE, "0"), (H100, NATIVE, "1"), (H100, PARTLY_READABLE, "0")],
    ids=["ready", "skipped", "unknown"],
)
def test_an_import_is_otherwise_silent(machine, monkeypatch, recwarn, gpu, source, skip):
    machine(gpu)
    monkeypatch.setenv("GPUPORT_SKIP_CHECK", skip)
    gpuport.require_gpu(source)
    assert not recwarn.list


def test_local_gpus_can_be_checked_by_name(machine):
    machine(H100, A100)
    verdict = gpuport.read(NATIVE).check(gpu=gpuport.local_gpus())
    assert [result["status"] for result in verdict.results] == ["broken", "ready"]


def test_a_program_can_do_without_a_package_that_cannot_run(machine):
    machine(H100)
    with pytest.raises(ImportError):
        gpuport.require_gpu(NATIVE)


def test_an_import_only_warns_beside_a_gpu_that_is_not_understood(machine):
    machine(H100, "NVIDIA Z9000, 580.95.05, [N/A]")
    with pytest.warns(RuntimeWarning, match="Z9000"):
        gpuport.require_gpu(NATIVE)


def test_a_folder_without_metadata_is_judged_as_its_wheel_is(machine, tmp_path, recwarn):
    machine(A100)
    installed = Path("corpus/packages/accelerator")
    assert gpuport.read(installed).check().status == "ready"

    built = shutil.copytree(installed / "widget", tmp_path / "build/widget")
    gpuport.read(built).save(tmp_path / "code.gpuport.json")
    gpuport.require_gpu(tmp_path / "code.gpuport.json")
    assert not recwarn.list


def test_an_import_asks_for_no_vulkan_device(machine, tmp_path):
    vulkaninfo = tmp_path / "vulkaninfo"
    vulkaninfo.write_text(f"#!/bin/sh\n: > {tmp_path}/asked\n")
    vulkaninfo.chmod(0o755)
    gpuport.require_gpu("corpus/field/spirv15.spv")
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize("cuda_version", [None, 12020])
def test_an_import_fails_on_a_driver_that_is_too_old(machine, cuda_version):
    machine(H100_ON_535, cuda_version=cuda_version)
    with pytest.raises(gpuport.UnsupportedGpuError, match="535.183.01"):
        gpuport.require_gpu("corpus/field/isa85.ptx")


@pytest.mark.parametrize("cuda_version", [12080, 19000])
def test_an_import_takes_a_forward_compatibility_driver(machine, recwarn, cuda_version):
    machine(H100_ON_535, cuda_version=cuda_version)
    gpuport.require_gpu("corpus/field/isa85.ptx")
    assert not recwarn.list


def test_the_error_names_the_package_and_the_fix(machine, monkeypatch):
    machine(H100_ON_535)
    monkeypatch.setitem(globals(), "__name__", "widget.ops")
    with pytest.raises(gpuport.UnsupportedGpuError) as raised:
        gpuport.require_gpu("corpus/field/isa85.ptx")

    headline, cause, _way_out = str(raised.value).split("\n\n")
    assert headline == "widget cannot run on this machine's GPU."
    assert cause.startswith("H100 (sm_90), driver 535.183.01: PTX 8.5 needs driver 555.42.02")
    assert cause.endswith("\n  in:  isa85.ptx\n  fix: use driver 555.42.02 or later")


def test_an_import_only_warns_if_the_order_of_the_gpus_is_a_guess(machine, monkeypatch):
    machine(H100, A100)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.warns(RuntimeWarning, match="fastest first"):
        gpuport.require_gpu(NATIVE)

    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    with pytest.raises(gpuport.UnsupportedGpuError):
        gpuport.require_gpu(NATIVE)


def test_an_import_warns_of_a_statement_that_is_too_new(machine):
    machine(H100)
    with pytest.warns(RuntimeWarning, match="upgrade gpuport"):
        gpuport.require_gpu(b'{"$format":"gpuport-statement","$version":2}')


def test_an_import_does_not_wait_for_a_program_that_hangs(machine, monkeypatch, tmp_path):
    monkeypatch.setattr("gpuport._machine._SECONDS_TO_WAIT", 0)
    # The mock blocks until the pipe is opened, and only then lists a GPU that would fail.
    os.mkfifo(tmp_path / "pipe")
    program = tmp_path / "nvidia-smi"
    program.write_text(f"#!/bin/sh\nread line < {tmp_path}/pipe\necho '{H100}'\n")
    program.chmod(0o755)

    assert gpuport.require_gpu(NATIVE) is None
    (tmp_path / "pipe").write_text("\n")
