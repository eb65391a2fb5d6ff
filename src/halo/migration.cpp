#include "halo/migration.hpp"

#include <numeric>

#include "comm/validate.hpp"
#include "registry/elements.hpp"

namespace mpimgr::core {
namespace {

// It takes no branch for an item, since none could be predicted.
Buffer<int64_t> places_of_others(std::span<const int32_t> destinations, int32_t rank) {
  constexpr int64_t block = 1024;
  Buffer<int64_t> places;
  for (int64_t first = 0; first < std::ssize(destinations); first += block) {
    int64_t* next = places.extend(block);
    for (int64_t k = first; k < std::min(first + block, std::ssize(destinations)); ++k) {
      *next = k;
      next += destinations[k] != rank ? 1 : 0;
    }
    places.resize(next - places.data());
  }
  return places;
}

}  // namespace

MigrationPlan::MigrationPlan(Comm& comm, const int32_t* destinations, int64_t count) : items_(count) {
  const int32_t self = comm.rank();
  Buffer<int64_t> next;
  together(comm, [&] {
    require_array(destinations, count, sizeof *destinations, {"destinations", "count"});
    vacated_ = places_of_others(std::span(destinations, count), self);
    next = Buffer<int64_t>(comm.size(), 0);
    for (const int64_t k : vacated_) {
      if (destinations[k] == MPIMGR_NO_RANK) continue;
      require(destinations[k] >= 0 && destinations[k] < comm.size(), "destinations[", k, "] is ",
              destinations[k], " on rank ", self, ", but the communicator has ", comm.size(), " ranks");
      ++next[destinations[k]];
    }
    leavers_.resize(std::reduce(next.begin(), next.end()));
    next[self] = count - vacated_.size();
  });
  links_ = RankLinks(comm, next);
  serial_ = comm.channels;
  to_lower_ranks_ = next[self];
  for (int32_t rank = self + 1; rank < comm.size(); ++rank) next[rank] -= count - vacated_.size();
  for (const int64_t k : vacated_) {
    if (destinations[k] != MPIMGR_NO_RANK) leavers_[next[destinations[k]]++] = k;
  }
}

std::span<const int64_t> MigrationPlan::whole_order() const {
  if (order_.size() == links_.sent()) return order_;
  order_.resize(links_.sent());
  int64_t* next = std::copy_n(leavers_.data(), to_lower_ranks_, order_.data());
  int64_t item = 0;
  for (const int64_t vacancy : vacated_) {
    while (item < vacancy) *next++ = item++;
    ++item;
  }
  while (item < items_) *next++ = item++;
  std::copy(leavers_.begin() + to_lower_ranks_, leavers_.end(), next);
  return order_;
}

// Arrivals take the first vacancies, and then lengthen the array. If there are too few, the last items that
// stay take the others.
void MigrationPlan::fill_vacancies(const Type& type, const std::byte* incoming, int64_t count,
                                   void* items) const {
  const int64_t filled = std::min(count, vacated_.size());
  const auto item = [&](int64_t k) { return static_cast<std::byte*>(items) + k * type.extent; };
  unpack_indexed(type, incoming, std::span<const int64_t>(vacated_.data(), filled), items);
  unpack(type, incoming + filled * type.size, count - filled, item(items_));
  for (int64_t last = items_ - 1, lowest = filled, highest = vacated_.size() - 1; last >= arriving();
       --last) {
    if (vacated_[highest] == last) {
      --highest;
    } else {
      copy_elements(type, item(last), 1, item(vacated_[lowest++]));
    }
  }
}

// Everything is packed before anything is written, which is why the arrays may overlap.
void MigrationPlan::move(Direction direction, FunctionRef<Arrays()> prepare) const {
  if (direction == Direction::in_place) return move_in_place(prepare);
  const bool forward = direction == Direction::forward;
  std::span<const int64_t> order;
  Bytes outgoing, incoming;
  const Arrays arrays = agreed_arrays(direction, prepare, [&](const Arrays& given) {
    const Type& type = *given.type;
    order = whole_order();
    if (forward) {
      outgoing.resize(links_.sent() * type.size);
      pack_indexed(type, given.from, order, outgoing.data());
      if (!type.dense) incoming.resize(arriving() * type.size);
    } else {
      outgoing.resize(arriving() * type.size);
      pack(type, given.from, arriving(), outgoing.data());
      incoming.resize(links_.sent() * type.size);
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

void MigrationPlan::move_in_place(FunctionRef<Arrays()> prepare) const {
  RankLinks links;
  // Not a Buffer, whose pages go back to the system: faulting them in at each step would cost as much as the
  // move.
  std::unique_ptr<std::byte[]> packed;
  const Arrays arrays = agreed_arrays(Direction::in_place, prepare, [&](const Arrays& given) {
    links = links_.without_own();
    packed =
        std::make_unique_for_overwrite<std::byte[]>((links.sent() + links.received()) * given.type->size);
    pack_indexed<int64_t>(*given.type, given.from, leavers_, packed.get());
  });
  std::byte* incoming = packed.get() + links.sent() * arrays.type->size;
  links.forward(packed.get(), incoming, arrays.type->size);
  fill_vacancies(*arrays.type, incoming, links.received(), arrays.to);
}

MigrationPlan::Arrays MigrationPlan::agreed_arrays(Direction direction, FunctionRef<Arrays()> prepare,
                                                   FunctionRef<void(const Arrays&)> pack) const {
  const bool back = direction == Direction::back;
  Arrays arrays{};
  std::array agreed{Agreed{"the size of an item", 0}, Agreed{"the migration", serial_},
                    Agreed{"the direction", static_cast<int64_t>(direction)}};
  together(comm(), agreed, [&] {
    arrays = prepare();
    const Type& type = *arrays.type;
    agreed[0].value = type.size;
    require_array(back ? arrays.to : arrays.from, items_, type, {"items", "the number of items"});
    require_array(back ? arrays.from : arrays.to, arriving(), type, {"arrived", "the number that arrive"});
    pack(arrays);
  });
  return arrays;
}

}  // namespace mpimgr::core
