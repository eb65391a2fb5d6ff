"""The kernels and their tests, built without Meson and MPI, so that any compiler and any Highway will do."""
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BUILD, SOURCE, run

GTEST = Path("/usr/src/googletest/googletest")
SOURCES = sorted([*SOURCE.glob("src/base/**/*.cpp"), *SOURCE.glob("src/kernels/**/*.cpp"),
                  SOURCE / "src/sparse/csr.cpp"])
SIMD_SOURCES = [path for path in SOURCES if "HWY_TARGET_INCLUDE" in path.read_text()]
HIGHWAY_SOURCES = [path for path in SOURCES if "HWY_" in path.read_text()]
FLAGS = ["-std=c++20", "-fopenmp", "-ffp-contract=off", "-Wno-psabi", "-Wno-subobject-linkage", f"-I{SOURCE}/src",
         f"-I{SOURCE}/include", f"-I{SOURCE}/tests", f"-I{BUILD}/src", f"-I{GTEST}", f"-I{GTEST}/include"]


def compile_all(command, sources, folder):
    def compile_one(source):
        run(*command, *FLAGS, "-c", source, "-o", folder / f"{source.stem}.o", timeout=1500)
        return folder / f"{source.stem}.o"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(compile_one, sources))


def unit(path, sources):
    path.write_text("".join(f'#include "{source}"\n' for source in sources))
    return path


def objects_without_highway(command, folder):
    gtest = unit(folder / "gtest.cpp", [GTEST / "src/gtest-all.cc", GTEST / "src/gtest_main.cc"])
    plain = unit(folder / "plain.cpp", [path for path in SOURCES if path not in HIGHWAY_SOURCES])
    tests = unit(folder / "tests.cpp", sorted(SOURCE.glob("tests/kernels/*.cpp")))
    return compile_all([*command, "-O0"], [gtest], folder) + compile_all(command, [plain, tests], folder)


def program(command, objects, folder, libraries=()):
    """The tests, with the sources that use Highway compiled by that command."""
    run(*command, "-fopenmp", *objects, *compile_all(command, HIGHWAY_SOURCES, folder), *libraries,
        "-o", folder / "kernels_test", timeout=600)
    return folder / "kernels_test"


def targets_that_pass(*command, folder):
    """Runs the tests, of which none may be skipped, and returns the SIMD targets that they ran on."""
    run(*command, f"--gtest_output=json:{folder}/report.json", timeout=1500,
        env={"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"})
    tests = [test for suite in json.loads((folder / "report.json").read_text())["testsuites"]
             for test in suite["testsuite"]]
    assert [test["name"] for test in tests if test["result"] != "COMPLETED"] == []
    return {key for test in tests for key, value in test.items() if value == "ran"}


def sources_without(target, command):
    """Those for which Highway leaves that target out, as it does with any that ranks below the baseline."""
    assert SIMD_SOURCES
    return [source.name for source in SIMD_SOURCES
            if f"namespace mpimgr::core::N_{target}" not in run(*command, *FLAGS, "-E", "-P", source).stdout]
