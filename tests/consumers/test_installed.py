"""Programs built outside the checkout against one install of this build, moved to another prefix."""
import json
import shutil
import sys

import pytest
from harness import BUILD, SOURCE, launcher, run
from outside import FORTRAN, OPTIONS, pip_install, project, run_programs, shell, solve_in_python


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder / "staged")
    return (folder / "staged" / OPTIONS["prefix"].lstrip("/")).rename(folder / "prefix")


@pytest.fixture(scope="module")
def env(prefix):
    return {"PKG_CONFIG_PATH": str(prefix / OPTIONS["libdir"] / "pkgconfig")}


def test_pkg_config_with_plain_compilers(env, tmp_path):
    folder = project("meson", tmp_path / "project")
    shell("""gcc multiply.c -o multiply $(pkg-config --cflags --libs mpimgr) -lm
             gcc solve.c -o solve $(pkg-config --cflags --libs mpimgr)
             g++ -std=c++20 ghosts.cpp -o ghosts $(pkg-config --cflags --libs mpimgr)
             gcc native.c -o native $(pkg-config --cflags --libs mpimgr-native)
          """ + "gfortran cg.f90 -o cg $(pkg-config --cflags --libs mpimgr-fortran)" * FORTRAN, folder, env)
    run_programs(folder)
    assert run("pkg-config", "--variable=mpiexec", "mpimgr", env=env).stdout.strip() == launcher()


def test_meson(env, tmp_path):
    folder = project("meson", tmp_path / "project")
    shell("meson setup build && ninja -C build", folder, env)
    run_programs(folder / "build")


def test_cmake(prefix, tmp_path):
    folder = project("cmake", tmp_path / "project")
    shell(f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH={prefix} && ninja -C build", folder)
    run_programs(folder / "build")


@pytest.mark.parametrize("wish, message", [("99", "compatible with requested version"),
                                           ("COMPONENTS cobol", "does not find mpimgr-cobol")])
def test_cmake_refuses_what_the_install_lacks(prefix, tmp_path, wish, message):
    (tmp_path / "CMakeLists.txt").write_text(f"project(p NONE)\nfind_package(mpimgr {wish} REQUIRED)\n")
    package = prefix / OPTIONS["libdir"] / "cmake/mpimgr"
    result = run("cmake", "-B", "build", "-G", "Ninja", f"-Dmpimgr_DIR={package}", cwd=tmp_path, status=1)
    assert message in " ".join(result.stderr.split())


def test_the_installed_program_runs_under_the_launcher_that_the_build_names(prefix, tmp_path):
    program = prefix / "bin/mpimgr"
    run(program, "generate", "stencil", 4, "-o", tmp_path / "a.mtx", ranks=1)
    assert launcher() in (BUILD / "tests/launch").read_text()
    report = json.loads(run(program, "multiply", tmp_path / "a.mtx", "--json", ranks=3).stdout)
    assert (report["ranks"], report["entries"]) == (3, 10**3)


def test_the_installed_python_package_finds_its_library(prefix):
    [marker] = prefix.rglob("mpimgr/py.typed")
    solve_in_python({"PYTHONPATH": str(marker.parents[1])})


def test_pip_installs_the_python_package_from_its_source_distribution(prefix, tmp_path):
    source = shutil.copytree(SOURCE / "capi/python", tmp_path / "source")
    run(sys.executable, "-c", "from setuptools import build_meta; build_meta.build_sdist('..')", cwd=source)
    pip_install(next(tmp_path.glob("mpimgr-*.tar.gz")), tmp_path / "site")
    solve_in_python({"PYTHONPATH": str(tmp_path / "site"), "LD_LIBRARY_PATH": str(prefix / OPTIONS["libdir"])})
