// Named fields and numbers in one VTKHDF file; c/checkpoint.h has the contracts. Domain has the calls for
// grids.
#pragma once

#include <mpimgr/c/checkpoint.h>

#include <map>
#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/handle.hpp>
#include <mpimgr/cpp/points.hpp>
#include <variant>

namespace mpimgr {

// The numbers of a checkpoint, as in `{{"step", 7}, {"time", 0.25}}`.
using NamedNumbers = std::map<std::string, std::variant<std::int64_t, double>>;

// What a field has an item for, if that is not the default: `{.domain = faces.handle()}` or `{.on_cells =
// true}`.
struct FieldPlace {
  const mpimgr_domain* domain = nullptr;  // Another grid than that of the call.
  bool on_cells = false;                  // A mesh's cells, in place of its points.
};

// A name and an array, which it borrows, as in `{"p", p}`. An item is a number or an array of them. Data is
// `void` for a field that is loaded.
template <class Data = const void>
struct NamedField {
  // Local. From members of structs.
  template <Flat T>
  NamedField(std::string given_name, Members<T> items, FieldPlace given_place = {})
      : name(std::move(given_name)),
        data(items.first),
        count(items.count),
        stride(items.stride),
        type(type_of<T>),
        place(given_place) {}
  // Local. From a range.
  template <FlatRange Range>
  NamedField(std::string given_name, Range&& items, FieldPlace given_place = {})
      : NamedField(std::move(given_name), Members(items), given_place) {}

  // In the file.
  std::string name;
  // The first item.
  Data* data;
  // How many there are, and the bytes from one to the next.
  std::int64_t count, stride;
  // Gives the type of an item.
  std::add_pointer_t<mpimgr_type()> type;
  // What it has an item for.
  FieldPlace place;
};
// The fields that a save reads, and those that a load fills.
using SavedFields = std::vector<NamedField<>>;
using LoadedFields = std::vector<NamedField<void>>;

namespace detail {

using OwnedState = Owned<mpimgr_state, mpimgr_state_free>;

// Collective.
template <class Data>
OwnedState state_of(const Comm& comm, const char* call, const std::vector<NamedField<Data>>& fields,
                    const NamedNumbers& numbers = {}) {
  return comm.together(call, [&] {
    OwnedState state(query(mpimgr_state_create));
    for (const NamedField<Data>& field : fields) {
      const mpimgr_field_options options{sizeof options, field.stride, field.place.domain,
                                         field.place.on_cells ? 1 : 0};
      check_as(call, mpimgr_state_add_field(state.get(), field.name.c_str(), const_cast<void*>(field.data),
                                            field.count, field.type(), &options));
    }
    for (const auto& [name, value] : numbers) {
      check_as(call, value.index() == 0
                         ? mpimgr_state_set_integer(state.get(), name.c_str(), std::get<0>(value))
                         : mpimgr_state_set_real(state.get(), name.c_str(), std::get<1>(value)));
    }
    return state;
  });
}

// Collective.
inline NamedNumbers numbers_of(const Comm& comm, const char* call, const mpimgr_state* state) {
  return comm.together(call, [&] {
    NamedNumbers numbers;
    for (;;) {
      const char* name = nullptr;
      mpimgr_type type = 0;
      check(mpimgr_state_list_number(state, std::ssize(numbers), &name, &type));
      if (name == nullptr) return numbers;
      if (type == MPIMGR_INT64) {
        numbers[name] = query(mpimgr_state_get_integer, state, name);
      } else {
        numbers[name] = query(mpimgr_state_get_real, state, name);
      }
    }
  });
}

}  // namespace detail

// Collective set-up. Writes each rank's particles after those of the rank before, whole or not at all.
inline void save_points(const Comm& comm, const std::string& path, Points<> points,
                        const SavedFields& fields = {}, const NamedNumbers& numbers = {}) {
  check(mpimgr_points_save(comm.handle(), path.c_str(), points.dimensions, points.first, points.count,
                           points.stride, detail::state_of(comm, "save_points", fields, numbers).get()));
}

// Collective set-up. This rank's even share of the points in such a file.
inline std::int64_t count_points(const Comm& comm, const std::string& path) {
  std::int64_t count = 0;
  check(mpimgr_points_count(comm.handle(), path.c_str(), &count, nullptr));
  return count;
}

// Collective set-up. Fills the points and the fields, whose lengths add up to the file's, and returns its
// numbers.
inline NamedNumbers load_points(const Comm& comm, const std::string& path, Points<double> points,
                                const LoadedFields& fields = {}) {
  const detail::OwnedState state = detail::state_of(comm, "load_points", fields);
  check(mpimgr_points_load(comm.handle(), path.c_str(), points.dimensions, points.first, points.count,
                           points.stride, state.get()));
  return detail::numbers_of(comm, "load_points", state.get());
}

// This rank's cells of a mesh, which it borrows.
struct MeshCells {
  std::span<const std::int32_t> types;    // An MPIMGR_CELL_ constant, or another of VTK's, for each cell.
  std::span<const std::int64_t> corners;  // The points of one cell after another, among this rank's own.
  bool global_corners = false;            // The corners count all ranks' points, rank after rank.
};

// Collective set-up. As save_points, with cells between the points.
inline void save_mesh(const Comm& comm, const std::string& path, Points<> points, const MeshCells& cells,
                      const SavedFields& fields = {}, const NamedNumbers& numbers = {}) {
  check(mpimgr_mesh_save(comm.handle(), path.c_str(), points.dimensions, points.first, points.count,
                         points.stride, cells.types.data(), std::ssize(cells.types), cells.corners.data(),
                         std::ssize(cells.corners), 0, cells.global_corners ? 1 : 0,
                         detail::state_of(comm, "save_mesh", fields, numbers).get()));
}

}  // namespace mpimgr
