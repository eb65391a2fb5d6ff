"""tidy.py BUILD FILE...: clang-tidy on these C and C++ files, on all cores.

Parsing is most of its work. So each folder of the library is checked as one unit, and the standard headers and
GoogleTest's are parsed once, into precompiled headers. Those need the same flags for all files. The public C++ headers
are checked with the program and with their own tests; for other tests and the examples they are precompiled too.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
STANDARD = """algorithm array atomic bit charconv chrono cmath complex filesystem fstream functional iostream map memory
              mutex numeric optional random ranges set span sstream string thread unordered_map vector""".split()
PRECOMPILED = {"standard": STANDARD, "public": [*STANDARD, "mpimgr/mpimgr.hpp"],
               "gtest": [*STANDARD, "mpimgr/mpimgr.hpp", "gtest/gtest.h"]}
# Making a precompiled header takes as long as this many units gain from it.
WORTH_PRECOMPILING = 4
CPP = ["-std=c++20", "-fopenmp"]
# A build on MPICH leaves Debian's PT-Scotch out, but its header serves to check the code that calls it.
DEBIANS_SCOTCH = """#include "config.hpp"
#undef MPIMGR_SCOTCH_HEADER
#define MPIMGR_SCOTCH_HEADER "scotch/ptscotch.h"
#define MPIMGR_SCOTCH_LIBRARY "libptscotch.so"
"""


def preprocessor_flags(build: Path) -> list[str]:
    """Those of all the build's files. Findings are shown in all but system headers, which others' become."""
    flags = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for word in shlex.split(entry["command"]):
            if word.startswith(("-D", "-isystem")):
                flags.append(word)
            elif word.startswith("-I"):
                folder = (build / word[2:]).resolve()
                ours = folder.is_relative_to(SOURCE) and not any(
                    folder.is_relative_to(other) for other in (build, SOURCE / "subprojects"))
                flags.append(f"-I{folder}" if ours else f"-isystem{folder}")
    # clang finds ISO_Fortran_binding.h only in GCC's own folder.
    gcc_folder = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    return [*dict.fromkeys(flags), f"-idirafter{gcc_folder}"]


def stands_alone(file: Path) -> bool:
    """Whether a source of the library cannot share a unit with the rest of its folder."""
    return ("scotch" in file.parts or file.stem == "probe" or file.stem.endswith("_missing") or
            "HWY_TARGET_INCLUDE" in file.read_text())


def units(files: list[Path]) -> list[list[Path]]:
    """The largest come first, so that none is left to run alone at the end."""
    by_name = defaultdict(list)
    for file in files:
        if file.parts[0] not in ("src", "capi") or stands_alone(file):
            by_name[file].append(file)
        else:
            by_name[Path(*file.parent.parts[:2])].append(file)
    return sorted(by_name.values(), key=lambda unit: -sum(file.stat().st_size for file in unit))


def precompiled_name(file: Path) -> str:
    if file.parts[0] in ("src", "capi") or file.parts[:2] == ("tests", "cpp") or file.suffix == ".c":
        return "standard"
    return "gtest" if file.parts[0] == "tests" and file.parts[1] != "bench" else "public"


def flags_for(name: str, flags: list[str]) -> list[str]:
    """No time is spent on the declarations of system headers."""
    return flags if name == "standard" else [f"-isystem{SOURCE / 'include'}", *flags]


def precompile(name: str, flags: list[str], folder: Path) -> None:
    header = folder / f"{name}.hpp"
    header.write_text("".join(f"#include <{included}>\n" for included in PRECOMPILED[name]))
    subprocess.run(["clang++-22", *CPP, *flags_for(name, flags), "-fpch-instantiate-templates", "-x", "c++-header",
                    header, "-o", folder / f"{name}.pch"], check=True)


def passes(unit: list[Path], flags: list[str], folder: Path) -> bool:
    first, *others = unit
    language = ["-std=c99"] if first.suffix == ".c" else CPP
    precompiled = folder / f"{precompiled_name(first)}.pch"
    if first.suffix != ".c" and precompiled.exists():
        language = [*language, "-include-pch", str(precompiled)]
    if first.match("mumps/probe.cpp"):
        language = [*language, '-DMPIMGR_MUMPS_LIBRARY="libdmumps.so"']
    included = [f"-include{file.resolve()}" for file in others]
    if "scotch" in first.parts:
        included.append(f"-include{folder / 'scotch.hpp'}")
    flags = flags_for(precompiled_name(first), flags)
    return subprocess.run(["clang-tidy-22", "--quiet", first, "--", *language, *flags, *included,
                           "-fno-caret-diagnostics"]).returncode == 0


def main(build: str, *names: str) -> int:
    flags = preprocessor_flags(Path(build).resolve())
    work = units([Path(os.path.relpath(name, SOURCE)) for name in names])
    uses = Counter(precompiled_name(unit[0]) for unit in work if unit[0].suffix != ".c")
    needed = [name for name, count in uses.items() if count >= WORTH_PRECOMPILING]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        (Path(folder) / "scotch.hpp").write_text(DEBIANS_SCOTCH)
        list(pool.map(lambda name: precompile(name, flags, Path(folder)), needed))
        results = list(pool.map(lambda unit: passes(unit, flags, Path(folder)), work))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
