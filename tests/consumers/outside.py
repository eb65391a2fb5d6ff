"""What the consumers' tests share: copies of the sources and the examples, and running what they build."""
import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, SOURCE, mpi_wrapper, run

EXAMPLES = SOURCE / "docs/examples"
OPTIONS = {option["name"]: option["value"]
           for option in json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())}
FORTRAN = (BUILD / "meson-private/mpimgr-fortran.pc").exists()
PROGRAMS = ["multiply.c", "ghosts.cpp", "native.c", "solve.c"] + ["cg.f90"] * FORTRAN
# Meson's options for a fast build. The last -O on a command line counts, and these flags come last.
QUICK = ["-Dunity=on", "-Dunity_size=1000", "-Dcpp_args=-O0 -g0", "-Dfortran_args=-O0 -g0"]


def shell(script, folder, env=None):
    return run("bash", "-euo", "pipefail", "-c", script, cwd=folder, env=env, timeout=3000)


def project(kind, folder):
    """A copy of tests/consumers/KIND, with the examples that it builds."""
    shutil.copytree(SOURCE / "tests/consumers" / kind, folder)
    for name in PROGRAMS:
        shutil.copy(EXAMPLES / name, folder)
    return folder


def run_programs(folder, launch=BUILD / "tests/launch"):
    """Each example checks its own answer."""
    for name in PROGRAMS:
        run(launch, 3, folder / name.split(".")[0], cwd=folder)


def solve_in_python(env):
    result = run(sys.executable, EXAMPLES / "solve.py", ranks=3, env={"OPENBLAS_NUM_THREADS": "1", **env})
    assert result.stdout == "solved on 3 ranks\n"


def pip_install(source, folder):
    run(sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-deps", "--no-cache-dir",
        "--target", folder, source, timeout=300, env={"CFLAGS": "-O0"})
    assert (folder / "mpimgr/py.typed").exists()


def snapshot(folder):
    """A git repository of the working tree as it is now, committed or not."""
    for name in ["capi", "docs", "include", "src", "subprojects", "tests"]:
        shutil.copytree(SOURCE / name, folder / name)
    for name in ["meson.build", "meson_options.txt", ".gitignore"]:
        shutil.copy(SOURCE / name, folder)
    commit(folder)
    return folder


def commit(folder):
    shell("git init -q -b main && git add -A && git -c user.name=t -c user.email= commit -qm Copy", folder)


def only_mpi(folder):
    """An environment in which pkg-config finds nothing, and whatever asks git for the network fails."""
    return {"PKG_CONFIG_LIBDIR": str(folder / "none"), "PKG_CONFIG_PATH": "", "CMAKE": str(folder / "none"),
            "GIT_ALLOW_PROTOCOL": "file"}


def features(output):
    """What the summary of `meson setup` says of mpimgr."""
    return dict(re.findall(r"^ +(\w+) *: (\S+)$", output.split("\nconsumer ")[0], re.M))


def minimal_subproject(folder, mpi=None, env=None):
    """Sets up a project that takes mpimgr from a wrap, and finds nothing but compilers and MPI's wrapper."""
    consumer = project("meson", folder / "project")
    (consumer / "subprojects").mkdir()
    (consumer / "subprojects/mpimgr.wrap").write_text(
        f"[wrap-git]\nurl = {snapshot(folder / 'mpimgr').as_uri()}\nrevision = main\n\n"
        "[provide]\ndependency_names = mpimgr, mpimgr-native, mpimgr-fortran\n")
    options = [f"mpi={mpi or mpi_wrapper('mpicc')}", "tests=true", "metis=disabled", "openmp=disabled"]
    options += ["scotch=disabled"] + ["fortran=enabled"] * FORTRAN
    output = run("meson", "setup", "build", *QUICK, *[f"-Dmpimgr:{option}" for option in options],
                 cwd=consumer, env={**only_mpi(folder), **(env or {})}, timeout=600).stdout
    return consumer / "build", features(output)


def check_syntax(build, wanted):
    """Parses the C++ files of a build whose paths are `wanted`, on all cores, and returns how many they are."""
    entries = [entry for entry in json.loads((build / "compile_commands.json").read_text())
               if entry["file"].endswith(".cpp") and wanted(entry["file"])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda entry: run("sh", "-c", entry["command"] + " -fsyntax-only", cwd=build, status=None,
                                             env={"CCACHE_DISABLE": "1"}, timeout=600), entries)
    assert "".join(result.stderr for result in results if result.returncode != 0) == ""
    return len(entries)
