// Choosing a rank for each point, and moving items to their ranks; c/migration.h has the contracts.
#pragma once

#include <mpimgr/c/migration.h>

#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/points.hpp>

namespace mpimgr {

// Collective set-up. A rank for each of this rank's points, so that the ranks get equal weight and compact
// regions. A point's 1 to 3 coordinates lie together. Without weights, each point weighs 1.
inline std::vector<std::int32_t> balance_points(const Comm& comm, int dimensions,
                                                std::span<const double> coordinates,
                                                std::span<const double> weights = {}) {
  const char* call = "balance_points";
  std::vector<std::int32_t> destinations = comm.together(call, [&] {
    const std::int64_t count = dimensions > 0 ? std::ssize(coordinates) / dimensions : 0;
    if (dimensions > 0)
      detail::check_lengths(call, {{"coordinates", coordinates.size(), count * dimensions}});
    if (!weights.empty()) detail::check_lengths(call, {{"weights", weights.size(), count}});
    return std::vector<std::int32_t>(count);
  });
  check(mpimgr_balance_points(comm.handle(), dimensions, coordinates.data(),
                              weights.empty() ? nullptr : weights.data(), std::ssize(destinations),
                              destinations.data()));
  return destinations;
}

// Collective set-up. The same, from a vector of `std::array<double, 3>` or the like, or from Members of
// structs.
inline std::vector<std::int32_t> balance_points(const Comm& comm, Points<> points,
                                                std::span<const double> weights = {}) {
  std::vector<std::int32_t> destinations = comm.together("balance_points", [&] {
    if (!weights.empty())
      detail::check_lengths("balance_points", {{"weights", weights.size(), points.count}});
    return std::vector<std::int32_t>(points.count);
  });
  check(mpimgr_balance_strided_points(comm.handle(), points.dimensions, points.first, points.count,
                                      points.stride, weights.empty() ? nullptr : weights.data(),
                                      destinations.data()));
  return destinations;
}

// Collective set-up. Sends items[k] to destinations[k], or drops it if that is no_rank. Returns a vector of
// what arrives, in the order of the ranks that it came from, and then in theirs.
template <FlatRange Items>
[[nodiscard]] auto migrate(const Comm& comm, const Items& items, std::span<const std::int32_t> destinations) {
  using Item = detail::Element<Items>;
  const mpimgr_type type = comm.together("migrate", [&] {
    detail::check_lengths("migrate", {{"destinations", destinations.size(), std::ranges::ssize(items)}});
    return type_of<Item>();
  });
  std::vector<Item> arrived;
  detail::Receiver<Item, std::vector<Item>> receiver(arrived);
  check(mpimgr_migrate(comm.handle(), std::ranges::data(items), std::ranges::ssize(items), type,
                       destinations.data(), receiver.allocator(), nullptr));
  return arrived;
}

// A plan that moves any number of arrays as migrate() would, and back. It can be moved, not copied. An item
// is `width` elements of an array.
class Migration {
 public:
  // Collective set-up. Item k goes to destinations[k].
  Migration(const Comm& comm, std::span<const std::int32_t> destinations)
      : handle_(detail::query(mpimgr_migration_create, comm.handle(), destinations.data(),
                              std::ssize(destinations))),
        comm_(comm.together("Migration",
                            [this] { return Comm(detail::query(mpimgr_migration_comm, handle())); })) {
    check(mpimgr_migration_sizes(handle(), &items_, &arrived_));
  }

  // Local. How many items this rank has before the move, and after it; and the C handle.
  std::int64_t item_count() const { return items_; }
  std::int64_t arrived_count() const { return arrived_; }
  mpimgr_migration* handle() const { return handle_.get(); }

  // Collective set-up. Moves an array of item_count() items, and returns a vector of those that arrive.
  template <FlatRange Items>
  [[nodiscard]] auto forward(const Items& items, std::int64_t width = 1) const {
    return moved(mpimgr_migration_forward, "Migration::forward", items, items_, arrived_, width);
  }
  // Collective set-up. Moves the items within their vector, at a cost that follows those that leave. The
  // order is the same for every vector, and is not that of forward().
  template <Flat T>
  void in_place(std::vector<T>& items, std::int64_t width = 1) const {
    const char* call = "Migration::in_place";
    const std::int64_t room = std::max(items_, arrived_);
    const mpimgr_type type = comm_.together(call, [&] {
      check_array(call, items.size(), items_, width);
      // With some to spare, so that a vector which grows a little at each step is seldom copied.
      if (std::cmp_less(items.capacity(), room * width)) items.reserve(room * width + room * width / 8);
      return type_of<T>();
    });
    items.resize(room * width);
    const mpimgr_status status = mpimgr_migration_in_place(handle(), items.data(), room, width, type);
    items.resize((status == MPIMGR_OK ? arrived_ : items_) * width);
    check(status);
  }
  // Collective set-up. The reverse of forward(): takes a value for each item that arrived, and returns a
  // vector with one for each item that this rank had. An item that was dropped gets zero.
  template <FlatRange Arrived>
  [[nodiscard]] auto back(const Arrived& arrived, std::int64_t width = 1) const {
    return moved(mpimgr_migration_back, "Migration::back", arrived, arrived_, items_, width);
  }

 private:
  static void check_array(const char* call, std::size_t size, std::int64_t count, std::int64_t width) {
    if (width < 1 || width > INT32_MAX)
      throw ArgumentError(std::string(call) + ": width is " + std::to_string(width) +
                          ", but must be from 1 to 2^31 - 1");
    detail::check_lengths(call, {{"the array", size, count * width}});
  }
  template <class Move, class From, class E = detail::Element<From>>
  std::vector<E> moved(Move move, const char* call, const From& from, std::int64_t from_count,
                       std::int64_t to_count, std::int64_t width) const {
    mpimgr_type type = 0;
    std::vector<E> to = comm_.together(call, [&] {
      check_array(call, std::ranges::size(from), from_count, width);
      type = type_of<E>();
      return std::vector<E>(to_count * width);
    });
    check(move(handle(), std::ranges::data(from), to.data(), width, type));
    return to;
  }

  detail::Owned<mpimgr_migration, mpimgr_migration_free> handle_;
  Comm comm_;
  std::int64_t items_ = 0, arrived_ = 0;
};

}  // namespace mpimgr
