"""The commands that decide for themselves how their input is read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from . import _native
from ._reports import Report, Row, Table
from ._requests import (
    Judging,
    Names,
    Path,
    Paths,
    Promises,
    ReadOptions,
    Rewriting,
    Values,
    optional_text,
    paths,
    texts,
    words,
)
from ._statement import Source, Statement, read_with

_FAILURE = 1


class RefusedError(RuntimeError):
    """`prune` or `repair` wrote nothing, because the copy would not be what was asked for."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.report,)


def gate(
    source: Source,
    *,
    arch: Values | None = None,
    arch_for: Mapping[str, str] | None = None,
    allow_specialised: bool = False,
    min_driver: Values | None = None,
    max_size: str | int | None = None,
    max_download: str | int | None = None,
    max_jit: str | None = None,
    no_stubs: bool = False,
    no_extra_targets: bool = False,
    no_debug: bool = False,
    vulkan: Values | None = None,
    profile: Values | None = None,
    device: Paths | None = None,
    ignore: Values | None = None,
    deep: bool = False,
    config: Path | None = None,
) -> Report:
    """Checks that a release has what it promises. Arguments are named as the program's flags.

    `config` is a `gpuport.toml` or `pyproject.toml`, whose settings the other arguments override.
    A catalog file is named there.
    """
    promises = Promises(
        arch=None if arch is None else " ".join(texts(arch)),
        arch_for=[f"{glob}={targets}" for glob, targets in (arch_for or {}).items()],
        allow_specialised=allow_specialised,
        min_driver=words(min_driver),
        max_size=optional_text(max_size),
        max_download=optional_text(max_download),
        max_jit=optional_text(max_jit),
        no_stubs=no_stubs,
        no_extra_targets=no_extra_targets,
        no_debug=no_debug,
        vulkan=words(vulkan),
        profile=words(profile),
        device=paths(device),
        ignore=texts(ignore),
        deep=deep,
        config=config,
    )
    promised = _native.promise(promises)
    statement = read_with(source, ReadOptions(deep=promised.is_deep))
    if promised.is_deep:
        _refuse_shallow(statement)
    return Report(_native.gate(statement._read, promised))


def diff(
    old: Source,
    new: Source,
    *,
    exclude: Values | None = None,
    optional: Values | None = None,
    strict: bool = False,
    catalog: Path | None = None,
) -> Report:
    """Which GPUs and drivers were gained and lost between two builds. It is ok if none was lost."""
    options = ReadOptions(kernels=True, exclude=texts(exclude))
    before = read_with(old, options)
    after = read_with(new, options)
    judging = Judging(texts(optional), strict, catalog)
    return Report(_native.diff(before._read, after._read, judging))


def kernels(source: Source, *, kernel: Values | None = None) -> Table:
    """Each kernel of each image, with the resources that it uses and how it is launched.

    `kernel` keeps those whose mangled or demangled name has this text, or matches this glob.
    """
    statement = read_with(source, ReadOptions(kernels=True))
    _refuse_shallow(statement)
    rendered = _native.list_kernels(statement._read, texts(kernel))
    rows = list(_kernel_rows(json.loads(rendered.json)))
    columns = ["name", "kind", "target", "registers", "static_shared", "max_threads", "stub"]
    return Table(rendered, rows, columns)


def _refuse_shallow(statement: Statement) -> None:
    if not statement._read.is_deep():
        raise ValueError("the statement has no kernels; give its input, or make it with deep=True")


def _kernel_rows(document: Mapping[str, Any]) -> Iterator[Row]:
    for file in document["files"]:
        for module in file["modules"]:
            for image in module["images"]:
                place = {
                    "path": file["path"],
                    "offset": module["offset"],
                    "kind": image["kind"],
                    "target": image["target"],
                }
                for kernel in image.get("kernels") or []:
                    yield {**place, **kernel}


def prune(
    source: Path,
    output: Path | None,
    *,
    gpu: Values,
    driver: Values | None = None,
    keep_ptx: bool = False,
    overwrite: bool = False,
    exclude: Values | None = None,
    optional: Values | None = None,
    catalog: Path | None = None,
) -> Report:
    """Writes a smaller copy that has only the code that these GPUs use.

    With `None` as the output it is a dry run. `keep_ptx` also keeps what later GPUs would compile.
    """
    names = Names(words(gpu), words(driver), catalog=catalog)
    request = _rewriting(source, output, names, overwrite, exclude, optional)
    return _unless_refused(_native.prune(request, keep_ptx=keep_ptx))


def repair(
    source: Path,
    output: Path | None,
    *,
    gpu: Values,
    driver: Values | None = None,
    overwrite: bool = False,
    exclude: Values | None = None,
    optional: Values | None = None,
    catalog: Path | None = None,
) -> Report:
    """Writes a copy that loads on these GPUs and drivers, where that needs no rebuild.

    With `None` as the output it is a dry run.
    """
    names = Names(words(gpu), words(driver), catalog=catalog)
    request = _rewriting(source, output, names, overwrite, exclude, optional)
    return _unless_refused(_native.repair(request))


def _rewriting(
    source: Path,
    output: Path | None,
    names: Names,
    overwrite: bool,
    exclude: Values | None,
    optional: Values | None,
) -> Rewriting:
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(f"expected a path, not {type(source).__name__}")
    # This raises the usual FileNotFoundError or PermissionError.
    os.stat(source)
    if output is not None and os.path.isfile(output) and not overwrite:
        raise FileExistsError(f"{os.fspath(output)} exists; overwrite=True replaces it")
    reading = ReadOptions(exclude=texts(exclude))
    return Rewriting(source, output, overwrite, names, reading, Judging(texts(optional)))


def _unless_refused(rendered: _native.Rendered) -> Report:
    report = Report(rendered)
    if report.exit_status == _FAILURE:
        raise RefusedError(report)
    return report
