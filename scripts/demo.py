"""Set up trackviewer and open its demo."""

import subprocess
import sys

from environment import prepare

sys.exit(subprocess.run([prepare(), "-m", "trackviewer", "demo"]).returncode)
