// The storage that holds any matrix: each band in the formats that suit it.
#pragma once

#include "kernels/band.hpp"
#include "kernels/local_storage.hpp"
#include "kernels/partial_sums.hpp"

namespace mpimgr::core {

class PlainStorage final : public LocalStorage {
 public:
  // The bands follow each other from row 0.
  PlainStorage(const MatrixProperties& properties, std::vector<Band> bands);
  // As in_single_precision().
  PlainStorage(const PlainStorage& other, double factor);

  void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) override;
  // The first call makes room for the threads' partial sums, and without that memory it uses one thread.
  void multiply_transposed(const MultiplyArguments& product, bool conjugate) override;
  bool gains_from_several_vectors() const override;

  Unpack unpacker() const override;
  void find_diagonal(void* out) const override;
  std::unique_ptr<LocalStorage> in_single_precision(double factor) const override {
    return std::make_unique<PlainStorage>(*this, factor);
  }

  Commit prepare_values(const ValueSource& source) override;
  Commit prepare_edit(const EntryEdit& edit) override;

  int64_t bytes() const override;
  StorageCounts counts() const override;

  const Band& band(int64_t number) const { return bands_[number]; }
  int64_t entries_where(FunctionRef<bool(const Format&)> test) const;

 private:
  struct TransposedPlan {
    int threads = 1;
    PartialSums in_y, in_packed;
  };

  int64_t vectors_at_once(int64_t vectors) const {
    return vectors > 1 && gains_from_several_vectors() ? vectors : 1;
  }
  void pack(const void* x, int threads);
  void multiply_band(int64_t band, const MultiplyArguments& product, const void* beta) const;

  // The elements of y, or of packed_, that the format's transposed product may add to.
  Range reach_of(const Format& format) const;
  TransposedPlan plan_transposed(int threads) const;
  void prepare_transposed() noexcept;
  void multiply_bands_transposed(Range bands, const MultiplyArguments& product, bool conjugate);
  void unpack_into(void* y, Range hot);

  std::vector<Band> bands_;
  Buffer<int32_t> hot_columns_;  // As in hot_columns.hpp.
  Bytes packed_;                 // One vector's elements at hot_columns_.
  TransposedPlan transposed_;
  int transposed_threads_wanted_ = 1;  // When that plan was made.
};

}  // namespace mpimgr::core
