"""Checkpoints as VTK's own reader and h5py see them. Both come from conda-forge."""
import sys

import harness
import pytest

sys.path.append(str(harness.SOURCE / "tests/bench"))
import rig  # noqa: E402

SAVE = """
import mpimgr, numpy as np
world = mpimgr.Comm.world()
for shape in (7,), (5, 4), (5, 4, 3), (2, 1, 1):
    origin, spacing = np.array([1, -2, 3])[:len(shape)], np.array([0.5, 2, 0.25])[:len(shape)]
    for order in "CF":
        cells = mpimgr.Domain(world, shape, order=order)
        nodes = mpimgr.Domain(world, np.add(shape, 1), order=order, like=cells)
        faces = mpimgr.Domain(world, (shape[0] + 2, *shape[1:]), order=order, like=cells)

        def places(domain, shift):
            whole = np.moveaxis(np.indices(domain.shape), 0, -1) * spacing + origin + shift * spacing
            whole = whole if order == "C" else np.moveaxis(whole, -1, 0)
            return domain.scatter(whole, domain.zeros(float, (len(shape),)))

        cells.save(f"grid-{len(shape)}-{shape[0]}-{order}.vtkhdf",
                   {"centre": places(cells, 0.5), "node": (places(nodes, 0), nodes), "flux": (faces.zeros(), faces)},
                   {"step": 7, "time": 0.25}, origin=origin, spacing=spacing)
points = np.random.default_rng(world.rank).random((5 * world.rank, 2))
mpimgr.save_points(world, "particles.vtkhdf", points, {"twice": 2 * points})
# A unit square and a triangle of half its area on each rank but 0.
corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [2, 0.0]]) + [3 * world.rank, 0]
for name, first in ("own", 0), ("all", 5 * (world.rank - 1)):
    count = min(world.rank, 1)
    cells = {"quadrilateral": np.array([[0, 1, 2, 3]])[:count] + first,
             "triangle": np.array([[1, 4, 2]])[:count] + first}
    mpimgr.save_mesh(world, f"mesh-{name}.vtkhdf", corners[:5 * count], cells, {"twice": 2 * corners[:5 * count]},
                     cell_fields={"area": np.array([1, 0.5])[:2 * count]}, global_corners=name == "all")
"""

READ = """
import sys, h5py, numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOHDF import vtkHDFReader
reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.Update()
data = reader.GetOutput()
if data.IsA("vtkPartitionedDataSet"):
    data = data.GetPartition(0)

def through(kind):
    step = kind()
    step.SetInputData(data)
    step.Update()
    return step.GetOutput()

def holds(arrays, name, shape, factor=1):
    places = np.array([shape.GetPoint(k) for k in range(shape.GetNumberOfPoints())])
    values = vtk_to_numpy(arrays.GetArray(name)).reshape(len(places), -1)
    np.testing.assert_allclose(values, factor * places[:, :values.shape[1]])

if sys.argv[1].startswith("grid"):
    holds(data.GetCellData(), "centre", through(vtkCellCenters))
    holds(data.GetPointData(), "node", data)
    assert [data.GetFieldData().GetArray(name).GetValue(0) for name in ("step", "time")] == [7, 0.25]
    with h5py.File(sys.argv[1]) as file:
        assert file["Fields/flux"].shape[-1] == data.GetExtent()[1] + 2
else:
    holds(data.GetPointData(), "twice", data, 2)
if sys.argv[1].startswith("mesh"):
    sizes = through(vtkCellSizeFilter).GetCellData()
    np.testing.assert_allclose(vtk_to_numpy(sizes.GetArray("Area")), vtk_to_numpy(sizes.GetArray("area")))
    assert [data.GetCell(k).GetPointId(0) for k in range(4)] == [0, 1, 5, 6]
print(data.GetNumberOfCells())
"""

CELLS = {**{f"grid-{name}-{order}": count for order in "CF"
            for name, count in {"1-7": 7, "2-5": 20, "3-5": 60, "3-2": 2}.items()},
         "particles": 15, "mesh-own": 4, "mesh-all": 4}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    harness.run(sys.executable, "-c", SAVE, ranks=3, cwd=folder)
    return folder


@pytest.mark.parametrize("name", CELLS)
def test_each_value_lies_where_vtk_puts_its_cell_or_point(saved, name):
    result = harness.run(rig.peer("vtk") / "bin/python", "-E", "-c", READ, f"{name}.vtkhdf", cwd=saved)
    assert (result.stdout, result.stderr) == (f"{CELLS[name]}\n", "")


def test_fields_that_h5py_has_compressed_are_loaded(saved):
    harness.run(rig.peer("vtk") / "bin/python", "-E", "-c", """
import h5py, numpy
with h5py.File("edited.h5", "w") as file:
    file.create_group("VTKHDF").attrs["Version"] = [2, 0]
    file.create_dataset("VTKHDF/CellData/p", data=numpy.arange(20).reshape(5, 4).T.astype(">f8"), compression="gzip")
""", cwd=saved)
    harness.run(sys.executable, "-c", """
import mpimgr, numpy
domain = mpimgr.Domain(mpimgr.Comm.world(), (5, 4))
p = domain.zeros()
assert domain.load("edited.h5", {"p": p}) == {}
assert (p[domain.interior] == numpy.arange(20).reshape(5, 4)[domain.box]).all()
""", ranks=3, cwd=saved)
