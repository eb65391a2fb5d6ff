// A plan that sends each of a rank's items to a rank of its own, and can bring them back: RankLinks
// for a caller's arrays, of any type.
#pragma once

#include "comm/typed.hpp"
#include "halo/rank_links.hpp"

namespace mpimgr::core {

// All its collectives validate, and fail on all ranks alike. The arrays are in host memory, and may overlap.
class MigrationPlan {
 public:
  enum class Direction { forward, back };
  struct Arrays {
    const void* from;
    void* to;
    const Type* type;
  };

  // Collective. An item whose destination is MPIMGR_NO_RANK goes nowhere, and gets nothing back.
  MigrationPlan(Comm& comm, const int32_t* destinations, int64_t count);

  Comm& comm() const { return links_.comm(); }
  int64_t items() const { return items_; }
  int64_t arriving() const { return links_.received(); }

  // Collective. prepare() is local, may throw, and gives the arrays.
  void move(Direction direction, FunctionRef<Arrays()> prepare) const;
  void forward(const void* items, void* arrived, const Type& type) const {
    move(Direction::forward, [&] { return Arrays{items, arrived, &type}; });
  }
  void back(const void* arrived, void* items, const Type& type) const {
    move(Direction::back, [&] { return Arrays{arrived, items, &type}; });
  }

 private:
  RankLinks links_;
  int64_t serial_ = 0;  // Tells a communicator's plans apart.
  int64_t items_;
  Buffer<int64_t> order_;  // The items that go anywhere, by destination and then as given.
};

}  // namespace mpimgr::core
