// A rank's matrix with local columns, ready to multiply. There are three ways to store one:
// plain_storage.hpp, half_storage.hpp and reordered_storage.hpp, among which storage_builder.hpp chooses.
// Whatever they do inside, all three take and give the entries as CSR, a band at a time.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "kernels/format.hpp"
#include "sparse/csr.hpp"

namespace mpimgr::core {

// `vectors` vectors lie one after another in x and in y. alpha points to one value.
struct MultiplyArguments {
  int64_t vectors = 1;
  const void* alpha = nullptr;
  const void* x = nullptr;
  void* y = nullptr;
};

// Zero in every value type, and one in the given one.
inline constexpr std::complex<double> any_zero = 0;
const void* one_of(mpimgr_type type);

// Of a value type of double precision.
inline mpimgr_type single_precision_of(mpimgr_type type) {
  return type == MPIMGR_FLOAT64 ? MPIMGR_FLOAT32 : MPIMGR_COMPLEX64;
}

// y = beta y, without reading y if beta is 0. A null beta is 1.
void scale(mpimgr_type type, const void* beta, void* y, int64_t count);

// Takes a band's number and its rows.
using BandWork = FunctionRef<void(int64_t, Range)>;

// Room for one band as CSR, and a buffer that the thread can spare.
struct BandArrays {
  int64_t* offsets;
  int32_t* columns;
  std::byte* values;
  Bytes& scratch;
};
// Writes a band's rows. Threads may call it at once.
using Unpack = std::function<void(int64_t, const BandArrays&)>;

// New values for all entries.
struct ValueSource {
  int threads;
  // Takes a band and a thread, and gives the band's values in CSR order, which last until that thread asks
  // again.
  FunctionRef<const void*(int64_t, int)> of;
};

// Sets the entries in some rows and columns to zero. If the matrix is symmetric, so must the marks be.
struct Clearing {
  const uint8_t *rows, *columns;  // A byte each, which is 1 or 0.
  // It is shown the row, the column and the value of the entries in marked columns; those off the diagonal
  // may be left out if they are zero or in a marked row. It returns any_zero for those. On the diagonal it
  // may return another value that lasts, or null to keep the present one.
  FunctionRef<const void*(int64_t, int32_t, const void*)> replace;
};

class LocalStorage;

// alpha a + beta b, for finite factors and two matrices that are stored alike, so that their values lie in
// the same places. If a is b and beta is 0, it is alpha a.
struct StoredSum {
  // `out` may be either of the others. No result is -0, so gaps stay as they are.
  void add(const std::byte* of_a, const std::byte* of_b, std::byte* out, int64_t bytes) const;

  double alpha, beta;
  const LocalStorage &a, &b;
};

// Puts prepared values into effect. It cannot fail, and until it is called the matrix is as it was.
using Commit = std::function<void()>;

class LocalStorage {
 public:
  struct NoValues {};

  virtual ~LocalStorage() = default;

  const MatrixProperties& properties() const { return properties_; }
  int64_t bands() const { return std::ssize(first_rows_) - 1; }
  // These two also take bands().
  int64_t first_row(int64_t band) const { return first_rows_[band]; }
  int64_t first_entry(int64_t band) const { return first_entries_[band]; }
  int64_t rows() const { return first_rows_.back(); }
  int64_t entries() const { return first_entries_.back(); }
  Range rows_of(int64_t band, int thread = 0) const { return {first_row(band), first_row(band + 1), thread}; }
  int64_t band_of(int64_t row) const {
    return std::ranges::upper_bound(first_rows_, row) - first_rows_.begin() - 1;
  }
  int64_t entries_in(int64_t band) const { return first_entry(band + 1) - first_entry(band); }

  // The threads that a pass over the entries deserves, and for each a run of bands with about equal work.
  int threads() const;
  Range bands_of(int thread, int threads) const;
  void for_band_shares(int threads, RangeWork work) const;

  // y = alpha A x + beta y; a null beta is 1. The result does not depend on the thread count.
  // With one vector, `after` may be given; it runs on each band just after the band's rows of y are written.
  virtual void multiply(const MultiplyArguments& product, const void* beta, const BandWork* after) = 0;
  // y += alpha A^T x, or A^H. The rounding may depend on the thread count.
  virtual void multiply_transposed(const MultiplyArguments& product, bool conjugate) = 0;
  // Otherwise its products take the vectors one at a time.
  virtual bool gains_from_several_vectors() const = 0;

  // It lasts while the matrix keeps its values.
  virtual Unpack unpacker() const = 0;
  // With 32-bit indices, which must be able to count the entries.
  Csr to_csr() const;
  // Writes each entry (i, i) that there is to out[i].
  virtual void find_diagonal(void* out) const = 0;
  // For a matrix of double precision: a copy of it times `factor`, as in values.hpp. It shares the pattern.
  virtual std::unique_ptr<LocalStorage> in_single_precision(double factor) const = 0;

  // The source must last until the commit. That is empty if this way of storing cannot hold the values.
  virtual Commit prepare_values(const ValueSource& source) = 0;
  virtual Commit prepare_clearing(const Clearing& clearing) = 0;

  // Whether the other has the same pattern in the same formats. Its values may be compressed differently.
  virtual bool is_stored_like(const LocalStorage& other) const = 0;
  // It shares the pattern, and is of no use until it has taken a sum.
  virtual std::unique_ptr<LocalStorage> without_values() const = 0;
  // The operands are stored like this, and last until the commit.
  virtual Commit prepare_sum(const StoredSum& sum) = 0;

  virtual int64_t bytes() const = 0;
  virtual StorageCounts counts() const = 0;

 protected:
  explicit LocalStorage(const MatrixProperties& properties);
  // The same bands, for values of that type.
  LocalStorage(const LocalStorage& shape, mpimgr_type type);
  void add_band(int64_t rows, int64_t entries);
  bool has_bands_of(const LocalStorage& other) const {
    return first_rows_ == other.first_rows_ && first_entries_ == other.first_entries_;
  }

  const std::byte* element(const void* array, int64_t i) const {
    return static_cast<const std::byte*>(array) + i * value_size_;
  }
  std::byte* element(void* array, int64_t i) const {
    return static_cast<std::byte*>(array) + i * value_size_;
  }
  // Of one vector among several.
  MultiplyArguments one_vector(const MultiplyArguments& product, int64_t vector) const {
    return {1, product.alpha, element(product.x, vector * properties_.cols),
            element(product.y, vector * rows())};
  }

  MatrixProperties properties_;
  int64_t value_size_;

 private:
  std::vector<int64_t> first_rows_{0}, first_entries_{0};
};

// Reads a matrix's bands back as CSR, for one thread.
class BandReader {
 public:
  explicit BandReader(const LocalStorage& matrix) : BandReader(matrix, matrix.unpacker()) {}
  BandReader(const LocalStorage& matrix, Unpack unpack) : matrix_(matrix), unpack_(std::move(unpack)) {}

  // The columns and the values go where it is told, or else into buffers that last until the next call.
  BandRows read(int64_t band, int32_t* columns = nullptr, std::byte* values = nullptr);

 private:
  const LocalStorage& matrix_;
  Unpack unpack_;
  Buffer<int64_t> offsets_;
  Buffer<int32_t> columns_;
  Bytes values_, scratch_;
};

// Values that wait to be written where they belong.
class ValuePatches {
 public:
  explicit ValuePatches(int64_t value_bytes) : value_bytes_(value_bytes) {}

  void add(std::byte* place, const void* value) { patches_.push_back({place, value}); }
  void write() const;

 private:
  struct Patch {
    std::byte* place;
    const void* value;
  };

  int64_t value_bytes_;
  Buffer<Patch> patches_;
};

}  // namespace mpimgr::core
