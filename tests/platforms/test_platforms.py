"""pyport on another processor, under qemu-user, and the core's build for other systems."""

import asyncio
import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import rattler

from hatch_build import compile_core
from pyport.rsession.channel import configured_channel

ROOT = Path(__file__).parents[2]
LIBRARIES = ("numpy", "pandas", "scipy", "formulaic", "narwhals", "pyicu-wheels")
PYTHON = "{}.{}".format(*sys.version_info)


async def install_python(prefix):
    """conda-forge's Python for aarch64, and the C library that it runs on."""
    records = await rattler.solve(
        [configured_channel().address],
        [f"python={PYTHON}", "sysroot_linux-aarch64>=2.28"],
        platforms=["linux-aarch64", "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    platform = rattler.Subdir("linux-aarch64")
    await rattler.install(records, prefix, platform=platform, show_progress=False)


def work(python, folder):
    command = [*python, "-m", "tests.platforms.work"]
    return json.loads(
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    )


def test_the_same_bits_on_aarch64(tmp_path):
    qemu = shutil.which("qemu-aarch64")
    assert qemu, "this test needs qemu-aarch64, from Debian's qemu-user"
    prefix, folder = tmp_path / "python", tmp_path / "work"
    asyncio.run(install_python(prefix))
    wheels = [f"--platform=manylinux{kind}_aarch64" for kind in ("2014", "_2_27", "_2_28")]
    pinned = [f"{name}=={version(name)}" for name in LIBRARIES]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    subprocess.run([*pip, *wheels, "--target", folder, *pinned], check=True)
    for package in ("pyport", "tests"):
        shutil.copytree(ROOT / package, folder / package)
    compile_core(folder / "pyport/core/libcore.bin", "aarch64-linux-gnu.2.17")

    here = work([sys.executable], ROOT)
    root = prefix / "aarch64-conda-linux-gnu/sysroot"
    there = work([qemu, "-L", root, prefix / "bin/python"], folder)
    assert (here["machine"], there["machine"]) == ("x86_64", "aarch64")
    assert there["digests"] == here["digests"]


@pytest.mark.parametrize(
    ("system", "signature"),
    [
        ("aarch64-macos", b"\xcf\xfa\xed\xfe"),
        ("x86_64-macos", b"\xcf\xfa\xed\xfe"),
        ("x86_64-windows-gnu", b"MZ"),
    ],
)
def test_the_core_builds(tmp_path, system, signature):
    compile_core(tmp_path / "libcore.bin", system)
    library = (tmp_path / "libcore.bin").read_bytes()
    assert library.startswith(signature)
    assert b"gradients_logistic" in library
