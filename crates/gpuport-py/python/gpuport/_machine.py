"""This machine's GPUs, and the check that a package makes when it is imported."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass

from . import _native
from ._requests import Judging, Names, Values, texts
from ._statement import Source, read

SKIP_VARIABLE = "GPUPORT_SKIP_CHECK"


class UnsupportedGpuError(RuntimeError):
    """A package's GPU code loads on none of this machine's GPUs. The message says why."""


@dataclass(frozen=True)
class Gpu:
    """A kind of GPU in this machine."""

    #: Such as `sm_90` or `gfx942`.
    chip: str
    #: Such as `H100`, if it is in the catalog.
    product: str | None
    #: Such as `580.95.05` or `rocm6.4`, if it is known.
    driver: str | None


def local_gpus() -> list[Gpu]:
    """The distinct NVIDIA and AMD GPUs that this process would see.

    It asks `nvidia-smi` and `rocminfo`, and so starts no CUDA context.
    """
    return [Gpu(**gpu) for gpu in _native.select(Names(), None).gpus()]


def require_gpu(source: Source, *, optional: Values | None = None) -> None:
    """Raises `UnsupportedGpuError` if this machine has GPUs, and `source` is broken on all.

    A package calls this when it is imported, with its own folder or, far sooner, with a statement
    that was saved when it was built. It only warns if a part does not load, or if another GPU will
    do. It is silent on a machine with no GPU, where the answer is unknown, and if the environment
    variable `GPUPORT_SKIP_CHECK` is 1.
    """
    if os.environ.get(SKIP_VARIABLE, "0") not in ("", "0"):
        return
    statement = read(source)
    selected = _native.select(Names(), statement._read)
    if selected.is_empty():
        return

    verdict = statement._check(selected, Judging(texts(optional)))
    if verdict.status not in ("broken", "limited"):
        return
    details = f"\n\n{verdict}\n\nSet {SKIP_VARIABLE}=1 to skip this check."
    if all(result["status"] == "broken" for result in verdict.results):
        raise UnsupportedGpuError(f"this package cannot run on this machine's GPU{details}")
    message = f"not all of this package can run on each of this machine's GPUs{details}"
    warnings.warn(message, RuntimeWarning, stacklevel=2)
