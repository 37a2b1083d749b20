import signal
import subprocess
import sys
from collections.abc import Sequence

from toll_data.errors import TollError
from toll_model.training.interrupts import deferred_signals

TORCHRUN = (
    "-m",
    "torch.distributed.run",
    "--rdzv-backend=c10d",
    "--rdzv-endpoint=127.0.0.1:0",
    "--local-addr=127.0.0.1",
)


def launch(arguments: Sequence[str], processes: int) -> None:
    """Runs a training command under torchrun on this machine, passing on a request to stop."""
    command = [sys.executable, *TORCHRUN, f"--nproc-per-node={processes}", "-m", "toll_model", *arguments]
    with (
        subprocess.Popen(command) as child,
        deferred_signals(lambda: child.send_signal(signal.SIGTERM)) as signals,
    ):
        child.wait()
    if signals:
        raise SystemExit(128 + signals[0])
    if child.returncode:
        raise TollError(f"`{arguments[0]}` failed under torchrun; its message is above")
