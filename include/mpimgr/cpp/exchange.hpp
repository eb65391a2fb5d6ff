// A reusable plan for ghost values; c/exchange.h has the contracts. Indices count from 0.
#pragma once

#include <mpimgr/c/exchange.h>

#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/partition.hpp>

namespace mpimgr {

// It can be moved, not copied. `owned` and `ghosts` are contiguous ranges of one flat type, and must last
// until end(). Destroying the plan does not complete what was begun: every begin needs its end().
class Exchange {
 public:
  // Collective set-up. `ghosts` are the global indices that this rank wants.
  Exchange(const Comm& comm, const Partition& owners, std::span<const int64_t> ghosts)
      : handle_(detail::query(mpimgr_exchange_create, comm.handle(), owners.handle(), ghosts.data(),
                              std::ssize(ghosts), 0)),
        comm_(detail::query(mpimgr_exchange_comm, handle())) {
    check(mpimgr_exchange_sizes(handle(), &owned_, &ghosts_));
  }

  // Local. The lengths of this rank's two arrays.
  int64_t owned_size() const { return owned_; }
  int64_t ghost_size() const { return ghosts_; }
  mpimgr_exchange* handle() const { return handle_.get(); }

  // Collective. begin_copy() and end().
  template <FlatRange Owned, FlatRange Ghosts>
    requires Fillable<Ghosts>
  void copy(const Owned& owned, Ghosts&& ghosts) {
    begin_copy(owned, ghosts);
    end();
  }
  // Collective. begin_reduce() and end().
  template <FlatRange Ghosts, FlatRange Owned, class O = OpId>
    requires Fillable<Owned>
  void reduce(const Ghosts& ghosts, Owned&& owned, const O& op = sum) {
    begin_reduce(ghosts, owned, op);
    end();
  }

  // Collective, without waiting. Starts copying the owners' values to the ghosts.
  template <FlatRange Owned, FlatRange Ghosts>
    requires std::ranges::borrowed_range<Owned> && Fillable<Ghosts>
  void begin_copy(Owned&& owned, Ghosts&& ghosts) {
    const mpimgr_type type = checked_type("Exchange::begin_copy", owned, ghosts);
    check(mpimgr_exchange_begin_copy(handle(), std::data(owned), std::data(ghosts), type));
  }
  // Collective, without waiting. Starts combining the ghosts into their owners' values, by a built-in op or
  // an Op.
  template <FlatRange Ghosts, FlatRange Owned, class O = OpId>
    requires std::ranges::borrowed_range<Ghosts> && Fillable<Owned>
  void begin_reduce(Ghosts&& ghosts, Owned&& owned, const O& op = sum) {
    const mpimgr_type type = checked_type("Exchange::begin_reduce", owned, ghosts);
    check(mpimgr_exchange_begin_reduce(handle(), std::data(ghosts), std::data(owned), type, op.id()));
  }
  // Waits for this rank's neighbours, and completes what was begun.
  void end() { check(mpimgr_exchange_end(handle())); }

 private:
  template <class Owned, class Ghosts>
  mpimgr_type checked_type(const char* call, const Owned& owned, const Ghosts& ghosts) const {
    using Element = detail::Element<Owned>;
    static_assert(std::same_as<Element, detail::Element<Ghosts>>,
                  "mpimgr: the arguments' element types differ");
    detail::require_lengths(comm_.handle(), call,
                            {{"owned", std::size(owned), owned_}, {"ghosts", std::size(ghosts), ghosts_}},
                            false);
    return type_of<Element>();
  }

  detail::Owned<mpimgr_exchange, mpimgr_exchange_free> handle_;
  Comm comm_;
  int64_t owned_ = 0, ghosts_ = 0;
};

}  // namespace mpimgr
