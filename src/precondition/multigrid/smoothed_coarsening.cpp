// Each aggregate of nodes gets a coarse row for each near-null vector. With T, whose columns are those
// vectors' pieces made orthonormal, the prolongator is T after one step of the smoother.
#include <cmath>
#include <vector>

#include "algebra/product.hpp"
#include "algebra/transpose.hpp"
#include "comm/typed.hpp"
#include "precondition/multigrid/aggregation.hpp"
#include "precondition/multigrid/coarsening.hpp"

namespace mpimgr::core {
namespace {

Partition with_sizes_scaled(const Partition& owners, int64_t times, int64_t over) {
  Buffer<int64_t> starts(owners.starts());
  for (int64_t& start : starts) start = start / over * times;
  return Partition::from_starts(std::move(starts));
}

// Two nodes are linked by the sum of the squares of the entries between them.
Aggregates aggregate_nodes(Comm& comm, const LevelRows& fine, int32_t block_size, bool reproducible) {
  Aggregates aggregates;
  together(comm, [&] {
    aggregates.owners = with_sizes_scaled(fine.owners, 1, block_size);
    aggregates.of_row.resize(fine.rows());
    for (int64_t i = 0; i < fine.rows(); ++i)
      aggregates.of_row[i] = (fine.owners.start(comm.rank()) + i) / block_size;
  });
  const LevelRows nodes = contract(comm, fine, aggregates, Summed::squared_sizes);
  // Higher, the aggregates shrink and the coarse levels fill in; lower, they miss an anisotropy.
  constexpr double threshold = 0.03;
  return compose(comm, std::move(aggregates), group_neighbourhoods(comm, nodes, threshold, reproducible));
}

// Local. Rows of `width` entries each, from the column that `first_column` gives; none where that is
// negative.
Csr dense_runs(int64_t rows, int64_t cols, int32_t width, mpimgr_type type,
               FunctionRef<int64_t(int64_t)> first_column) {
  Csr csr(rows, cols, cols > 0 ? rows * width : 0, {narrowest_index(cols, rows * width), type, 0});
  with_index_type(csr.index_type(), [&]<class I>(I) {
    I end = csr.writable_offsets<I>()[0] = 0;
    for (int64_t i = 0; i < rows; ++i) {
      const int64_t first = first_column(i);
      for (int32_t k = 0; k < width && first >= 0; ++k) csr.writable_columns<I>()[end++] = I(first + k);
      csr.writable_offsets<I>()[i + 1] = end;
    }
    csr.truncate(end);
  });
  return csr;
}

// Turns the Gram matrix of some vectors into the triangular R with G = R^H R, and finds its inverse. A vector
// that depends on the earlier ones gets a row of zeros in both.
template <class V>
void factor_gram(V* gram, V* inverse, int32_t n) {
  std::fill_n(inverse, n * n, V(0));
  for (int32_t j = 0; j < n; ++j) {
    const double length = std::real(gram[j * n + j]);
    for (int32_t k = j; k < n; ++k) {
      for (int32_t i = 0; i < j; ++i) gram[j * n + k] -= conjugate(gram[i * n + j]) * gram[i * n + k];
    }
    const double rest = std::real(gram[j * n + j]), scale = rest > 1e-13 * length ? 1 / std::sqrt(rest) : 0;
    for (int32_t k = 0; k < n; ++k) gram[j * n + k] *= k < j ? 0 : scale;
    inverse[j * n + j] = scale;
    for (int32_t i = 0; i < j; ++i) {
      for (int32_t k = i; k < j; ++k) inverse[i * n + j] -= scale * inverse[i * n + k] * gram[k * n + j];
    }
  }
}

class SmoothedCoarsening final : public Coarsening {
 public:
  SmoothedCoarsening(Comm& comm, NearNullVectors vectors, bool reproducible)
      : comm_(comm), vectors_(std::move(vectors)), reproducible_(reproducible) {}

  CoarseLevel coarsen(const LevelRows& fine, const Bytes& smoother) override {
    const Aggregates aggregates = aggregate_nodes(comm_, fine, vectors_.block_size, reproducible_);
    return with_wide_type(fine.local.value_type(), [&]<class V>(V) {
      Partition owners;
      together(comm_, [&] { owners = with_sizes_scaled(aggregates.owners, vectors_.count, 1); });
      const Rows tentative = orthonormal_pieces<V>(fine, aggregates, owners);
      CoarseLevel made{product(comm_, {fine.owners, fine.given.view()}, tentative), {}, vectors_.count};
      subtract_from<V>(tentative.local, reinterpret_cast<const V*>(smoother.data()), made.prolongator.local);
      made.matrix = galerkin_product(fine, made.prolongator, owners);
      return made;
    });
  }

  void follow(const Partition& from, const Partition& to) override { vectors_.move(comm_, from, to); }

  LevelRows coarsen_again(int /*level*/, const LevelRows& fine, FunctionRef<Rows()> prolongator,
                          const Partition& owners) override {
    return galerkin_product(fine, prolongator(), owners);
  }

 private:
  // T, which also leaves the coarse level's near-null vectors: T times them is this level's.
  template <class V>
  Rows orthonormal_pieces(const LevelRows& fine, const Aggregates& aggregates, const Partition& owners) {
    const int32_t n = vectors_.count;
    Rows pieces{fine.owners, {}};
    together(comm_, [&] {
      pieces.local = dense_runs(fine.rows(), owners.size(), n, type_id<V>,
                                [&](int64_t i) { return aggregates.of_row[i] * n; });
      V* out = pieces.local.writable_values<V>();
      for (int64_t k = 0; k < vectors_.values.size(); ++k) {
        if (aggregates.of_row[k / n] != no_aggregate) *out++ = as_value<V>(vectors_.values[k]);
      }
    });
    Rows gram = product(comm_, transpose(comm_, pieces, owners, true), pieces), inverse{owners, {}};
    together(comm_, [&] {
      const int64_t rows = gram.local.rows(), start = owners.start(comm_.rank());
      inverse.local =
          dense_runs(rows, owners.size(), n, type_id<V>, [&](int64_t i) { return start + i / n * n; });
      V* factors = gram.local.writable_values<V>();
      for (int64_t k = 0; k < rows * n; k += n * n)
        factor_gram(factors + k, inverse.local.writable_values<V>() + k, n);
      vectors_.block_size = n;
      vectors_.values.resize(rows * n);
      std::copy_n(factors, rows * n, vectors_.values.data());
    });
    return product(comm_, pieces, inverse);
  }

  // Local. Turns A T into T - W A T. Its pattern holds that of T, since A has a diagonal.
  template <class V>
  static void subtract_from(const Csr& tentative, const V* smoother, Csr& product) {
    constexpr double damping = 4.0 / 3;
    V* values = product.writable_values<V>();
    for (int64_t i = 0; i < product.rows(); ++i) {
      int64_t k = product.offset(i);
      for (V& value : std::span(values + k, values + product.offset(i + 1)))
        value = times(-damping * smoother[i], value);
      for (int64_t t = tentative.offset(i); t < tentative.offset(i + 1); ++t) {
        while (k < product.offset(i + 1) && product.column(k) != tentative.column(t)) ++k;
        if (k < product.offset(i + 1)) values[k] += tentative.values<V>()[t];
      }
    }
  }

  LevelRows galerkin_product(const LevelRows& fine, const Rows& prolongator, const Partition& owners) {
    const Rows right = product(comm_, {fine.owners, fine.given.view()}, prolongator);
    LevelRows coarse =
        level_rows_of(comm_, product(comm_, transpose(comm_, prolongator, owners, true), right));
    // The columns of T are orthonormal, so all rows stand for as much as one of the finest level.
    together(comm_, [&] { coarse.masses = Buffer<RowMass>(coarse.rows(), {0, vectors_.diagonal}); });
    return coarse;
  }

  Comm& comm_;
  NearNullVectors vectors_;  // Of the latest level.
  bool reproducible_;
};

}  // namespace

std::unique_ptr<Coarsening> make_smoothed_coarsening(Comm& comm, NearNullVectors vectors, bool reproducible) {
  return std::make_unique<SmoothedCoarsening>(comm, std::move(vectors), reproducible);
}

}  // namespace mpimgr::core
