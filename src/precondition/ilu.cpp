// ILU(0): the block is approximated by (I + L) (D + U), where L and U have only the block's own entries below
// and above the diagonal. Each row depends on earlier ones, so it runs on one thread.
#include "precondition/ilu.hpp"

#include <cmath>

#include "base/scalar.hpp"
#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

template <class V>
struct Triangle {
  // The sum of a row's entries times z.
  V times_row(int64_t row, const V* z) const {
    V sum = 0;
    for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) sum += times(values[k], z[columns[k]]);
    return sum;
  }

  int64_t bytes() const { return offsets.bytes() + columns.bytes() + values.bytes(); }

  Buffer<int64_t> offsets{1, 0};
  Buffer<int32_t> columns;
  Buffer<V> values;
};

template <class V>
class IncompleteLu final : public Preconditioner {
 public:
  IncompleteLu(const Space& space, const Csr& block) : Preconditioner(space), inverse_pivots_(block.rows()) {
    // The row being eliminated, spread out. Only the places of its own entries are read back.
    Buffer<V> row(block.rows(), V());
    for (int64_t i = 0; i < block.rows(); ++i) eliminate(block, i, row.data());
  }

  void apply(RangeWork before, const void* r, void* z, RangeWork after) override {
    space_.sweep(before);
    const auto* given = static_cast<const V*>(r);
    auto* out = static_cast<V*>(z);
    const int64_t rows = inverse_pivots_.size();
    for (int64_t i = 0; i < rows; ++i) out[i] = given[i] - lower_.times_row(i, out);
    for (int64_t i = rows - 1; i >= 0; --i)
      out[i] = times(inverse_pivots_[i], out[i] - upper_.times_row(i, out));
    space_.sweep(after);
  }

  PreconditionerDescription describe() const override {
    return {.name = "ILU", .bytes = lower_.bytes() + upper_.bytes() + inverse_pivots_.bytes()};
  }

 private:
  // Subtracts a multiple of U's row j from a row whose entries right of column j are those from `first` up to
  // `last`. A dense row of U is searched, since many short rows may meet it.
  void subtract_row(int64_t j, V factor, const Csr& block, int64_t first, int64_t last, V* row) const {
    const int32_t *columns = upper_.columns.data(), *begin = columns + upper_.offsets[j],
                  *end = columns + upper_.offsets[j + 1];
    if (end - begin <= 16 * (last - first + 1)) {
      for (const int32_t* at = begin; at != end; ++at) row[*at] -= times(factor, upper_.values[at - columns]);
      return;
    }
    for (int64_t k = first; k < last; ++k) {
      const int32_t* at = std::lower_bound(begin, end, block.column(k), std::greater());
      if (at != end && *at == block.column(k)) row[*at] -= times(factor, upper_.values[at - columns]);
    }
  }

  void eliminate(const Csr& block, int64_t i, V* row) {
    const int64_t first = block.offset(i), last = block.offset(i + 1);
    RealOf<V> largest = 0;
    row[i] = 0;
    for (int64_t k = first; k < last; ++k) {
      row[block.column(k)] = block.values<V>()[k];
      largest = std::max(largest, std::abs(block.values<V>()[k]));
    }
    int64_t k = first;
    for (; k < last && block.column(k) < i; ++k) {
      const int64_t j = block.column(k);
      const V factor = times(row[j], inverse_pivots_[j]);
      lower_.columns.push_back(static_cast<int32_t>(j));
      lower_.values.push_back(factor);
      subtract_row(j, factor, block, k + 1, last, row);
    }
    // A pivot that vanishes is replaced. That costs iterations at worst, since the true residual decides.
    const bool usable = std::abs(row[i]) > space_.epsilon() * largest;
    inverse_pivots_[i] = V(1) / (usable ? row[i] : V(largest > 0 ? largest : 1));
    // From the right, so that the element of z that was computed last is needed last.
    for (int64_t u = last - 1; u >= k && block.column(u) > i; --u) {
      upper_.columns.push_back(static_cast<int32_t>(block.column(u)));
      upper_.values.push_back(row[block.column(u)]);
    }
    lower_.offsets.push_back(lower_.columns.size());
    upper_.offsets.push_back(upper_.columns.size());
  }

  Triangle<V> lower_, upper_;
  Buffer<V> inverse_pivots_;
};

}  // namespace

std::unique_ptr<Preconditioner> make_ilu(Operator& a) {
  const Csr block = a.diagonal_block();
  std::unique_ptr<Preconditioner> made;
  together(a.comm(), [&] {
    if (block.rows() > INT32_MAX)
      fail(MPIMGR_ERR_UNSUPPORTED, "ILU takes at most ", INT32_MAX, " rows a rank, but one has ",
           block.rows());
    with_value_type(a.value_type(),
                    [&]<class V>(V) { made = std::make_unique<IncompleteLu<V>>(a.rows(), block); });
  });
  return made;
}

}  // namespace mpimgr::core
