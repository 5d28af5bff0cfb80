"""Checks that installing needs no compiler on any supported platform. It needs uv and an index.

pip takes the newest release even if it must build it, so it is not enough that some set of wheels
resolves: the same versions must be chosen when source releases are allowed.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PYTHON = PROJECT.with_name(".python-version").read_text().strip()


class Platform(NamedTuple):
    name: str
    target: str
    macos: str = ""
    supported: bool = True


# The oldest system that works, and a recent one, which gets newer releases.
PLATFORMS = (
    Platform("Linux x86-64, glibc 2.34", "x86_64-manylinux_2_34"),
    Platform("Linux x86-64, glibc 2.39", "x86_64-manylinux_2_39"),
    Platform("Linux ARM, glibc 2.39", "aarch64-manylinux_2_39"),
    Platform("macOS 14, ARM", "aarch64-apple-darwin", "14.0"),
    Platform("macOS 15, ARM", "aarch64-apple-darwin", "15.0"),
    Platform("Windows x86-64", "x86_64-pc-windows-msvc"),
    # numba has no wheels for the first, and VTK none for the second.
    Platform("macOS 15, Intel", "x86_64-apple-darwin", "15.0", supported=False),
    Platform("Windows ARM", "aarch64-pc-windows-msvc", supported=False),
)


def resolve(platform: Platform, *options: str) -> set[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), *options]
    command += ["--python-platform", platform.target, "--python-version", PYTHON]
    command += ["--no-python-downloads", "--quiet", "--no-header", "--no-annotate"]
    macos = {"MACOSX_DEPLOYMENT_TARGET": platform.macos} if platform.macos else {}
    done = subprocess.run(
        command, env=os.environ | macos, capture_output=True, encoding="utf-8", check=True
    )
    return set(done.stdout.split())


def trouble(platform: Platform, extra: str) -> str:
    options = ["--extra", extra] if extra else []
    try:
        wheels = resolve(platform, *options, "--only-binary", ":all:")
        others = resolve(platform, *options) - wheels
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.split())
    return f"newer than what wheels allow: {', '.join(sorted(others))}" if others else ""


def main() -> int:
    cases = list(product(PLATFORMS, ("", "dev")))
    failed = False
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda case: trouble(*case), cases)
        for (platform, extra), why in zip(cases, results, strict=True):
            if why and platform.supported:
                failed, verdict = True, f"FAILS: {why}"
            else:
                verdict = "does not resolve, as expected" if why else "ok"
            print(f"{platform.name:26}{extra:5}{verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
