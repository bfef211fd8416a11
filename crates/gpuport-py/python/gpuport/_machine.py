"""This machine's GPUs, and the check that a package makes when it is imported."""

from __future__ import annotations

import ctypes
import os
import warnings

from . import _native
from ._gpu import Gpu
from ._reports import Verdict
from ._requests import Judging, Values, texts
from ._statement import Source, Statement, read

SKIP_VARIABLE = "GPUPORT_SKIP_CHECK"

_FAILURES = ("broken", "limited")


class UnsupportedGpuError(ImportError):
    """A package's GPU code loads on none of this machine's GPUs. The message says why.

    It is an `ImportError`, so a program that can do without the package goes on without it.
    """


def local_gpus() -> list[Gpu]:
    """The distinct NVIDIA and AMD GPUs that this process would see.

    It asks `nvidia-smi` and `rocminfo`, and so starts no CUDA context.
    """
    return [Gpu(**gpu) for gpu in _native.select_local_gpus(None).gpus()]


def require_gpu(source: Source, *, optional: Values | None = None) -> None:
    """Raises `UnsupportedGpuError` if this machine has GPUs, and `source` is broken on all.

    A package calls this when it is imported, with its own folder or, far sooner, with a statement
    that was saved when it was built. It only warns if a part does not load, or if another GPU may
    do. It is silent on a machine with no NVIDIA or AMD GPU, where the answer is unknown, and if the
    environment variable `GPUPORT_SKIP_CHECK` is 1.
    """
    if os.environ.get(SKIP_VARIABLE, "0") not in ("", "0"):
        return
    package = read(source)._as_one_package()
    gpus = _native.select_local_gpus(package._read)
    if gpus.is_empty():
        return

    verdict = _check_with_driver_in_use(package, gpus, Judging(texts(optional)))
    if verdict.status not in _FAILURES:
        return
    details = f"\n\n{verdict}\n\nSet {SKIP_VARIABLE}=1 to skip this check."
    if gpus.is_complete() and all(result["status"] == "broken" for result in verdict.results):
        raise UnsupportedGpuError(f"this package cannot run on this machine's GPU{details}")
    message = f"not all of this package can run on each of this machine's GPUs{details}"
    warnings.warn(message, RuntimeWarning, stacklevel=2)


def _check_with_driver_in_use(
    package: Statement, gpus: _native.Selected, judging: Judging
) -> Verdict:
    """A container may bring a forward-compatibility driver, later than what nvidia-smi names."""
    verdict = package._check(gpus, judging)
    if verdict.status not in _FAILURES:
        return verdict
    version = _cuda_driver_version()
    if version is None:
        return verdict
    return package._check(gpus.with_cuda_driver(version), judging)


def _cuda_driver_version() -> int | None:
    """Such as 12040, from the library that this process would use. CUDA is not initialised."""
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int()
    has_failed = library.cuDriverGetVersion(ctypes.pointer(version))
    return None if has_failed else version.value
