"""Checkpoints, read back on other ranks and in the other order. tests/io/test_vtk.py has VTK's side."""
import os

import numpy as np
from mpimgr import Domain, Status, count_points, library_info, load_points, save_mesh, save_points

from .common import equal, fails, folder, last, rank, size, world
from .files import on_root

HAS_HDF5 = "hdf5" in library_info()["features"]
PARTICLE = np.dtype([("id", "i4"), ("position", "f8", 2), ("velocity", "f4", 2)])


def field_of(domain, whole):
    """`whole` has the grid's axes first. The halo is -1."""
    cell, axes = whole.shape[len(domain.shape):], range(len(domain.shape))
    field = np.full_like(domain.zeros(whole.dtype, cell), -1)
    grid_first = field if domain.order == "C" else np.moveaxis(field, [k - len(axes) for k in axes], axes)
    grid_first[domain.interior] = whole[domain.box]
    return field


def grid_state(domain, faces, scale=1):
    def numbered(shape, dtype):
        return (scale * np.arange(np.prod(shape)).reshape(shape) * (1 + 2j if dtype == "c8" else 1)).astype(dtype)

    kinds = {"p": ((), "f8"), "v é": ((3,), "f4"), "stress": ((2, 3), "i2"), "psi": ((), "c8")}
    return {**{name: field_of(domain, numbered(domain.shape + cell, dtype)) for name, (cell, dtype) in kinds.items()},
            "flux": (field_of(faces, numbered(faces.shape, "f8")), faces)}


def domains(comm, shape, order, halo):
    domain = Domain(comm, shape, halo, order=order)
    return domain, Domain(comm, (shape[0] + 1, *shape[1:]), order=order, like=domain)


def check_a_build_without_hdf5_says_so():
    if not HAS_HDF5:
        fails("no HDF5", Domain(world, (2,)).save, folder / "a.vtkhdf", {}, status=Status.UNSUPPORTED)
        print("[  SKIPPED ] Checkpoints: the build has no HDF5" if rank == 0 else "")


def check_a_grids_state_is_restored_on_other_ranks_and_in_either_order():
    path, part = folder / "run:1.vtkhdf", world.split(int(rank == last))
    for shape, order in [((5,), "C"), ((2, 1), "F"), ((11, 300), "C"), ((4, 3, 5), "C"), ((4, 3, 5), "F")] * HAS_HDF5:
        domain, faces = domains(world, shape, order, 2)
        domain.save(path, grid_state(domain, faces), {"step": 2**60 + 1, "time": np.float32(0.25), "one": 1.0})
        for other in "CF":
            reader, reader_faces = domains(part, shape, other, 1)
            found, wanted = grid_state(reader, reader_faces, 0), grid_state(reader, reader_faces)
            numbers = reader.load(path, found)
            assert numbers == {"step": 2**60 + 1, "time": 0.25, "one": 1} and isinstance(numbers["one"], float)
            for name in found:
                equal(*(state[name][0] if name == "flux" else state[name] for state in (found, wanted)))
        world.barrier()


def check_a_failure_leaves_the_fields_and_the_file_as_they_were():
    if not HAS_HDF5:
        return
    own = folder / "failures"
    on_root(own.mkdir)
    domain, path = Domain(world, (6, 4)), own / "state.h5"
    domain.save(path, {"p": domain.zeros() + 1, "s": domain.zeros(cell=(2, 3))})
    content, p = path.read_bytes(), domain.zeros()
    for message, more in [("field 'q', but the file holds 'p', 's'", {"q": domain.zeros()}),
                          ("float32.*holds float64", {"s": domain.zeros("f4", (2, 3))}),
                          (r"\(3, 2\).*holds.*\(2, 3\)", {"s": domain.zeros(cell=(3, 2))})]:
        fails(message, domain.load, path, {"p": p, **more}, status=Status.FORMAT)
    other = Domain(world, (4, 6))
    fails(r"shape \(4, 6\).*holds.*\(6, 4\)", other.load, path, {"p": other.zeros()}, status=Status.FORMAT)
    fails("holds no points", count_points, world, path, status=Status.FORMAT)
    for length in 0, 100, len(content) - 1:
        on_root((folder / "cut.h5").write_bytes, content[:length])
        fails("cut off", domain.load, folder / "cut.h5", {"p": p}, status=Status.FORMAT)
    fails("cannot open", domain.load, own / "missing.h5", {"p": p}, status=Status.IO)
    assert not p.any()

    fails("without a slash", domain.save, path, {"a/b" if rank == last else "p": p})
    fails("each member of a struct", domain.save, path, {"p": domain.zeros(PARTICLE)})
    fails(r"spacing\[1\] is 0", domain.save, path, {"p": p}, spacing=(1, 0))
    fails("the suffix .vti", domain.save, own / "state.vti", {"p": p})
    if size > 1:
        fails("rank 0 has .'p'.*'q'", domain.save, path, {"q" if rank == last else "p": p}, status=Status.MISMATCH)
    assert path.read_bytes() == content and os.listdir(own) == ["state.h5"]


def check_particles_are_restored_from_inside_records():
    path, part = folder / "particles.vtkhdf", world.split(rank % 2)
    for count in [11, 0] * HAS_HDF5:
        whole = np.zeros(count, PARTICLE)
        whole["id"], whole["position"], whole["velocity"] = range(count), *np.arange(4 * count).reshape(2, count, 2)
        mine = whole[:0] if rank == 0 < last else np.array_split(whole, max(last, 1))[rank - 1]
        save_points(world, path, mine["position"], {"id": mine["id"], "v": mine["velocity"]}, {"step": 3})
        found = np.zeros(count_points(part, path), PARTICLE)
        assert load_points(part, path, found["position"], {"v": found["velocity"], "id": found["id"]}) == {"step": 3}
        equal(found, np.array_split(whole, part.size)[part.rank])
        fails(f"the file holds {count} in 2", load_points, world, path, np.zeros((20, 2)), status=Status.FORMAT)


def check_bad_meshes_are_refused():
    path, points = folder / "mesh.vtkhdf", np.eye(3)
    fails(r"corners\[2\] is 3", save_mesh, world, path, points, {"triangle": [[0, 1, 3 if rank == last else 2]]})
    fails("gives 3 corners, but its cells have 4", save_mesh, world, path, points, {"tetrahedron": [[0, 1, 2]]})
    fails("has 3 items.*1 cells", save_mesh, world, path, points, {5: [[0, 1, 2]]}, cell_fields={"a": [1, 2, 3]})
