"""Packages an up-to-date release build as a self-contained manylinux wheel, and prints the wheel's path.

Usage: build_wheel.py BUILD_DIRECTORY OUTPUT_DIRECTORY
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import nanobind
from auditwheel.wheeltools import InWheel

TOOLS_DIRECTORY = Path(__file__).resolve().parent
SOURCE_DIRECTORY = TOOLS_DIRECTORY.parents[1]


def build_unrepaired_wheel(build_directory: Path, output_directory: Path) -> Path:
    """Build a wheel that needs this machine's shared libraries, from the objects in `build_directory`."""
    launcher = f"{sys.executable};{TOOLS_DIRECTORY / 'reuse_object.py'};{build_directory}"
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-build-isolation", "--no-deps"]
    command += ["--config-settings", f"cmake.define.CMAKE_CXX_COMPILER_LAUNCHER={launcher}"]
    subprocess.run([*command, "--wheel-dir", output_directory, SOURCE_DIRECTORY], check=True)
    return next(output_directory.glob("*.whl"))


def bundle_libraries(wheel: Path, output_directory: Path) -> Path:
    """Copy `wheel`, adding the shared libraries that manylinux lacks, with the lowest tag that it meets."""
    # auditwheel runs patchelf, which is beside the interpreter. `add_licenses` compresses the result.
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [
        sys.executable,
        TOOLS_DIRECTORY / "run_auditwheel.py",
        "repair",
        "--zip-compression-level",
        "0",
    ]
    subprocess.run(
        [*command, "--wheel-dir", output_directory, wheel],
        check=True,
        env={**os.environ, "PATH": search_path},
        stdout=sys.stderr,
    )
    return next(output_directory.glob("*.whl"))


def list_debian_packages(metadata_directory: Path) -> set[str]:
    """Return the packages that auditwheel bundled, and those whose headers or archives may be compiled in."""
    bill_of_materials = json.loads((metadata_directory / "sboms/auditwheel.cdx.json").read_text())
    components = bill_of_materials["components"]
    packages = {component["name"] for component in components if component["purl"].startswith("pkg:deb/")}
    for line in (SOURCE_DIRECTORY / "cmake/debian_packages.txt").read_text().splitlines():
        packages.update(line.split()[1:])
    return packages - {"pkgconf"}


def collect_licenses(debian_packages: set[str]) -> dict[str, str]:
    """Return licence texts by file name. GCC's runtime exception requires none for its C++ library."""
    texts = {}
    for package in debian_packages:
        texts[package] = Path("/usr/share/doc", package, "copyright").read_text()
        # Debian's files refer to the longer licences by path.
        for name in re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", texts[package]):
            texts[f"common-licenses/{name}"] = Path("/usr/share/common-licenses", name).read_text()
    texts["nanobind"] = metadata.distribution("nanobind").read_text("licenses/LICENSE")
    # nanobind includes robin-map, whose licence is the first comment of its header.
    header = Path(nanobind.__file__).parent / "ext/robin_map/include/tsl/robin_map.h"
    texts["robin-map"] = "".join(header.read_text().partition("*/\n")[:2])
    return texts


def add_licenses(wheel: Path, output_directory: Path) -> Path:
    """Copy `wheel`, adding the licences of the third-party code in it."""
    output_directory.mkdir()
    output = output_directory / wheel.name
    with InWheel(wheel, output) as contents:
        metadata_directory = next(contents.glob("*.dist-info"))
        for name, text in collect_licenses(list_debian_packages(metadata_directory)).items():
            file = metadata_directory / "licenses/third-party" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    return output


def build_wheel(build_directory: Path, output_directory: Path) -> Path:
    """Write the finished wheel to `output_directory`, and return its path."""
    output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output_directory) as temporary_directory:
        wheel = build_unrepaired_wheel(build_directory, Path(temporary_directory, "unrepaired"))
        wheel = bundle_libraries(wheel, Path(temporary_directory, "repaired"))
        wheel = add_licenses(wheel, Path(temporary_directory, "licensed"))
        return wheel.replace(output_directory / wheel.name)


if __name__ == "__main__":
    print(build_wheel(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()))
