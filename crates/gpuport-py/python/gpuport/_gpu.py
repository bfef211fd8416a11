"""A GPU as a value."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Gpu:
    """A kind of GPU in this machine. It can be given wherever the name of a GPU can.

    It is only that name: variables such as `CUDA_FORCE_PTX_JIT` count in `check()` with no GPU.
    """

    #: Such as `sm_90` or `gfx942`.
    chip: str
    #: Such as `H100`, if it is in the catalog.
    product: str | None
    #: Such as `580.95.05` or `rocm6.4`, if it is known.
    driver: str | None

    def __str__(self) -> str:
        """Such as `H100@580.95.05`."""
        name = self.product or self.chip
        return f"{name}@{self.driver}" if self.driver else name
