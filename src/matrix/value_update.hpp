#pragma once

#include "matrix/rank_entries.hpp"
#include "matrix/value_routes.hpp"

namespace mpimgr::core {

// New values for a rank's entries: in CSR order, or else a band at a time, summed as `routes` has delivered
// them or computed by `write`. Only commit() changes the entries, and it cannot fail.
class ValueUpdate {
 public:
  ValueUpdate(RankEntries& mine, const void* values, const ValueRoutes* routes,
              const WriteValues* write = nullptr);
  ValueUpdate(const ValueUpdate&) = delete;
  void commit();

 private:
  struct Workspace {
    Bytes sums, owned;
  };
  // Gives a band's values in one of the two parts, as in ValueSource.
  struct Part {
    const void* operator()(int64_t band, int thread) const { return update.values_of(band, thread, ghost); }
    ValueUpdate& update;
    bool ghost;
  };

  const void* values_of(int64_t band, int thread, bool ghost);

  RankEntries& mine_;
  const std::byte* values_;
  const ValueRoutes* routes_;
  const WriteValues* write_;
  std::vector<Workspace> workspaces_;  // One a thread.
  // The ghost values of the bands that have both parts are kept from when the owned ones are asked for.
  Bytes ghost_values_;
  Buffer<bool> has_ghost_values_;
  Part owned_{*this, false}, ghost_{*this, true};
  Commit commit_owned_, commit_ghost_;
  std::unique_ptr<LocalStorage> new_owned_;  // If the present storage cannot hold the values.
};

}  // namespace mpimgr::core
