from typing import TypedDict, final, type_check_only

from _typeshed import SupportsRead

from ._requests import Judging, Names, Path, Promises, ReadOptions, Rewriting

__all__ = [
    "VERSION",
    "Promised",
    "Read",
    "Rendered",
    "Selected",
    "check",
    "diff",
    "gate",
    "inspect",
    "list_kernels",
    "promise",
    "prune",
    "read_bytes",
    "read_path",
    "read_stream",
    "repair",
    "select",
]

VERSION: str

@type_check_only
class NamedGpu(TypedDict):
    chip: str
    product: str | None
    driver: str | None

@final
class Read:
    def saved(self) -> bytes: ...

@final
class Selected:
    @property
    def notes(self) -> list[str]: ...
    def is_empty(self) -> bool: ...
    def gpus(self) -> list[NamedGpu]: ...

@final
class Promised:
    @property
    def is_deep(self) -> bool: ...

@final
class Rendered:
    @property
    def json(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def exit_status(self) -> int: ...

def read_path(path: Path, options: ReadOptions) -> Read: ...
def read_bytes(name: str, bytes: bytes, options: ReadOptions) -> Read: ...
def read_stream(name: str, file: SupportsRead[bytes], options: ReadOptions) -> Read: ...
def select(names: Names, read: Read | None) -> Selected: ...
def promise(promises: Promises) -> Promised: ...
def check(
    read: Read, selected: Selected, judging: Judging, *, stubs: bool, summary: bool
) -> Rendered: ...
def inspect(read: Read, judging: Judging) -> Rendered: ...
def list_kernels(read: Read, kernels: list[str]) -> Rendered: ...
def gate(read: Read, promised: Promised) -> Rendered: ...
def diff(old: Read, new: Read, judging: Judging) -> Rendered: ...
def prune(request: Rewriting, *, keep_ptx: bool) -> Rendered: ...
def repair(request: Rewriting) -> Rendered: ...
