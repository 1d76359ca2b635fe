"""Set up .venv beside this file, then run the demo or the tests. Needs only Python.

python3 bootstrap.py demo [options of hrsi demo]
python3 bootstrap.py test [options of pytest]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("HRSI_VENV", ROOT / ".venv"))
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
OLDEST_PYTHON = (3, 11)
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]


def install(requirement: str, job: str) -> None:
    """Install the project, unless this job's dependencies are already up to date."""
    stamp = ENVIRONMENT / f"installed-for-{job}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing hrsi-sim into {ENVIRONMENT} ...", file=sys.stderr, flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", requirement], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip's message is above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"hrsi-sim needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["demo"]:
        install(".", "demo")
        return subprocess.call([PROGRAMS / "hrsi", *arguments])
    if arguments[:1] == ["test"]:
        install(".[test]", "test")
        return subprocess.call([PYTHON, "-m", "pytest", *IN_PARALLEL, *arguments[1:]], cwd=ROOT)
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
