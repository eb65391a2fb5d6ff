#include "precondition/direct/root_vector.hpp"

#include "comm/typed.hpp"
#include "precondition/direct/wide.hpp"

namespace mpimgr::core {

RootVector::RootVector(const Space& space) : space_(space) {
  Comm& comm = space.comm();
  Buffer<int64_t> mine;
  together(comm, [&] {
    mine = space.owners().indices(comm.rank());
    if (comm.rank() != 0) return;
    by_position_.resize(space.global_size() * space.value_bytes());
    whole_.resize(space.global_size() * value_size(wide_type(space.type())));
  });
  Gathered<int64_t> all = gatherv(comm, mine.data(), mine.size(), 0);
  counts_ = std::move(all.counts);
  globals_ = std::move(all.values);
}

void RootVector::gather(const void* local) {
  gatherv(space_.comm(), local, space_.local_size(), by_position_.data(), {counts_.data()},
          *builtin_types[space_.type()], 0);
  with_value_type(space_.type(), [&]<class V>(V) {
    const auto* from = reinterpret_cast<const V*>(by_position_.data());
    for (int64_t k = 0; k < globals_.size(); ++k) static_cast<DoubleOf<V>*>(whole())[globals_[k]] = from[k];
  });
}

void RootVector::scatter(void* local) {
  with_value_type(space_.type(), [&]<class V>(V) {
    auto* to = reinterpret_cast<V*>(by_position_.data());
    for (int64_t k = 0; k < globals_.size(); ++k) to[k] = V(static_cast<DoubleOf<V>*>(whole())[globals_[k]]);
  });
  scatterv(space_.comm(), by_position_.data(), {counts_.data()}, local, space_.local_size(),
           *builtin_types[space_.type()], 0);
}

}  // namespace mpimgr::core
