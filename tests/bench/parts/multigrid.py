"""The default solve on discretised equations, beside tuned hypre and GAMG."""
import math
import os
import sys

import rig

sys.path.append(str(rig.SOURCE / "tests/support"))

BOOMER = "-pc_type hypre " + " ".join(f"-pc_hypre_boomeramg_{setting}" for setting in [
    "coarsen_type HMIS", "interp_type ext+i", "P_max 4", "no_CF", "strong_threshold 0.25",
    "relax_type_down l1-Gauss-Seidel", "relax_type_up backward-l1-Gauss-Seidel"])
HYPRE = {"hypre": BOOMER, "hypre, aggressive": f"{BOOMER} -pc_hypre_boomeramg_agg_nl 1"}
GAMG = {"GAMG": "-pc_type gamg",
        "GAMG, tuned": "-pc_type gamg -pc_gamg_threshold 0.001 -pc_gamg_coarse_eq_limit 1000 "
                       "-pc_gamg_esteig_ksp_type cg -mg_levels_ksp_chebyshev_esteig 0,0.2,0,1.05"}
GENERATED = {"square": 1200, "cube": 120, "jumps": 100, "layers": 100, "wind": 1000, "beam": 20}
OTHERS = ["triangles", "tetrahedra", "shuffled", "anisotropic", "network", "swirl", "swirl3d", "solid"]
GENERAL = {"wind", "swirl", "swirl3d"}
ELASTIC = {"beam", "solid"}


def write(name: str) -> None:
    """The files of a system that mpimgr does not generate, and the coordinates of one that has them."""
    import equations
    import numpy as np
    import scipy.sparse
    made = {"beam": lambda: (None, np.indices((121, 21, 21)).reshape(3, -1).T),
            "triangles": lambda: (equations.diffusion_on_mesh(600, 2), None),
            "tetrahedra": lambda: (equations.diffusion_on_mesh(60, 3), None),
            "shuffled": lambda: (equations.shuffled(equations.diffusion_on_mesh(50, 3)), None),
            "anisotropic": lambda: (equations.diffusion_on_mesh(500, 2, 100), None),
            "network": lambda: (equations.network(250_000), None),
            "swirl": lambda: (equations.convection((701, 701), 100), None),
            "swirl3d": lambda: (equations.convection((75, 75, 75), 20), None),
            "solid": lambda: equations.elasticity_on_mesh(30, 3)}
    a, points = made[name]()
    rig.OUTPUT.mkdir(exist_ok=True)
    if a is not None:
        scipy.sparse.save_npz(rig.OUTPUT / f"{name}.npz", a, compressed=False)
    if points is not None:
        np.save(rig.OUTPUT / f"{name}.npy", points.astype(float).ravel())


def measure(name: str, contenders: list[str], **env: str) -> list[dict[str, float]]:
    if name in {*OTHERS, *ELASTIC} and not any(rig.OUTPUT.glob(f"{name}.np?")):
        write(name)
    if name in ELASTIC:
        env.update(MPIMGR_BENCH_AXES="3", MPIMGR_BENCH_COORDINATES=str(rig.OUTPUT / f"{name}.npy"))
    system = f"{name}:{GENERATED[name]}" if name in GENERATED else f"file:{rig.OUTPUT / name}.npz"
    rounds = "1" if "MPIMGR_BENCH_STEPS" in env else os.environ.get("MPIMGR_BENCH_ROUNDS", "3")
    return rig.launch("real", 2, [rig.build("real", "tests/bench/multigrid"), system, rounds, *contenders], env=env)


def peers_for(name: str) -> dict[str, str]:
    methods = ["bcgs", "gmres"] if name in GENERAL else ["cg"]
    return {f"{peer}{', ' + method if name in GENERAL else ''}": f"-ksp_type {method} {options}"
            for peer, options in (GAMG if name in ELASTIC else HYPRE).items() for method in methods}


def solves(title: str, names: list[str]) -> None:
    ratios: dict[str, list[float]] = {"first": [], "later": []}

    def row(name: str) -> list[object]:
        peers = peers_for(name)
        ours, exact, *theirs = measure(name, ["default", "reproducible", *peers.values()])
        cells: list[object] = [name, int(ours["iterations"])]
        for solve, least in [("first", 1.2), ("later", 1.0)]:
            seconds, peer = min((times[solve], peer) for times, peer in zip(theirs, peers))
            ratios[solve].append(seconds / ours[solve])
            cells += [ours[solve], f"{seconds:.3g} ({peer})", rig.verdict(ratios[solve][-1], at_least=least)]
        return [*cells, rig.verdict(exact["first"] / ours["first"], at_most=3)]

    rig.table(title, ["system", "iterations", "first, s", "best peer, s", "times faster", "later, s", "best peer, s",
                      "times faster", "reproducible / ordinary"], map(row, names))
    for solve, target in [("first", 2.5), ("later", 1.5)]:
        mean = math.prod(ratios[solve]) ** (1 / len(names))
        print(f"\nThe geometric mean for a {solve} solve is {rig.verdict(mean, at_least=target)}.")


def time_steps(name: str) -> list[object]:
    peers = [options for peer, options in peers_for(name).items() if "gmres" not in peer]
    ours, *theirs = (times["later"] for times in measure(
        name, ["default", *peers, *(f"{peer} -ksp_reuse_preconditioner" for peer in peers)], MPIMGR_BENCH_STEPS="20"))
    return [name, ours, min(theirs[:2]), min(theirs[2:]), rig.verdict(min(theirs) / ours, at_least=3)]


def run() -> None:
    solves("Time to a true residual of 1e-8 on 2 ranks", list(GENERATED))
    solves("The same on other meshes and equations", OTHERS)
    rig.table("Twenty time steps with changing coefficients",
              ["system", "seconds", "hypre, set up anew", "hypre, kept", "times faster"],
              map(time_steps, ["layers", "tetrahedra", "swirl3d"]))
