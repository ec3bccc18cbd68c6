"""Run pytest on a core that the system's GCC built with AddressSanitizer and UBSan.

python -m tests.sanitized PYTEST_ARGUMENTS
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "pyport" / "core" / "src"
FLAGS = [
    *("-std=c11", "-ffp-contract=off", "-O1", "-g", "-shared", "-fPIC", "-pthread"),
    *("-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"),
]
# The sanitizers report on the real standard error, so pytest must leave that alone.
WITH_CORE = """
import sys, pytest, pyport.core.library as library
library.PATH = sys.argv[1]
assert hasattr(library._library(), "__asan_init")
sys.exit(pytest.main(["--capture=sys", *sys.argv[2:]]))
"""


def runtime(name):
    return subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        core = Path(folder, "libcore.so")
        subprocess.run(["gcc", *FLAGS, *SOURCES.glob("*.c"), "-o", core, "-lm"], check=True)
        environment = os.environ | {
            # Without the C++ library there from the start, an exception in xgboost would abort.
            "LD_PRELOAD": f"{runtime('libasan.so')} {runtime('libstdc++.so')}",
            "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        }
        return subprocess.call([sys.executable, "-c", WITH_CORE, core, *arguments], env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
