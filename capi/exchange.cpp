#include <mpimgr/c/exchange.h>

#include "comm.hpp"
#include "halo/checked_exchange.hpp"
#include "halo/ghost_points.hpp"
#include "sparse.hpp"
#include "sparse/csr.hpp"

using namespace mpimgr::core;

namespace mpimgr::core {

struct CallersExchange : CheckedExchange {
  explicit CallersExchange(ExchangePlan plan, GhostPoints ghosts = {})
      : CheckedExchange(std::move(plan), "exchange"), points(std::move(ghosts)) {}
  GhostPoints points;
};

template <>
struct HandleTraits<mpimgr_exchange> : HandleOf<HandleKind::exchange, CallersExchange> {};

}  // namespace mpimgr::core

namespace {

// Collective set-up. Validates the arguments of mpimgr_exchange_create.
ExchangePlan plan_for(Comm& comm, const Partition& owners, const int64_t* ghosts, int64_t count,
                      int32_t base) {
  Buffer<int64_t> indices;
  together(comm, [&] {
    require(owners.parts() == comm.size(), "owners has ", owners.parts(), " parts, but the communicator has ",
            comm.size(), " ranks");
    require(count >= 0, "count is ", count, ", but may not be negative");
    require(ghosts != nullptr || count == 0, "ghosts is NULL, but count is ", count);
    CsrFormat{.base = base}.validate();
    indices.resize(count);
    for (int64_t k = 0; k < count; ++k) {
      require(ghosts[k] >= base && ghosts[k] - base < owners.size(), "ghosts[", k, "] is ", ghosts[k],
              " on rank ", comm.rank(), ", but owners has ", owners.size(), " indices (index base ", base,
              ")");
      indices[k] = ghosts[k] - base;
    }
  });
  require_same(comm, static_cast<int64_t>(owners.fingerprint()), "the fingerprint of owners");
  return {comm, owners, indices, sizeof(double), /*staged=*/true};
}

void require_exchanged_arrays(const ExchangePlan& plan, const void* owned, const void* ghosts) {
  require(owned != nullptr || plan.owned() == 0, "owned is NULL, but this rank owns ", plan.owned(),
          " elements");
  require(ghosts != nullptr || plan.ghosts() == 0, "ghosts is NULL, but this rank has ", plan.ghosts());
}

}  // namespace

mpimgr_status mpimgr_exchange_create(mpimgr_comm* comm, const mpimgr_partition* owners, const int64_t* ghosts,
                                     int64_t count, int32_t index_base, mpimgr_exchange** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "exchange_create");
    together(group, [&] {
      output(out);
      object(owners, "owners");
    });
    group.has_exchanges = true;
    ExchangePlan plan = plan_for(group, object(owners, "owners"), ghosts, count, index_base);
    Provisional<mpimgr_exchange> handle(out);
    together(group, [&] { handle.make(std::make_shared<CallersExchange>(std::move(plan))); });
    handle.commit();
  });
}

mpimgr_status mpimgr_exchange_from_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                          int64_t count, int64_t stride, double cutoff, const double* periods,
                                          mpimgr_exchange** out) {
  return guard(__func__, [&] {
    Provisional<mpimgr_exchange> handle(out);
    Comm& group = object(comm, "comm");
    const Call call(group, "exchange_from_points");
    group.has_exchanges = true;
    GhostPoints ghosts;
    ExchangePlan plan =
        plan_from_points(group, {dimensions, coordinates, count, stride}, cutoff, periods, ghosts);
    together(group,
             [&] { handle.make(std::make_shared<CallersExchange>(std::move(plan), std::move(ghosts))); });
    handle.commit();
  });
}

mpimgr_status mpimgr_exchange_copy_points(mpimgr_exchange* exchange, int32_t dimensions,
                                          const double* coordinates, int64_t stride, double* ghosts,
                                          int64_t ghost_stride) {
  return guard(__func__, [&] {
    CallersExchange& checked = object(exchange, "exchange");
    const Points owned(dimensions, coordinates, checked.plan().owned(), stride);
    const Points shifted(dimensions, ghosts, checked.plan().ghosts(), ghost_stride);
    checked.begin("exchange_copy_points",
                  [&](Arguments&) { return checked.points.copy_task(owned, shifted); });
    checked.end("exchange_copy_points");
    checked.points.write_shifted(shifted, reinterpret_cast<std::byte*>(ghosts));
  });
}

mpimgr_status mpimgr_exchange_comm(const mpimgr_exchange* exchange, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(exchange, "exchange").plan().comm().shared_from_this());
  });
}

mpimgr_status mpimgr_exchange_sizes(const mpimgr_exchange* exchange, int64_t* owned, int64_t* ghosts) {
  return guard(__func__, [&] {
    const ExchangePlan& plan = object(exchange, "exchange").plan();
    set_if_wanted(owned, plan.owned());
    set_if_wanted(ghosts, plan.ghosts());
  });
}

mpimgr_status mpimgr_exchange_begin_copy(mpimgr_exchange* exchange, const void* owned, void* ghosts,
                                         mpimgr_type type) {
  return guard(__func__, [&] {
    CheckedExchange& checked = object(exchange, "exchange");
    checked.begin("exchange_begin_copy", [&](Arguments&) {
      require_exchanged_arrays(checked.plan(), owned, ghosts);
      return ExchangeTask{.type = find_type(type), .source = {owned}, .target = {ghosts}};
    });
  });
}

mpimgr_status mpimgr_exchange_begin_reduce(mpimgr_exchange* exchange, const void* ghosts, void* owned,
                                           mpimgr_type type, mpimgr_op op) {
  return guard(__func__, [&] {
    CheckedExchange& checked = object(exchange, "exchange");
    checked.begin("exchange_begin_reduce", [&](Arguments&) {
      require_exchanged_arrays(checked.plan(), owned, ghosts);
      return ExchangeTask{.type = find_type(type), .op = find_op(op), .source = {ghosts}, .target = {owned}};
    });
  });
}

mpimgr_status mpimgr_exchange_begin_exact_sum(mpimgr_exchange* exchange, const void* ghosts, void* owned,
                                              mpimgr_type type) {
  return guard(__func__, [&] {
    CheckedExchange& checked = object(exchange, "exchange");
    checked.begin("exchange_begin_exact_sum", [&](Arguments&) {
      require_exchanged_arrays(checked.plan(), owned, ghosts);
      const TypeRef element = find_type(type);
      require_exactly_summable(*element);
      return ExchangeTask{
          .type = element, .op = find_op(MPIMGR_SUM), .exact = true, .source = {ghosts}, .target = {owned}};
    });
  });
}

mpimgr_status mpimgr_exchange_end(mpimgr_exchange* exchange) {
  return guard(__func__, [&] { object(exchange, "exchange").end("exchange_end"); });
}

mpimgr_status mpimgr_exchange_cancel(mpimgr_exchange* exchange) {
  return guard(__func__, [&] { object(exchange, "exchange").cancel(); });
}

mpimgr_status mpimgr_exchange_free(mpimgr_exchange** exchange) {
  return guard(__func__, [&] {
    if (exchange != nullptr && *exchange != nullptr && mpi_is_running())
      object(*exchange, "exchange").require_idle();
    free_handle(exchange, "exchange");
  });
}
