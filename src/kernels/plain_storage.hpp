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
  PlainStorage(const PlainStorage& other, NoValues /*tag*/);

  void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) override;
  // The first call makes room for the threads' partial sums, and without that memory it uses one thread.
  void multiply_transposed(const MultiplyArguments& product, bool conjugate) override;
  bool gains_from_several_vectors() const override {
    return gains_from_sharing_bands() || gains_from_interleaving();
  }

  Unpack unpacker() const override;
  void find_diagonal(void* out) const override;
  std::unique_ptr<LocalStorage> in_single_precision(double factor) const override {
    return std::make_unique<PlainStorage>(*this, factor);
  }

  Commit prepare_values(const ValueSource& source) override;
  Commit prepare_clearing(const Clearing& clearing) override;

  bool is_stored_like(const LocalStorage& other) const override;
  std::unique_ptr<LocalStorage> without_values() const override {
    return std::make_unique<PlainStorage>(*this, NoValues());
  }
  Commit prepare_sum(const StoredSum& sum) override;

  int64_t bytes() const override;
  StorageCounts counts() const override;

  const Band& band(int64_t number) const { return bands_[number]; }
  int64_t entries_where(FunctionRef<bool(const Format&)> test) const;

 private:
  struct TransposedPlan {
    int threads = 1;
    PartialSums in_y, in_packed;
  };

  // Whether a band should serve all vectors while it is in the cache.
  bool gains_from_sharing_bands() const;
  bool gains_from_interleaving() const;
  // The columns of the formats that read a packed or an interleaved x.
  int64_t packed_columns() const { return hot_columns_.empty() ? properties_.cols : hot_columns_.size(); }
  bool has_room_to_interleave() noexcept;
  void interleave(const MultiplyArguments& product, int threads);
  void pack(const void* x, int threads);
  void multiply_band(int64_t band, const MultiplyArguments& product, const void* beta,
                     bool interleaved) const;

  // The elements of y, or of packed_, that the format's transposed product may add to.
  Range reach_of(const Format& format) const;
  TransposedPlan plan_transposed(int threads) const;
  void prepare_transposed() noexcept;
  void multiply_bands_transposed(Range bands, const MultiplyArguments& product, bool conjugate);
  void unpack_into(void* y, Range hot);

  std::vector<Band> bands_;
  Buffer<int32_t> hot_columns_;  // As in hot_columns.hpp.
  Bytes packed_;                 // One vector's elements at hot_columns_.
  Bytes interleaved_;            // Several vectors' at the packed_columns(), once a product has had as many.
  TransposedPlan transposed_;
  int transposed_threads_wanted_ = 1;  // When that plan was made.
};

}  // namespace mpimgr::core
