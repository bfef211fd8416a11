"""Says which GPUs and drivers can load compiled GPU code, with no GPU or vendor toolkit.

Start with `read`, and call `check` on what it returns.
"""

from . import _native
from ._gpu import Gpu
from ._machine import UnsupportedGpuError, local_gpus, require_gpu
from ._reports import Report, Status, Table, Verdict
from ._statement import Source, Statement, read
from ._tools import RefusedError, diff, gate, kernels, prune, repair

__version__ = _native.VERSION

__all__ = [
    "Gpu",
    "RefusedError",
    "Report",
    "Source",
    "Statement",
    "Status",
    "Table",
    "UnsupportedGpuError",
    "Verdict",
    "diff",
    "gate",
    "kernels",
    "local_gpus",
    "prune",
    "read",
    "repair",
    "require_gpu",
]
