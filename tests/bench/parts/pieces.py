"""Scattering a vector of 800 kB vectors, beside hand-written MPI and Boost.MPI."""
import rig


def run() -> None:
    [times] = rig.launch("boost", 2, [rig.build("boost", "tests/bench/pieces")])
    ours = times["mpimgr"]
    rig.table("Scattering one 800 kB vector to each of 2 ranks", ["way", "us", "mpimgr / it"], [
        ["mpimgr", 1e6 * ours, ""],
        ["joining the vectors, MPI_Scatter and MPI_Scatterv", 1e6 * times["by hand"],
         rig.verdict(ours / times["by hand"], at_most=1.2)],
        ["the same, already joined", 1e6 * times["already flat"], rig.verdict(ours / times["already flat"])],
        ["Boost.MPI", 1e6 * times["boost"], rig.verdict(ours / times["boost"])]])
