// Chooses how to store a local matrix while its bands come, so that set-up never holds it twice.
//
// The first bands are stored plainly, until a typical one shows whether the values compress. If they do not,
// the bands go into half storage for as long as they fit there. Should one not fit, those before it are read
// back and stored plainly after all.
#pragma once

#include "kernels/half_storage.hpp"
#include "kernels/plain_storage.hpp"

namespace mpimgr::core {

class StorageBuilder {
 public:
  // The matrix has these rows, and about so many entries.
  StorageBuilder(const MatrixProperties& properties, int64_t rows, int64_t entries);

  // Makes room for the bands before that number.
  void expect(int64_t bands) { bands_.resize(bands); }
  // While this holds, the bands must come one at a time and in order. Afterwards threads may bring them at
  // once.
  bool may_halve() const { return undecided_ || half_.has_value(); }
  // `scratch` is any buffer that this thread can spare.
  void store(int64_t number, const BandRows& band, Bytes& scratch);
  std::unique_ptr<LocalStorage> finish(bool may_reorder) &&;

 private:
  void try_half_storage(int64_t bands, Bytes& scratch);
  void leave_half_storage(Bytes& scratch);

  MatrixProperties properties_;
  int64_t entries_;
  bool undecided_;
  Arenas arenas_;
  std::vector<Band> bands_;
  std::optional<HalfStorage::Builder> half_;
};

// The same matrix in half storage, or null unless a StorageBuilder gives it that and memory allows.
std::unique_ptr<LocalStorage> halved(const LocalStorage& matrix) noexcept;

// A matrix with the same pattern and the source's values.
std::unique_ptr<LocalStorage> plain_with_values(const LocalStorage& matrix, const ValueSource& source);

}  // namespace mpimgr::core
