#include "halo/migration.hpp"

#include "comm/validate.hpp"
#include "registry/elements.hpp"

namespace mpimgr::core {

MigrationPlan::MigrationPlan(Comm& comm, const int32_t* destinations, int64_t count) : items_(count) {
  together(comm, [&] {
    require_array(destinations, count, sizeof *destinations, {"destinations", "count"});
    for (int64_t k = 0; k < count; ++k) {
      require(destinations[k] == MPIMGR_NO_RANK || (destinations[k] >= 0 && destinations[k] < comm.size()),
              "destinations[", k, "] is ", destinations[k], " on rank ", comm.rank(),
              ", but the communicator has ", comm.size(), " ranks");
    }
  });
  links_ = RankLinks::to_destinations(comm, std::span(destinations, count), order_);
  serial_ = comm.channels;
}

// Everything is packed before anything is written, which is why the arrays may overlap.
void MigrationPlan::move(Direction direction, FunctionRef<Arrays()> prepare) const {
  const bool forward = direction == Direction::forward;
  const std::span<const int64_t> order(order_);
  Arrays arrays{};
  Bytes outgoing, incoming;
  std::array agreed{Agreed{"the size of an item", 0}, Agreed{"the migration", serial_},
                    Agreed{"the direction", forward ? 1 : 0}};
  together(comm(), agreed, [&] {
    arrays = prepare();
    const Type& type = *arrays.type;
    agreed[0].value = type.size;
    require_array(forward ? arrays.from : arrays.to, items_, type, {"items", "the number of items"});
    require_array(forward ? arrays.to : arrays.from, arriving(), type, {"arrived", "the number that arrive"});
    if (forward) {
      outgoing.resize(order_.size() * type.size);
      pack_indexed(type, arrays.from, order, outgoing.data());
      if (!type.dense) incoming.resize(arriving() * type.size);
    } else {
      outgoing.resize(arriving() * type.size);
      pack(type, arrays.from, arriving(), outgoing.data());
      incoming.resize(order_.size() * type.size);
    }
  });
  const Type& type = *arrays.type;
  if (!forward) {
    links_.back(outgoing.data(), incoming.data(), type.size);
    unpack_indexed(type, incoming.data(), order, arrays.to);
  } else if (type.dense) {
    links_.forward(outgoing.data(), arrays.to, type.size);
  } else {
    links_.forward(outgoing.data(), incoming.data(), type.size);
    unpack(type, incoming.data(), arriving(), arrays.to);
  }
}

}  // namespace mpimgr::core
