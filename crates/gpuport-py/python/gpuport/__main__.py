"""`python -m gpuport` runs the program, for when its folder is not in PATH."""

import os
import subprocess
import sys
from importlib.metadata import distribution


def main() -> int:
    for file in distribution("gpuport").files or []:
        if file.name in ("gpuport", "gpuport.exe"):
            program = str(file.locate())
            if os.name == "posix":
                os.execv(program, ["gpuport", *sys.argv[1:]])
            return subprocess.call([program, *sys.argv[1:]])
    print("error: the gpuport program was not installed with this package", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
