// Half storage, for a symmetric or Hermitian matrix whose entries lie on a few diagonals. The main diagonal
// and those above it are arrays with a value for each row. An entry below is read from the array of its
// image, at the image's row, which a product has passed shortly before:
//
//   [a e . g]      shift 0:  a b c d
//   [e b f .]      shift 1:  e f 0 0      y[2] = f x[1] + c x[2]: the f is at row 2 - 1 of shift 1.
//   [. f c .]      shift 3:  g 0 0 0
//   [g . . d]
//
// So a product needs no indices, and writes each element of y once.
#pragma once

#include <map>
#include <optional>

#include "kernels/half_kernels.hpp"
#include "kernels/local_storage.hpp"
#include "kernels/symmetry.hpp"

namespace mpimgr::core {

// Which entries there are. Products consult it only for values that are not finite.
struct DiagonalPattern {
  // The entries of a row, by rising column. Rows that are shifts of each other share one form.
  struct Form {
    std::vector<int32_t> shifts;  // Column minus row.
    std::vector<int64_t> places;  // Where the value lies, minus the row.
    int64_t below = 0;            // How many lie below the main diagonal.
    uint16_t next = 0;            // The form that last followed it.
  };

  int64_t stride = 0;              // From one array to the next. Zeros lie between them.
  std::vector<int32_t> shifts{0};  // Of each array.
  int64_t farthest = 0;
  std::vector<Form> forms{1};
  Buffer<uint16_t> form_of_row;
};

class HalfStorage final : public LocalStorage {
 public:
  class Builder;

  // Whether there is a kernel for such a matrix.
  static bool can_hold(const MatrixProperties& properties);

  explicit HalfStorage(const MatrixProperties& properties);
  // As in_single_precision().
  HalfStorage(const HalfStorage& other, double factor);
  HalfStorage(const HalfStorage& other, NoValues /*tag*/);

  void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) override {
    multiply(product, beta, after, {.below = symmetry_ != Symmetry::symmetric});
  }
  void multiply_transposed(const MultiplyArguments& product, bool conjugate) override {
    const bool hermitian = symmetry_ != Symmetry::symmetric;
    multiply(product, nullptr, nullptr,
             {.below = conjugate, .on = conjugate, .above = hermitian != conjugate});
  }
  bool gains_from_several_vectors() const override { return true; }

  Unpack unpacker() const override;
  void find_diagonal(void* out) const override;
  std::unique_ptr<LocalStorage> in_single_precision(double factor) const override {
    return std::make_unique<HalfStorage>(*this, factor);
  }

  Commit prepare_values(const ValueSource& source) override;
  Commit prepare_clearing(const Clearing& clearing) override;

  bool is_stored_like(const LocalStorage& other) const override;
  std::unique_ptr<LocalStorage> without_values() const override {
    return std::make_unique<HalfStorage>(*this, NoValues());
  }
  Commit prepare_sum(const StoredSum& sum) override;

  int64_t bytes() const override { return values_.bytes() + pattern_->form_of_row.bytes(); }
  StorageCounts counts() const override;

 private:
  // What the values that have been taken so far say about the symmetry.
  struct Findings {
    PossibleSymmetries symmetries;
    int64_t unmatched = 0;  // Values other than zero above the main diagonal, less those below it.
  };

  void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after,
                Conjugated conjugated) const;
  void add_by_entries(const MultiplyArguments& product, Range rows, Conjugated conjugated) const;
  // Takes some rows' values in CSR order. It stores those on and above the main diagonal, and if `compare` is
  // set compares the others with their images, which must be there by then.
  void take_values(Range rows, const void* given, std::byte* stored, bool store, bool compare,
                   Findings& findings) const;

  std::shared_ptr<DiagonalPattern> pattern_;
  HalfKernel kernel_;
  Bytes values_;
  Symmetry symmetry_ = Symmetry::symmetric;
};

// Takes a square matrix's bands in rising order, for as long as they fit.
class HalfStorage::Builder {
 public:
  // About so many entries will come.
  Builder(const MatrixProperties& properties, int64_t entries);

  // False if the band has too many diagonals or breaks the symmetry. Nothing may be added after that.
  bool add(const BandRows& band);
  // The bands that have been accepted, to read back.
  const LocalStorage& so_far() const { return *matrix_; }
  // After the last band. Null if an entry lacks its image, or too little is saved.
  std::unique_ptr<LocalStorage> finish();

 private:
  bool find_forms(const BandRows& band);
  std::optional<uint16_t> form_of(const std::vector<int32_t>& shifts);

  std::unique_ptr<HalfStorage> matrix_;
  DiagonalPattern& pattern_;
  int64_t most_arrays_;
  std::map<std::vector<int32_t>, uint16_t> form_numbers_{{{}, 0}};
  Findings findings_;
};

}  // namespace mpimgr::core
