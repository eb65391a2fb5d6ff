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

template <class V>
bool is_row_of_node(const LevelRows& rows, int32_t rank, int32_t i, int32_t block_size) {
  const auto [count, offsets, columns, values] = rows.arrays<V>();
  std::array<V, 3> sums{};
  double diagonal = 0, across = 0;
  const int64_t own = rows.global(rank, i) % block_size;
  for (int32_t k = offsets[i]; k < offsets[i + 1]; ++k) {
    const int64_t remainder = rows.global(rank, columns[k]) % block_size;
    sums[remainder] += values[k];
    diagonal += columns[k] == i ? std::abs(values[k]) : 0;
    across += remainder != own ? std::abs(values[k]) : 0;
  }
  return across > 0.1 * diagonal && std::abs(sums[0]) + std::abs(sums[1]) + std::abs(sums[2]) < 0.1 * across;
}

}  // namespace

int32_t find_block_size(Comm& comm, const LevelRows& rows) {
  std::array<int64_t, 4> votes{};  // Of all rows that are asked, and for each size.
  with_wide_type(rows.local.value_type(), [&]<class V>(V) {
    for (int32_t i = 0; i < rows.rows(); ++i) {
      if (!is_sampled(rows, comm.rank(), i)) continue;
      ++votes[0];
      for (const int32_t block : {2, 3})
        votes[block] += is_row_of_node<V>(rows, comm.rank(), i, block) ? 1 : 0;
    }
  });
  allreduce(comm, votes.data(), std::ssize(votes), MPIMGR_SUM);
  for (const int32_t block : {3, 2}) {
    if (rows.owners.size() % block == 0 && 2 * votes[block] > votes[0]) return block;
  }
  return 1;
}

NearNullVectors near_null_vectors_of(const StoredMatrix& a, int32_t block_size, const Partition& owners,
                                     const Buffer<double>& scales, double diagonal) {
  Comm& comm = a.comm();
  const NodeInfo& nodes = a.nodes();
  const NodeInfo no_nodes;
  const std::array<double, 3> middle = middle_of(comm, nodes);
  // What the caller has given lies with the matrix's owners. Coordinates of other nodes than these are no
  // use.
  const bool given = nodes.near_null_count > 0 || block_size == a.layout().block_size;
  const Partition& first_owners = given ? a.rows().owners() : owners;
  const int64_t rows = first_owners.size(comm.rank());
  NearNullVectors vectors{block_size, nodes.near_null_count, diagonal, {}};
  together(comm, [&] {
    if (nodes.near_null_count == 0)
      return fill_rigid_motions(given ? nodes : no_nodes, middle, rows, vectors);
    vectors.values.resize(rows * vectors.count);
    for (int64_t k = 0; k < vectors.values.size(); ++k) {
      const int64_t place = k % vectors.count * rows + k / vectors.count;
      vectors.values[k] = a.rows().load(&nodes.near_null[place * a.value_bytes()]);
    }
  });
  if (owners != first_owners) vectors.move(comm, first_owners, owners);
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
