// A plan that sends each of a rank's items to a rank of its own, and can bring them back: RankLinks
// for a caller's arrays, of any type. Until an array is moved whole, it lists only the items that do not
// stay.
#pragma once

#include "comm/typed.hpp"
#include "halo/rank_links.hpp"

namespace mpimgr::core {

// All its collectives validate, and fail on all ranks alike. The arrays are in host memory, and may overlap.
class MigrationPlan {
 public:
  enum class Direction { forward, back, in_place };
  struct Arrays {
    const void* from;
    void* to;  // In place it is `from`, and has room for both counts.
    const Type* type;
  };

  // Collective. An item whose destination is MPIMGR_NO_RANK goes nowhere, and gets nothing back.
  MigrationPlan(Comm& comm, const int32_t* destinations, int64_t count);

  Comm& comm() const { return links_.comm(); }
  int64_t items() const { return items_; }
  int64_t arriving() const { return links_.received(); }
  int64_t leaving() const { return leavers_.size(); }

  // Collective. prepare() is local, may throw, and gives the arrays.
  void move(Direction direction, FunctionRef<Arrays()> prepare) const;
  void forward(const void* items, void* arrived, const Type& type) const {
    move(Direction::forward, [&] { return Arrays{items, arrived, &type}; });
  }
  void back(const void* arrived, void* items, const Type& type) const {
    move(Direction::back, [&] { return Arrays{arrived, items, &type}; });
  }

 private:
  // Collective. Validates the arrays, and calls the local pack().
  Arrays agreed_arrays(Direction direction, FunctionRef<Arrays()> prepare,
                       FunctionRef<void(const Arrays&)> pack) const;
  void move_in_place(FunctionRef<Arrays()> prepare) const;
  std::span<const int64_t> whole_order() const;
  void fill_vacancies(const Type& type, const std::byte* incoming, int64_t count, void* items) const;

  RankLinks links_;
  int64_t serial_ = 0;  // Tells a communicator's plans apart.
  int64_t items_;
  Buffer<int64_t> vacated_;  // The items that leave or are dropped, in rising order.
  Buffer<int64_t> leavers_;  // Those that leave, by destination and then as given.
  int64_t to_lower_ranks_ = 0;
  mutable Buffer<int64_t> order_;  // The same with those that stay, once that has been needed.
};

}  // namespace mpimgr::core
