"""The arguments of a call, in the plain form that the native module takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple, Union

from ._gpu import Gpu

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path]]
#: Numbers are for such as `driver=580`.
Value = Union[str, int, Gpu]
Values = Union[Value, Iterable[Value]]


def texts(values: Values | None) -> list[str]:
    """The values as a list, each as it is."""
    if values is None:
        return []
    if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
        return [text(values)]
    return [text(value) for value in values]


def words(values: Values | None) -> list[str]:
    """As `texts`, and `"t4,h100"` is two, as on the command line."""
    return [word for value in texts(values) for word in value.split(",")]


def text(value: object) -> str:
    # As a float, driver 550.90 would be 550.9.
    if isinstance(value, bool) or not isinstance(value, (str, int, Gpu, PurePath)):
        raise TypeError(f"{value!r} must be given as a string")
    return str(value)


def optional_text(value: str | int | None) -> str | None:
    return None if value is None else text(value)


def paths(values: Paths | None) -> list[Path]:
    if values is None:
        return []
    if isinstance(values, (str, os.PathLike)):
        return [values]
    return list(values)


class ReadOptions(NamedTuple):
    kernels: bool = False
    deep: bool = False
    exclude: Sequence[str] = ()
    #: 0 is one for each core.
    jobs: int = 0


class Names(NamedTuple):
    """What to check on. With no GPU and no device it stands for this machine."""

    gpu: Sequence[str] = ()
    driver: Sequence[str] = ()
    fleet: Sequence[Path] = ()
    vulkan: Sequence[str] = ()
    opencl: Sequence[str] = ()
    profile: Sequence[str] = ()
    device: Sequence[Path] = ()
    host: str | None = None
    catalog: Path | None = None

    def has_gpu_or_device(self) -> bool:
        return any([self.gpu, self.fleet, self.vulkan, self.opencl, self.profile, self.device])


class Judging(NamedTuple):
    optional: Sequence[str] = ()
    strict: bool = False
    catalog: Path | None = None


class Promises(NamedTuple):
    arch: str | None
    arch_for: Sequence[str]
    allow_specialised: bool
    min_driver: Sequence[str]
    max_size: str | None
    max_download: str | None
    max_jit: str | None
    no_stubs: bool
    no_extra_targets: bool
    no_debug: bool
    vulkan: Sequence[str]
    profile: Sequence[str]
    device: Sequence[Path]
    ignore: Sequence[str]
    deep: bool
    config: Path | None


class Rewriting(NamedTuple):
    source: Path
    output: Path | None
    overwrite: bool
    names: Names
    reading: ReadOptions
    judging: Judging
