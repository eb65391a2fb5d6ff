#include <cmath>
#include <limits>

#include "comm/typed.hpp"
#include "matrix/stored_matrix.hpp"
#include "precondition/multigrid/coarsening.hpp"

namespace mpimgr::core {
namespace {

// Collective. The middle of the box round all nodes. Rotations about a far point would be nearly
// translations.
std::array<double, 3> middle_of(Comm& comm, const NodeInfo& nodes) {
  std::array<double, 6> most;
  most.fill(-std::numeric_limits<double>::max());
  for (int64_t k = 0; k < nodes.coordinates.size(); ++k) {
    double* of_axis = &most[2 * (k % nodes.dimensions)];
    of_axis[0] = std::max(of_axis[0], nodes.coordinates[k]);
    of_axis[1] = std::max(of_axis[1], -nodes.coordinates[k]);
  }
  allreduce(comm, most.data(), std::ssize(most), MPIMGR_MAX);
  return {most[0] / 2 - most[1] / 2, most[2] / 2 - most[3] / 2, most[4] / 2 - most[5] / 2};
}

// A constant in each of a node's unknowns; and if the first are displacements along the axes, the rotation in
// each plane. Their span holds the rigid motions of a shell or a frame too.
void fill_rigid_motions(const NodeInfo& nodes, const std::array<double, 3>& middle, int64_t rows,
                        NearNullVectors& vectors) {
  const int32_t block = vectors.block_size, axes = block >= nodes.dimensions ? nodes.dimensions : 0;
  vectors.count = block + axes * (axes - 1) / 2;
  vectors.values = Buffer<std::complex<double>>(rows * vectors.count, 0);
  for (int64_t row = 0; row < rows; ++row) {
    std::complex<double>* out = &vectors.values[row * vectors.count];
    const int64_t unknown = row % block;
    const auto along = [&](int32_t axis) {
      return nodes.coordinates[row / block * axes + axis] - middle[axis];
    };
    out[unknown] = 1;
    out += block;
    for (int32_t from = 0; from < axes; ++from) {
      for (int32_t to = from + 1; to < axes; ++to)
        *out++ = unknown == from ? -along(to) : unknown == to ? along(from) : 0;
    }
  }
}

}  // namespace

NearNullVectors near_null_vectors_of(const StoredMatrix& a, const Partition& owners,
                                     const Buffer<double>& scales, double diagonal) {
  Comm& comm = a.comm();
  const NodeInfo& nodes = a.nodes();
  const int64_t rows = a.local_rows();
  const std::array<double, 3> middle = middle_of(comm, nodes);
  NearNullVectors vectors{a.layout().block_size, nodes.near_null_count, diagonal, {}};
  together(comm, [&] {
    if (nodes.near_null_count == 0) return fill_rigid_motions(nodes, middle, rows, vectors);
    vectors.values.resize(rows * vectors.count);
    for (int64_t k = 0; k < vectors.values.size(); ++k) {
      vectors.values[k] =
          a.rows().load(&nodes.near_null[(k % vectors.count * rows + k / vectors.count) * a.value_bytes()]);
    }
  });
  if (owners != a.rows().owners()) vectors.move(comm, a.rows().owners(), owners);
  for (int64_t k = 0; k < vectors.values.size(); ++k) vectors.values[k] /= scales[k / vectors.count];
  return vectors;
}

void NearNullVectors::move(Comm& comm, const Partition& from, const Partition& to) {
  Buffer<std::complex<double>> column, moved;
  together(comm, [&] {
    column.resize(from.size(comm.rank()));
    moved.resize(to.size(comm.rank()) * count);
  });
  for (int32_t k = 0; k < count; ++k) {
    for (int64_t i = 0; i < column.size(); ++i) column[i] = values[i * count + k];
    const Buffer<std::complex<double>> arrived = moved_to(comm, from, column.data(), to);
    for (int64_t i = 0; i < arrived.size(); ++i) moved[i * count + k] = arrived[i];
  }
  values = std::move(moved);
}

}  // namespace mpimgr::core
