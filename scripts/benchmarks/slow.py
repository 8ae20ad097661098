"""The `trackviewer` command on slow storage.

slow.py SECONDS ARGUMENTS...
"""

import sys
import time


def slow_storage(latency: float) -> None:
    """Every input that is read, and every folder of them that is listed, takes that much longer."""

    def delayed(event: str, arguments: tuple[object, ...]) -> None:
        if event in ("open", "os.scandir", "os.listdir") and "trackviewer-bench" in str(arguments[0]):
            time.sleep(latency)

    sys.addaudithook(delayed)


if __name__ == "__main__":
    from trackviewer.cli.main import commands

    slow_storage(float(sys.argv[1]))
    commands(sys.argv[2:])
