"""The ways of building that take a build of their own. A build is slow, so each of the two serves several checks."""
import os
import re
import shutil

import pytest
from harness import BUILD, SOURCE, VERSION, launcher, mpi_wrapper, run
from outside import (EXAMPLES, QUICK, check_syntax, commit, minimal_subproject, pip_install, run_programs, shell,
                     snapshot, solve_in_python)
from peer import conda_prefix


@pytest.fixture(scope="module")
def newest_meson():
    return conda_prefix("meson", "meson=1.12") / "bin/meson"


@pytest.fixture(scope="module")
def from_tarball(newest_meson, tmp_path_factory):
    """Runs the commands of installing.md in a dist tarball, with the newest Meson. Other builds use the system's."""
    home = tmp_path_factory.mktemp("home")
    shell("meson setup build -Dtests=false && meson dist -C build --no-tests", snapshot(home / "checkout"))
    shutil.unpack_archive(home / f"checkout/build/meson-dist/mpimgr-{VERSION}.tar.xz", home)
    source = home / f"mpimgr-{VERSION}"
    quick_meson = f"""meson() {{
                        [ "$1" != setup ] || set -- "$@" {" ".join(map(repr, QUICK))}
                        {newest_meson} "$@"
                      }}\n"""
    commands = "".join(re.findall(r"```sh\n(.*?)```", (source / "docs/installing.md").read_text(), re.S))
    output = shell(quick_meson + commands, source,
                   {"HOME": str(home), "UCX_NET_DEVICES": "lo", "MPIEXEC_TIMEOUT": "300"}).stdout
    return source, home / "mpimgr", output


def test_the_manuals_commands_install_and_solve_from_a_tarball(from_tarball):
    _, _, output = from_tarball
    assert "Version: 1.12" in output
    assert re.search(r"^ranks +3\b", output, re.M) and re.search(r"^residual +\S+e-", output, re.M), output


def test_pip_installs_from_the_tarball(from_tarball, tmp_path):
    source, prefix, _ = from_tarball
    pip_install(source / "capi/python", tmp_path)
    solve_in_python({"PYTHONPATH": str(tmp_path), "LD_LIBRARY_PATH": str(prefix / "lib")})


def test_pip_installs_from_a_git_url(from_tarball, tmp_path):
    _, prefix, _ = from_tarball
    pip_install(f"git+{snapshot(tmp_path / 'mpimgr').as_uri()}#subdirectory=capi/python", tmp_path / "site")
    solve_in_python({"PYTHONPATH": str(tmp_path / "site"), "LD_LIBRARY_PATH": str(prefix / "lib")})
    assert (tmp_path / f"site/mpimgr-{VERSION}.dist-info").is_dir()


@pytest.mark.parametrize("which", ["system", "newest"])
def test_meson_has_no_warning(which, request, tmp_path):
    """It warns of what it has deprecated, and of any feature that is newer than the project's meson_version."""
    meson = request.getfixturevalue("newest_meson") if which == "newest" else "meson"
    run(meson, "setup", tmp_path, SOURCE, "--fatal-meson-warnings", "-Dtests=true", f"-Dmpi={mpi_wrapper('mpicc')}",
        timeout=600)


@pytest.fixture(scope="module")
def subproject(tmp_path_factory):
    """A minimal subproject from a git URL, on the Open MPI of its C++ compiler. Gives its folder and a launcher."""
    folder = tmp_path_factory.mktemp("subproject")
    build, found = minimal_subproject(folder, mpi="auto", env={"CXX": "mpicxx.openmpi -pthread"})
    run("ninja", "-C", build, timeout=3000)
    launch = shutil.copy(BUILD / "tests/launch", folder)
    (folder / "launch").write_text((folder / "launch").read_text().replace(launcher(), found["mpiexec"]))
    return build, launch


def test_a_minimal_subproject_links_and_solves(subproject):
    build, launch = subproject
    run_programs(build, launch)


@pytest.mark.skipif("mpich" not in launcher(), reason="the default build must be on MPICH")
def test_one_c_program_runs_on_mpich_and_on_open_mpi(subproject, tmp_path):
    build, launch = subproject
    run("gcc", EXAMPLES / "multiply.c", "-o", tmp_path / "multiply", f"-I{SOURCE}/include", f"-L{BUILD}/capi",
        "-lmpimgr", "-lm")
    for folder, start, mpi in [(BUILD, BUILD / "tests/launch", "libmpich.so"),
                               (build / "subprojects/mpimgr", launch, "libmpi.so")]:
        env = {"LD_LIBRARY_PATH": str(folder / "capi")}
        assert mpi in run("ldd", tmp_path / "multiply", env=env).stdout
        run(start, 3, tmp_path / "multiply", env=env)


def test_each_source_file_includes_what_it_needs(tmp_path):
    """A unity build hides a missing include behind those of the files before."""
    run("meson", "setup", tmp_path, SOURCE, "-Dunity=off", "-Dtests=false", f"-Dmpi={mpi_wrapper('mpicc')}")
    assert check_syntax(tmp_path, lambda path: True) > 100


USES_WRAP = {
    "gtest": "#include <gtest/gtest.h>\nTEST(Wrap, Links) { EXPECT_STREQ(\"Links\", test_info_->name()); }\n",
    "eigen": "#include <Eigen/Core>\nint main() { return Eigen::Vector2d(3, 4).norm() != 5; }\n",
    "highway": "#include <hwy/targets.h>\nint main() { return hwy::SupportedTargets() == 0; }\n"}


@pytest.mark.parametrize("wrap, sources, option, dependency", [
    ("gtest", "/usr/src/googletest", "-Dtests=true", "gtest_main"),
    ("eigen", "/usr/include/eigen3", "-Deigen=enabled", "eigen3"),
    ("highway", os.environ.get("MPIMGR_TEST_HIGHWAY"), "-Dsimd=enabled", "libhwy")])
def test_a_wrap_builds_its_sources(wrap, sources, option, dependency, tmp_path):
    """The wrap's own URL is replaced by a local repository with the same tag. A small program uses the result."""
    if sources is None:
        pytest.skip("MPIMGR_TEST_HIGHWAY names no folder with the sources of Highway 1.0.3")
    source = snapshot(tmp_path / "mpimgr")
    path = source / f"subprojects/{wrap}.wrap"
    commit(shutil.copytree(sources, tmp_path / "upstream"))
    run("git", "tag", re.search("revision = (.*)", path.read_text())[1], cwd=tmp_path / "upstream")
    path.write_text(re.sub("url = .*", f"url = file://{tmp_path}/upstream", path.read_text()))
    (source / "uses.cpp").write_text(USES_WRAP[wrap])
    with open(source / "meson.build", "a") as build_file:
        build_file.write(f"executable('uses', 'uses.cpp', dependencies: dependency('{dependency}'))\n")
    output = run("meson", "setup", "build", *QUICK, f"--force-fallback-for={wrap}", option, cwd=source,
                 env={"GIT_ALLOW_PROTOCOL": "file"}, timeout=600).stdout
    assert re.search(rf"Subprojects\n +{wrap} *: YES", output)
    run("ninja", "-C", source / "build", "uses", timeout=600)
    run(source / "build/uses")
