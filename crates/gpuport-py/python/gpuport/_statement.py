"""Reading an input, and judging what was read."""

from __future__ import annotations

import io
import json
import os
from typing import Protocol, Union

from . import _native
from ._reports import Report, Table, Verdict
from ._requests import Judging, Names, Path, Paths, ReadOptions, Values, paths, texts, words


class _BinaryFile(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


#: A path, the bytes of a file, a binary file object, or what `read` gave.
Source = Union[Path, bytes, bytearray, memoryview, _BinaryFile, "Statement"]


class Statement:
    """All that was found in an input. It can be judged any number of times, from any thread."""

    def __init__(self, read: _native.Read, name: str, is_deep: bool) -> None:
        self._read = read
        self._name = name
        self._is_deep = is_deep

    def check(
        self,
        gpu: Values | None = None,
        driver: Values | None = None,
        *,
        fleet: Paths | None = None,
        vulkan: Values | None = None,
        opencl: Values | None = None,
        profile: Values | None = None,
        device: Paths | None = None,
        host: str | None = None,
        optional: Values | None = None,
        strict: bool = False,
        catalog: Path | None = None,
    ) -> Verdict:
        """Judges it on these GPUs, drivers and devices, or else on this machine's.

        The arguments are named as the flags of `gpuport check`, and take one value or a list:
        `gpu=["t4", "h100@580"]`, `driver="cuda12.4"`, `driver="rocm6.3"`.
        """
        # An empty list must not stand for this machine, whose answer would pass for the list's.
        is_named = any(each is not None for each in (gpu, fleet, vulkan, opencl, profile, device))
        names = Names(
            gpu=words(gpu),
            driver=words(driver),
            fleet=paths(fleet),
            vulkan=words(vulkan),
            opencl=words(opencl),
            profile=words(profile),
            device=paths(device),
            host=host,
            catalog=catalog,
        )
        if is_named and not names.has_gpu_or_device():
            raise ValueError("the list of GPUs or devices is empty")

        selected = _native.select(names, self._read)
        if selected.is_empty():
            causes = "".join(f" ({note})" for note in selected.notes)
            raise RuntimeError(f"found no GPU on this machine{causes}; name one with gpu=")
        return self._check(selected, Judging(texts(optional), strict))

    def support(
        self, *, optional: Values | None = None, strict: bool = False, catalog: Path | None = None
    ) -> Table:
        """The status on every GPU in the catalog, as `gpuport inspect` gives it."""
        rendered = _native.inspect(self._read, Judging(texts(optional), strict, catalog))
        rows = json.loads(rendered.json)["support"]
        return Table(rendered, rows, ["gpu", "status", "route", "min_driver", "max_driver"])

    def save(self, path: Path) -> Report:
        """Writes it to a file, which `read` and the program take in place of the input.

        The report is not ok if a part of the input could not be read.
        """
        return Report(self._read.save(path, self._name))

    def _as_one_package(self, name: str) -> Statement:
        return Statement(self._read.as_one_package(name), self._name, self._is_deep)

    def _check(self, selected: _native.Selected, judging: Judging) -> Verdict:
        def render(summary: bool) -> _native.Rendered:
            return _native.check(
                self._read, selected, judging, stubs=self._is_deep, summary=summary
            )

        return Verdict(render(summary=True), lambda: render(summary=False).json, selected.notes)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self._read.saved(), self._name, self._is_deep)

    def __repr__(self) -> str:
        return f"<gpuport.Statement of {self._name!r}>"

    def _repr_html_(self) -> str:
        return self.support()._repr_html_()


def _unpickle(saved: bytes, name: str, is_deep: bool) -> Statement:
    return Statement(_native.read_bytes(name, saved, ReadOptions()), name, is_deep)


def read(
    source: Source,
    *,
    name: str | None = None,
    deep: bool = False,
    exclude: Values | None = None,
    jobs: int | None = None,
) -> Statement:
    """Reads a file, an archive, a folder or a saved statement.

    `name` stands for the path of bytes or of a file object. With `deep` every image is read whole
    and its kernels are kept, which is slower. `exclude` has globs of paths not to read, and `jobs`
    is the number of threads, by default one for each core.

    A path that cannot be opened raises `OSError`. Anything within it that cannot be read is told
    in each report's notes, and never counts as loading.
    """
    options = ReadOptions(deep=deep, exclude=texts(exclude), jobs=jobs or 0)
    return read_with(source, options, name)


def read_with(source: Source, options: ReadOptions, name: str | None = None) -> Statement:
    if isinstance(source, Statement):
        # Saving and opening applies the options, exactly as for a file that was saved earlier.
        name = source._name
        found = _native.read_bytes(name, source._read.saved(), options)
    elif isinstance(source, (str, os.PathLike)):
        name = os.fsdecode(source)
        # This raises the usual FileNotFoundError or PermissionError.
        os.stat(name)
        found = _native.read_path(name, options)
    elif isinstance(source, (bytes, bytearray, memoryview)):
        name = name or "<bytes>"
        found = _native.read_bytes(name, bytes(source), options)
    elif isinstance(source, io.TextIOBase):
        raise TypeError("the file is open as text; open it in binary mode")
    elif hasattr(source, "read"):
        name = name or _name_of_file(source)
        found = _native.read_stream(name, source, options)
    else:
        kind = type(source).__name__
        raise TypeError(f"expected a path, bytes or a binary file object, not {kind}")
    return Statement(found, name, options.deep)


def _name_of_file(file: object) -> str:
    name = getattr(file, "name", None)
    if not isinstance(name, (str, os.PathLike)):
        return "<file>"
    # A name that is not UTF-8 is only a label here.
    return os.fsencode(name).decode(errors="replace")
