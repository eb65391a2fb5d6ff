#include <mpimgr/c/nodes.h>

#include <cmath>

#include "matrix.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr_matrix_set_coordinates(mpimgr_matrix* matrix, int32_t dimensions,
                                            const double* coordinates) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_set_coordinates");
    NodeInfo nodes;
    together(a.comm(), std::array{Agreed{"dimensions", dimensions}}, [&] {
      require(dimensions >= 1 && dimensions <= 3, "dimensions is ", dimensions, ", but must be from 1 to 3");
      const int64_t count = a.local_rows() / a.layout().block_size * dimensions;
      require_local_array(coordinates, count, "coordinates");
      for (int64_t k = 0; k < count; ++k)
        require(std::isfinite(coordinates[k]), "coordinates[", k, "] is ", coordinates[k], " on rank ",
                a.comm().rank());
      nodes.dimensions = dimensions;
      nodes.coordinates = Buffer<double>(std::span(coordinates, count));
    });
    a.set_nodes(std::move(nodes));
  });
}

mpimgr_status mpimgr_matrix_set_near_null_vectors(mpimgr_matrix* matrix, int32_t count, const void* vectors) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_set_near_null_vectors");
    NodeInfo nodes;
    together(a.comm(), std::array{Agreed{"count", count}}, [&] {
      require(count >= 0 && count <= 32, "count is ", count, ", but must be from 0 to 32");
      require_local_array(vectors, count * a.local_rows(), "vectors");
      nodes.near_null_count = count;
      nodes.near_null =
          Bytes(std::span(static_cast<const std::byte*>(vectors), count * a.rows().local_bytes()));
      for (int64_t k = 0; k < count * a.local_rows(); ++k) {
        require(std::isfinite(std::abs(a.rows().load(&nodes.near_null[k * a.value_bytes()]))), "vectors[", k,
                "] is not finite on rank ", a.comm().rank());
      }
    });
    a.set_nodes(std::move(nodes));
  });
}

mpimgr_status mpimgr_matrix_block_size(const mpimgr_matrix* matrix, int32_t* block_size) {
  return guard(__func__,
               [&] { required(block_size, "block_size") = stored_matrix(matrix).layout().block_size; });
}
