#include "halo/migration.hpp"

#include <mpimgr/c/migration.h>

#include "halo/point_balance.hpp"
#include "registry/layouts.hpp"
#include "transfers.hpp"

using namespace mpimgr::core;

template <>
struct mpimgr::core::HandleTraits<mpimgr_migration> : HandleOf<HandleKind::migration, MigrationPlan> {};

namespace {

// `room` is the number of items that an array for a move in place can hold.
mpimgr_status move_by_plan(const char* call, mpimgr_migration* migration, MigrationPlan::Direction direction,
                           const void* from, void* to, int64_t width, mpimgr_type type, int64_t room = 0) {
  using enum MigrationPlan::Direction;
  return guard(call, [&] {
    const MigrationPlan& plan = object(migration, "migration");
    TypeRef item;
    Call scope(plan.comm(), without_prefix(call), [&](Arguments& arguments) {
      if (!plan.comm().switches().check) return;
      item = find_type(type);
      arguments.add("width", width);
      arguments.add(*item);
    });
    plan.move(direction, [&] {
      require(width > 0, "width is ", width, ", but must be positive");
      item = width == 1 ? find_type(type) : make_array(find_type(type), width);
      if (direction == in_place) {
        require_array(to, room, *item, {"items", "room"});
        require(room >= std::max(plan.items(), plan.arriving()), "the array has room for ", room,
                " items on rank ", plan.comm().rank(), ", but has ", plan.items(), " before the move and ",
                plan.arriving(), " after it");
      }
      return MigrationPlan::Arrays{from, to, item.get()};
    });
    scope.add_bytes(item->size * (direction == in_place ? plan.leaving()
                                  : direction == back   ? plan.arriving()
                                                        : plan.items()));
  });
}

mpimgr_status balance_call(const char* name, mpimgr_comm* comm, const Points& points, const double* weights,
                           int32_t* destinations) {
  return guard(name, [&] {
    Comm& group = object(comm, "comm");
    const Call call(group, "balance_points",
                    [&](Arguments& arguments) { arguments.add("dimensions", points.dimensions); });
    balance_points(group, points, weights, destinations);
  });
}

}  // namespace

mpimgr_status mpimgr_balance_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                    const double* weights, int64_t count, int32_t* destinations) {
  return balance_call(__func__, comm, {dimensions, coordinates, count}, weights, destinations);
}

mpimgr_status mpimgr_balance_strided_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                            int64_t count, int64_t stride, const double* weights,
                                            int32_t* destinations) {
  return balance_call(__func__, comm, {dimensions, coordinates, count, stride}, weights, destinations);
}

mpimgr_status mpimgr_migrate(mpimgr_comm* comm, const void* items, int64_t count, mpimgr_type type,
                             const int32_t* destinations, const mpimgr_allocator* allocator,
                             mpimgr_buffer** out) {
  Destination result(allocator, out);
  const auto validate = [&](Comm&, const Type& t) {
    require_array(items, count, t, {"items", "count"});
    result.validate(t);
    return count;
  };
  return set_up(__func__, comm, type, no_root, result, validate, [&](Comm& c, const Type& t) {
    const MigrationPlan plan(c, destinations, count);
    plan.move(MigrationPlan::Direction::forward,
              [&] { return MigrationPlan::Arrays{items, result(plan.arriving()), &t}; });
  });
}

mpimgr_status mpimgr_migration_create(mpimgr_comm* comm, const int32_t* destinations, int64_t count,
                                      mpimgr_migration** out) {
  Provisional result(out);
  return guard(__func__, [&] {
    Comm& group = object(comm, "comm");
    const Call call(group, "migration_create");
    MigrationPlan plan(group, destinations, count);
    together(group, [&] { result.make(std::make_shared<MigrationPlan>(std::move(plan))); });
    result.commit();
  });
}

mpimgr_status mpimgr_migration_comm(const mpimgr_migration* migration, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(migration, "migration").comm().shared_from_this());
  });
}

mpimgr_status mpimgr_migration_sizes(const mpimgr_migration* migration, int64_t* items, int64_t* arrived) {
  return guard(__func__, [&] {
    const MigrationPlan& plan = object(migration, "migration");
    set_if_wanted(items, plan.items());
    set_if_wanted(arrived, plan.arriving());
  });
}

mpimgr_status mpimgr_migration_forward(mpimgr_migration* migration, const void* items, void* arrived,
                                       int64_t width, mpimgr_type type) {
  return move_by_plan(__func__, migration, MigrationPlan::Direction::forward, items, arrived, width, type);
}

mpimgr_status mpimgr_migration_in_place(mpimgr_migration* migration, void* items, int64_t room, int64_t width,
                                        mpimgr_type type) {
  return move_by_plan(__func__, migration, MigrationPlan::Direction::in_place, items, items, width, type,
                      room);
}

mpimgr_status mpimgr_migration_back(mpimgr_migration* migration, const void* arrived, void* items,
                                    int64_t width, mpimgr_type type) {
  return move_by_plan(__func__, migration, MigrationPlan::Direction::back, arrived, items, width, type);
}

mpimgr_status mpimgr_migration_free(mpimgr_migration** migration) {
  return guard(__func__, [&] { free_handle(migration, "migration"); });
}
