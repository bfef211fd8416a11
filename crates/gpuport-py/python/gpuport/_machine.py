"""This machine's GPUs, and the check that a package makes when it is imported."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator
from types import FrameType

from . import _native
from ._gpu import Gpu
from ._reports import Row, Verdict
from ._requests import Judging, Values, texts
from ._statement import Source, Statement, read

SKIP_VARIABLE = "GPUPORT_SKIP_CHECK"

_FAILURES = ("broken", "limited")
#: nvidia-smi can hang for good on a GPU that has failed.
_SECONDS_TO_WAIT = 10


class UnsupportedGpuError(ImportError):
    """A package's GPU code loads on none of this machine's GPUs. The message says why.

    It is an `ImportError`, so a program that can do without the package goes on without it.
    """


def local_gpus() -> list[Gpu]:
    """The distinct NVIDIA and AMD GPUs that this process would see.

    It asks `nvidia-smi` and `rocminfo`, and so starts no CUDA context.
    """
    return [Gpu(**gpu) for gpu in _native.select_local_gpus(None, None).gpus()]


def require_gpu(source: Source, *, optional: Values | None = None) -> None:
    """Raises `UnsupportedGpuError` if this machine has GPUs, and `source` is broken on all.

    A package calls this when it is imported, with its own folder or, far sooner, with a statement
    that was saved when it was built. It only warns if a part does not load, if another GPU may
    do, or if `source` cannot be read. It is silent on a machine with no NVIDIA or AMD GPU, where
    the answer is unknown, and if the environment variable `GPUPORT_SKIP_CHECK` is 1.
    """
    if os.environ.get(SKIP_VARIABLE, "0") not in ("", "0"):
        return
    name = _calling_package(sys._getframe(1))
    package = read(source)._as_one_package(name)
    try:
        gpus = _native.select_local_gpus(package._read, _SECONDS_TO_WAIT)
    except TimeoutError:
        return
    if gpus.is_empty():
        return

    verdict = _check_with_driver_in_use(package, gpus, Judging(texts(optional)))
    if verdict.status in _FAILURES:
        details = [*_causes(verdict), *gpus.notes]
        if gpus.is_certain and all(result["status"] == "broken" for result in verdict.results):
            headline = f"{name} cannot run on this machine's GPU."
            raise UnsupportedGpuError(_message(headline, details))
        headline = f"Not all of {name} can run on each of this machine's GPUs."
    elif package._read.is_unreadable():
        details = verdict.notes
        headline = f"{name} could not check whether it runs on this machine's GPU."
    else:
        return
    warnings.warn(_message(headline, details), RuntimeWarning, stacklevel=2)


def _calling_package(frame: FrameType) -> str:
    module: str = frame.f_globals.get("__name__", "__main__")
    return "this program" if module == "__main__" else module.partition(".")[0]


def _message(headline: str, details: list[str]) -> str:
    return "\n\n".join([headline, *details, f"Set {SKIP_VARIABLE}=1 to skip this check."])


def _causes(verdict: Verdict) -> Iterator[str]:
    """The program's own text would name flags that a package's user cannot give."""
    for result in verdict.results:
        needed = [package for package in result["packages"] if not package["optional"]]
        for package in needed:
            for problem in package["problems"]:
                yield _cause(result["environment"], problem)


def _cause(environment: str, problem: Row) -> str:
    lines = [f"{environment}: {problem['message']}"]
    if problem["files"]:
        first, *others = problem["files"]
        more = f" and {len(others)} more" if others else ""
        lines.append(f"  in:  {os.path.basename(first)}{more}")
    if problem["fix"]:
        lines.append(f"  fix: {problem['fix']}")
    return "\n".join(lines)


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
