// A band of rows in the formats that suit it: slices where the columns are regular, and groups for the rest.
#pragma once

#include <optional>

#include "kernels/format.hpp"

namespace mpimgr::core {

// Values can be replaced, so they do not share slabs with patterns.
struct Arenas {
  Arena patterns;
  ValueArenas values;
};

class Band {
 public:
  // Where a band's values are to come from, once all bands have found the memory. There are none for a
  // format whose values are plain.
  using Replacement = std::array<std::optional<Values>, 2>;

  Band() = default;
  // `scratch` is any buffer that this thread can spare.
  Band(const BandRows& rows, const MatrixProperties& properties, Arenas& arenas, Bytes& scratch);

  // `type` is the single-precision one, and `factor` is as in values.hpp. The patterns are shared.
  Band in_single_precision(mpimgr_type type, double factor, ValueArenas& arenas) const;
  // As in LocalStorage.
  Band without_values(mpimgr_type type) const;
  bool is_stored_like(const Band& other) const;

  int32_t rows() const { return rows_; }
  int64_t entries() const { return entries_; }
  int64_t bytes() const;
  std::span<const std::unique_ptr<Format>> formats() const { return {formats_.data(), count_}; }

  // Writes it as CSR. `old_numbers` is as in Format::extract.
  void unpack(const int32_t* old_numbers, int64_t* offsets, int32_t* columns, void* values,
              Bytes& scratch) const;
  // The rows + 1 offsets of its CSR form; the calls below take them.
  void find_offsets(int64_t* offsets) const;

  // New values, in CSR order. Formats with plain values take them in place, through overwrite(). The others
  // need prepare() before that, and replace() after it.
  bool has_plain_values() const;
  bool has_compressed_values() const;
  Replacement prepare(const int64_t* offsets, const void* values, ValueArenas& arenas, Bytes& scratch) const;
  void overwrite(const int64_t* offsets, const void* values);
  void replace(Replacement replacement);

 private:
  std::array<std::unique_ptr<Format>, 2> formats_;
  size_t count_ = 0;
  int32_t rows_ = 0;
  int64_t entries_ = 0;
};

}  // namespace mpimgr::core
