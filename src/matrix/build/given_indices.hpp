// The positions of the entries that a rank gives, in its order: as triplets, or as rows.
#pragma once

#include <array>

#include "algebra/rows.hpp"

namespace mpimgr::core {

// It borrows valid arrays, and counts global indices from 0.
class GivenIndices {
 public:
  explicit GivenIndices(const Triplets& triplets)
      : count_(triplets.count), rows_(triplets.rows), columns_(triplets.columns), format_(triplets.format) {}
  GivenIndices(const Rows& rows, int32_t rank)
      : count_(rows.local.entries()),
        columns_(rows.local.columns()),
        format_(rows.local.format()),
        whole_rows_(&rows),
        rank_(rank) {}

  int64_t count() const { return count_; }
  mpimgr_type value_type() const { return format_.value_type; }
  int64_t column(int64_t k) const { return at(columns_, k); }

  // Calls visit(row, first, last) for runs of entries in one row, which cover all the entries in order.
  template <class F>
  void for_each_run(const F& visit) const {
    for (int64_t first = 0, last = 0, local = 0; first < count_; first = last) {
      int64_t row = 0;
      if (whole_rows_ != nullptr) {
        while ((last = whole_rows_->local.offset(local + 1)) == first) ++local;
        row = whole_rows_->owners.global(rank_, local);
      } else {
        row = at(rows_, first);
        for (last = first + 1; last < count_ && at(rows_, last) == row;) ++last;
      }
      visit(row, first, last);
    }
  }

  // The rows with entries for which wanted(row) holds, in rising order.
  template <class F>
  Buffer<int64_t> distinct_rows(const F& wanted) const {
    Buffer<int64_t> rows;
    std::array<int64_t, 1024> recent;  // Spares the sort most repeats.
    recent.fill(-1);
    for_each_run([&](int64_t row, int64_t, int64_t) {
      if (std::exchange(recent[row % recent.size()], row) != row && wanted(row)) rows.push_back(row);
    });
    return sorted_distinct(std::move(rows));
  }

 private:
  int64_t at(const void* array, int64_t k) const {
    const bool narrow = format_.index_type == MPIMGR_INT32;
    return (narrow ? static_cast<const int32_t*>(array)[k] : static_cast<const int64_t*>(array)[k]) -
           format_.base;
  }

  int64_t count_;
  const void *rows_ = nullptr, *columns_;
  CsrFormat format_;
  const Rows* whole_rows_ = nullptr;
  int32_t rank_ = 0;
};

}  // namespace mpimgr::core
