"""What the consumers' tests share: copies of the sources and the examples, and running what they build."""
import json
import os
import shutil

from harness import BUILD, SOURCE, run

EXAMPLES = SOURCE / "docs/examples"
OPTIONS = {option["name"]: option["value"]
           for option in json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())}
FORTRAN = (BUILD / "meson-private/mpimgr-fortran.pc").exists()
PROGRAMS = ["multiply.c", "ghosts.cpp", "native.c"] + ["cg.f90"] * FORTRAN
# Meson's options for a fast build. The last -O on a command line counts, and these flags come last.
QUICK = ["-Dunity=on", "-Dunity_size=100", "-Dcpp_args=-O0 -g0", "-Dfortran_args=-O0 -g0"]


def shell(script, folder, env=None):
    return run("bash", "-euo", "pipefail", "-c", script, cwd=folder, env=env, timeout=1500)


def project(kind, folder):
    """A copy of tests/consumers/KIND, with the examples that it builds."""
    shutil.copytree(SOURCE / "tests/consumers" / kind, folder)
    for name in PROGRAMS:
        shutil.copy(EXAMPLES / name, folder)
    return folder


def run_programs(folder, ranks=3):
    """Each example checks its own answer."""
    for name in PROGRAMS:
        run(folder / name.split(".")[0], ranks=ranks, cwd=folder)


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


def launcher():
    return (BUILD / "mpiexec-path").read_text().strip()


def mpicc():
    """The compiler wrapper of the build's MPI."""
    folder, name = os.path.split(launcher())
    return os.path.join(folder, name.replace("mpiexec", "mpicc"))
