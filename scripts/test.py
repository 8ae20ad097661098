"""Set up trackviewer and run its tests. Arguments go to pytest."""

import subprocess
import sys

from environment import ROOT, prepare

sys.exit(subprocess.run([prepare("[dev]"), "-m", "pytest", *sys.argv[1:]], cwd=ROOT).returncode)
