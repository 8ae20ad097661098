"""Set-up for a machine that has only Python: a virtual environment in `.venv`, and Qt's system libraries."""

import csv
import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def prepare(extras: str = "") -> Path:
    """Returns the environment's Python. When nothing has changed, it takes no time."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what tells the user
        sys.exit(f"trackviewer needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if sys.platform == "linux":
        _install_system_libraries()
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + str(ROOT).encode()).hexdigest()
    stamp = HOME / f"installed{extras}"
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing into {HOME}", file=sys.stderr)
        if not PYTHON.exists() or subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode:
            venv.create(HOME, with_pip=True, symlinks=sys.platform != "win32")
        if subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT).returncode:
            sys.exit("pip could not install the dependencies; see its message above.")
        stamp.write_text(wanted)
    return PYTHON


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install_system_libraries() -> None:
    with (ROOT / "resources/tables/system_libraries.csv").open() as table:
        missing = [row for row in csv.DictReader(table) if not _loads(row["library"])]
    if not missing:
        return
    manager, column = ("dnf", "dnf") if shutil.which("dnf") else ("apt-get", "apt")
    install = [manager, "install", "-y", *dict.fromkeys(row[column] for row in missing)]
    steps = [[manager, "update"], install] if manager == "apt-get" else [install]
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]  # Only where it needs no password.
    if all(map(shutil.which, [manager, *sudo[:1]])):
        print(f"Qt needs some system libraries: {' '.join(install)}", file=sys.stderr)
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        if [subprocess.run(sudo + step, env=quiet, stdout=subprocess.DEVNULL).returncode for step in steps][-1] == 0:
            return
    names = ", ".join(row["library"] for row in missing)
    sys.exit(f"Qt needs {names}. Install them, then run this again:\n    sudo {' '.join(install)}")
