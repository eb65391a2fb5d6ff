// Reads a plain table of numbers as a dense array. Process 0 streams it twice: for its shape, which nothing
// states, and for its values.
#pragma once

#include <optional>

#include "io/reader.hpp"
#include "io/table/rows.hpp"

namespace mpimgr::core::io {

// Checks the whole table. The options say whether it stands for vectors, and of what length.
FileInfo table_info(const std::string& path, const ReadOptions& options, bool as_matrix = false);

class TableReader final : public Reader {
 public:
  using Reader::Reader;
  void start() override;

 private:
  void read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) override;
  template <class V>
  void fill(Batch& batch);

  // In process 0.
  std::optional<TableRows> rows_;
  int64_t passed_ = 0;  // Values.
};

}  // namespace mpimgr::core::io
