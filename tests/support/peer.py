"""Programs and libraries from conda-forge. Its Python and Java run on a build for their MPI, which is MPICH 5."""
import sys

from harness import SOURCE, run

sys.path.append(str(SOURCE / "tests/bench"))


def on_peer(program, *arguments, ranks, env=None, **options):
    import rig
    launch = rig.build("real", "tests/libyield.so").with_name("launch")
    found = rig.python_environment("real")
    found["PYTHONPATH"] += f":{SOURCE / 'tests/support'}"
    return run(launch, ranks, rig.peer("real") / "bin" / program, *arguments, env={**found, **(env or {})}, **options)


def conda_prefix(name, package):
    """An environment without an MPI, which micromamba makes on first use."""
    import rig
    prefix = rig.PEERS / name
    if not any(prefix.glob("conda-meta/*.json")):
        run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", package, timeout=900)
    return prefix


def newest_highway():
    return conda_prefix("highway", "libhwy=1.4")
