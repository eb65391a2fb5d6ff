// A reusable plan for ghost values; c/exchange.h has the contracts. Indices count from 0.
#pragma once

#include <mpimgr/c/exchange.h>

#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/overlap.hpp>
#include <mpimgr/cpp/partition.hpp>
#include <mpimgr/cpp/points.hpp>

namespace mpimgr {

// Brings each rank copies of elements that other ranks own, and combines them back. It can be moved, not
// copied. `owned` and `ghosts` are contiguous ranges of one flat type. MPI never holds them, and destroying
// the plan cancels what was begun, so they and the plan may be destroyed in any order.
class Exchange {
 public:
  // Collective set-up. `ghosts` are the global indices that this rank wants.
  Exchange(const Comm& comm, const Partition& owners, std::span<const int64_t> ghosts)
      : handle_(detail::query(mpimgr_exchange_create, comm.handle(), owners.handle(), ghosts.data(),
                              std::ssize(ghosts), 0)),
        comm_(detail::together_if_all_cpp(comm.handle(), "Exchange", [this] {
          return Comm(detail::query(mpimgr_exchange_comm, handle()));
        })) {
    check(mpimgr_exchange_sizes(handle(), &owned_, &ghosts_));
  }
  template <IntegerRange Indices>
    requires(!std::convertible_to<const Indices&, std::span<const int64_t>>)
  Exchange(const Comm& comm, const Partition& owners, const Indices& ghosts)
      : Exchange(comm, owners, detail::widened(comm.handle(), "Exchange", ghosts).view()) {}

  // Collective set-up. A plan whose ghosts are the other ranks' points, and any periodic images, that lie
  // within `cutoff` of one of this rank's; and a vector of the ghosts' positions. The points are a range of
  // `std::array<double, 3>` or the like, or Members of structs. A period of 0 is a dimension that does not
  // repeat.
  template <class Range>
  static auto from_points(const Comm& comm, const Range& points, double cutoff,
                          const std::vector<double>& periods = {}) {
    const char* call = "Exchange::from_points";
    const Members members(points);
    const Points<> own(members);
    comm.together(call, [&] {
      if (!periods.empty()) detail::check_lengths(call, {{"periods", periods.size(), own.dimensions}});
    });
    Exchange plan(
        comm, detail::query(mpimgr_exchange_from_points, comm.handle(), own.dimensions, own.first, own.count,
                            own.stride, cutoff, periods.empty() ? nullptr : periods.data()));
    using Ghosts = std::vector<std::array<double, sizeof *members.first / sizeof(double)>>;
    Ghosts ghosts = comm.together(call, [&] { return Ghosts(plan.ghost_size()); });
    plan.copy_points(own, ghosts);
    return std::pair(std::move(plan), std::move(ghosts));
  }

  // Local. The lengths of this rank's two arrays, and the C handle.
  int64_t owned_size() const { return owned_; }
  int64_t ghost_size() const { return ghosts_; }
  mpimgr_exchange* handle() const { return handle_.get(); }

  // Collective. Copies the owners' values to the ghosts. It calls meanwhile() while the messages travel. If
  // that throws, the exchange is cancelled on this rank without waiting, and the plan can be used again.
  template <FlatRange Owned, FlatRange Ghosts, std::invocable Work = detail::NoWork>
    requires Fillable<Ghosts>
  void copy(const Owned& owned, Ghosts&& ghosts, Work&& meanwhile = {}) {
    begin_copy(owned, ghosts);
    end_after(meanwhile);
  }
  // Collective. For a plan from points: gives the ghosts their owners' present positions, shifted as their
  // images are.
  void copy_points(Points<> owned, Points<double> ghosts) {
    detail::require_lengths(comm_.handle(), "Exchange::copy_points",
                            {{"owned", size_t(owned.count), owned_},
                             {"ghosts", size_t(ghosts.count), ghosts_},
                             {"a ghost", size_t(ghosts.dimensions), owned.dimensions}},
                            false);
    check(mpimgr_exchange_copy_points(handle(), owned.dimensions, owned.first, owned.stride, ghosts.first,
                                      ghosts.stride));
  }
  // Collective. The reverse of copy(): combines the ghosts into their owners' values by `op`.
  template <FlatRange Ghosts, FlatRange Owned, class O = OpId, std::invocable Work = detail::NoWork>
    requires Fillable<Owned>
  void reduce(const Ghosts& ghosts, Owned&& owned, const O& op = sum, Work&& meanwhile = {}) {
    begin_reduce(ghosts, owned, op);
    end_after(meanwhile);
  }
  // Collective. Adds the ghosts to their owners' values with one rounding, so that the order does not matter.
  template <FlatRange Ghosts, FlatRange Owned, std::invocable Work = detail::NoWork>
    requires Fillable<Owned>
  void exact_sum(const Ghosts& ghosts, Owned&& owned, Work&& meanwhile = {}) {
    const mpimgr_type type = checked_type("Exchange::exact_sum", owned, ghosts);
    check(mpimgr_exchange_begin_exact_sum(handle(), std::data(ghosts), std::data(owned), type));
    end_after(meanwhile);
  }

  // Collective, without waiting. Starts copying the owners' values to the ghosts.
  template <FlatRange Owned, FlatRange Ghosts>
    requires std::ranges::borrowed_range<Owned> && Fillable<Ghosts>
  void begin_copy(Owned&& owned, Ghosts&& ghosts) {
    const mpimgr_type type = checked_type("Exchange::begin_copy", owned, ghosts);
    check(mpimgr_exchange_begin_copy(handle(), std::data(owned), std::data(ghosts), type));
  }
  // Collective, without waiting. Starts combining the ghosts into their owners' values by `op`.
  template <FlatRange Ghosts, FlatRange Owned, class O = OpId>
    requires std::ranges::borrowed_range<Ghosts> && Fillable<Owned>
  void begin_reduce(Ghosts&& ghosts, Owned&& owned, const O& op = sum) {
    const mpimgr_type type = checked_type("Exchange::begin_reduce", owned, ghosts);
    check(mpimgr_exchange_begin_reduce(
        handle(), std::data(ghosts), std::data(owned), type,
        detail::op_for_exchange<detail::Element<Owned>>(comm_.handle(), "Exchange::begin_reduce", op).id()));
  }
  // Collective. Waits for this rank's neighbours only, and writes the result, whose range must still be
  // there.
  void end() { check(mpimgr_exchange_end(handle())); }
  // Local. Gives up what was begun, if anything, in place of end().
  void cancel() { check(mpimgr_exchange_cancel(handle())); }

 private:
  Exchange(const Comm& comm, mpimgr_exchange* made)
      : handle_(made),
        comm_(comm.together("Exchange", [made] { return Comm(detail::query(mpimgr_exchange_comm, made)); })) {
    check(mpimgr_exchange_sizes(made, &owned_, &ghosts_));
  }

  static mpimgr_status cancel_and_free(mpimgr_exchange** plan) {
    mpimgr_exchange_cancel(*plan);
    return mpimgr_exchange_free(plan);
  }
  template <class Work>
  void end_after(Work& work) {
    detail::end_after(work, handle(), mpimgr_exchange_end, mpimgr_exchange_cancel);
  }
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

  detail::Owned<mpimgr_exchange, cancel_and_free> handle_;
  Comm comm_;
  int64_t owned_ = 0, ghosts_ = 0;
};

}  // namespace mpimgr
