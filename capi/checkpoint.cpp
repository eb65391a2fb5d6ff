#include <mpimgr/c/checkpoint.h>

#include "checkpoint/grid_file.hpp"
#include "checkpoint/points_file.hpp"
#include "comm/together.hpp"
#include "domain.hpp"

using namespace mpimgr::core;

template <>
struct mpimgr::core::HandleTraits<mpimgr_state> : HandleOf<HandleKind::state, State> {};

namespace {

State& agreed_state(Comm& comm, const mpimgr_state* state) {
  together(comm, [&] { object(state, "state"); });
  return object(state, "state");
}

State::Number number_named(const mpimgr_state* state, const char* name) {
  const auto& numbers = object(state, "state").numbers;
  const auto found = numbers.find(&required(name, "name"));
  if (found != numbers.end()) return found->second;
  std::string names;
  for (const auto& number : numbers) names += text(names.empty() ? "" : ", ", io::quote(number.first));
  fail(MPIMGR_ERR_ARGUMENT, "expected the number ", io::quote(name), ", but the state has ",
       names.empty() ? "none" : names);
}

template <class Run>
mpimgr_status points_call(const char* name, mpimgr_comm* comm, Run run) {
  return guard(name, [&] {
    Comm& group = object(comm, "comm");
    const Call call(group, without_prefix(name));
    run(group);
  });
}

}  // namespace

mpimgr_status mpimgr_state_create(mpimgr_state** out) {
  return guard(__func__, [&] {
    mpimgr_state*& result = output(out);
    result = make_handle<mpimgr_state>(std::make_shared<State>());
  });
}

mpimgr_status mpimgr_state_add_field(mpimgr_state* state, const char* name, void* data, int64_t count,
                                     mpimgr_type type, const mpimgr_field_options* options) {
  return guard(__func__, [&] {
    State& list = object(state, "state");
    const mpimgr_field_options chosen = read_options(options);
    StateField field(&required(name, "name"), data, count, *find_type(type), chosen.stride);
    if (chosen.domain != nullptr) field.domain = shared(chosen.domain, "options->domain");
    field.on_cells = chosen.on_cells != 0;
    list.add(std::move(field));
  });
}

mpimgr_status mpimgr_state_set_integer(mpimgr_state* state, const char* name, int64_t value) {
  return guard(__func__, [&] { object(state, "state").set(&required(name, "name"), value); });
}

mpimgr_status mpimgr_state_set_real(mpimgr_state* state, const char* name, double value) {
  return guard(__func__, [&] { object(state, "state").set(&required(name, "name"), value); });
}

mpimgr_status mpimgr_state_get_integer(const mpimgr_state* state, const char* name, int64_t* value) {
  return guard(__func__, [&] {
    const State::Number number = number_named(state, name);
    require(std::holds_alternative<int64_t>(number), "the number ", io::quote(name),
            " is real, not an integer");
    required(value, "value") = std::get<int64_t>(number);
  });
}

mpimgr_status mpimgr_state_get_real(const mpimgr_state* state, const char* name, double* value) {
  return guard(__func__, [&] {
    const State::Number number = number_named(state, name);
    required(value, "value") = std::visit([](auto held) { return static_cast<double>(held); }, number);
  });
}

mpimgr_status mpimgr_state_list_number(const mpimgr_state* state, int64_t index, const char** name,
                                       mpimgr_type* type) {
  return guard(__func__, [&] {
    const auto& numbers = object(state, "state").numbers;
    require(index >= 0, "index is ", index, ", but may not be negative");
    required(name, "name") = nullptr;
    if (index >= std::ssize(numbers)) return;
    const auto& [found, value] = *std::next(numbers.begin(), index);
    *name = found.c_str();
    set_if_wanted(type, std::holds_alternative<int64_t>(value) ? MPIMGR_INT64 : MPIMGR_FLOAT64);
  });
}

mpimgr_status mpimgr_state_free(mpimgr_state** state) {
  return guard(__func__, [&] { free_handle(state, "state"); });
}

mpimgr_status mpimgr_domain_save(mpimgr_domain* domain, const char* path, const mpimgr_state* state,
                                 const double* origin, const double* spacing) {
  return whole_field_call(__func__, domain, [&](Domain& grid) {
    save_grid(grid, path, agreed_state(grid.comm(), state), origin, spacing);
  });
}

mpimgr_status mpimgr_domain_load(mpimgr_domain* domain, const char* path, mpimgr_state* state) {
  return whole_field_call(__func__, domain,
                          [&](Domain& grid) { load_grid(grid, path, agreed_state(grid.comm(), state)); });
}

mpimgr_status mpimgr_points_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                                 const double* coordinates, int64_t count, int64_t stride,
                                 const mpimgr_state* state) {
  return points_call(__func__, comm, [&](Comm& group) {
    save_points(group, path, {dimensions, coordinates, count, stride}, nullptr, agreed_state(group, state));
  });
}

mpimgr_status mpimgr_points_count(mpimgr_comm* comm, const char* path, int64_t* count, int32_t* dimensions) {
  return points_call(__func__, comm, [&](Comm& group) {
    const PointsInFile all = count_points(group, path);
    set_if_wanted(count, all.count / group.size() + (group.rank() < all.count % group.size() ? 1 : 0));
    set_if_wanted(dimensions, all.dimensions);
  });
}

mpimgr_status mpimgr_points_load(mpimgr_comm* comm, const char* path, int32_t dimensions, double* coordinates,
                                 int64_t count, int64_t stride, mpimgr_state* state) {
  return points_call(__func__, comm, [&](Comm& group) {
    load_points(group, path, {dimensions, coordinates, count, stride},
                reinterpret_cast<std::byte*>(coordinates), agreed_state(group, state));
  });
}

mpimgr_status mpimgr_mesh_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                               const double* coordinates, int64_t count, int64_t stride,
                               const int32_t* cell_types, int64_t cells, const int64_t* corners,
                               int64_t corner_count, int32_t index_base, int32_t global_corners,
                               const mpimgr_state* state) {
  return points_call(__func__, comm, [&](Comm& group) {
    const MeshCells mesh{cell_types, cells, corners, corner_count, index_base, global_corners != 0};
    save_points(group, path, {dimensions, coordinates, count, stride}, &mesh, agreed_state(group, state));
  });
}
