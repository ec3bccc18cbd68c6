"""Compile the C core into the package. Run this file to rebuild it in a checkout."""

import platform
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CORE = Path(__file__).parent / "pyport" / "core"
LIBRARY = CORE / "libcore.bin"

# A fused multiply-add rounds once where R's xgboost rounds twice.
FLAGS = ["-std=c11", "-ffp-contract=off", "-Wall", "-Wextra", "-Wshadow", "-Werror"]


def compile_core(library: Path = LIBRARY, system: str | None = None) -> None:
    """Build with zig, so that no compiler is needed, for any processor of one architecture.

    `system` is zig's name for another than this one, such as `aarch64-macos`.
    """
    target = ["-mcpu=baseline"]
    if system or platform.libc_ver()[0] == "glibc":
        target += ["-target", system or f"{platform.machine()}-linux-gnu.2.17"]
    sources = sorted((CORE / "src").glob("*.c"))
    # In a folder of its own, since the linker leaves more than the library on Windows.
    with tempfile.TemporaryDirectory(prefix="libcore.", dir=library.parent) as folder:
        built = Path(folder, "libcore.so")
        command = ["cc", *target, *FLAGS, "-O3", "-s", "-shared", "-fPIC", *sources, "-o", built]
        subprocess.run([sys.executable, "-m", "ziglang", *command], check=True)
        built.replace(library)  # a running process keeps the file that it mapped


class CoreBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compile_core()
        system = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["artifacts"].append("pyport/core/libcore.bin")
        build_data.update(pure_python=False, tag=f"py3-none-{system}")


if __name__ == "__main__":
    compile_core()
