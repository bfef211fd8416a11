"""The GIL and Ctrl-C. A named pipe keeps a reading busy for as long as a test needs."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs named pipes and SIGINT")

#: Only a hang takes this long.
TIMEOUT = 120

FEED_FROM_ANOTHER_THREAD = """
import sys, threading, gpuport
from pathlib import Path
code = Path("corpus/field/ptx-only-80.fatbin").read_bytes()
def feed():
    with open(sys.argv[1], "wb") as pipe:
        pipe.write(code)
threading.Thread(target=feed).start()
print(gpuport.read(sys.argv[1]).check("h100").status)
"""

READ_UNTIL_INTERRUPTED = """
import signal, sys, gpuport
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    gpuport.read({source})
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


def test_other_threads_run_during_a_reading(pipe):
    command = [sys.executable, "-c", FEED_FROM_ANOTHER_THREAD, pipe]
    assert subprocess.check_output(command, text=True, timeout=TIMEOUT) == "ready\n"


@pytest.mark.parametrize("source", ["sys.argv[1]", "open(sys.argv[1], 'rb')"])
def test_ctrl_c_ends_a_reading(pipe, source):
    command = [sys.executable, "-c", READ_UNTIL_INTERRUPTED.format(source=source), pipe]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with pipe.open("wb") as writer:
        # More than a pipe holds, so the reading has begun when this returns.
        writer.write(bytes(4 << 20))
        writer.flush()
        child.send_signal(signal.SIGINT)
        output, _ = child.communicate(timeout=TIMEOUT)
    assert output == "interrupted\n"
