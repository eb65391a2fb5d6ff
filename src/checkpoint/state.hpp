// The named fields and numbers of a checkpoint: what an mpimgr_state holds. It borrows the fields' arrays.
#pragma once

#include <map>
#include <variant>

#include "halo/domain.hpp"
#include "io/binary/numbers.hpp"

namespace mpimgr::core {

struct StateField {
  // Local. Validates the arguments of mpimgr_state_add_field.
  StateField(std::string name, void* data, int64_t count, const Type& type, int64_t stride);

  int64_t item_bytes() const { return components * number.size; }

  std::string name;
  std::byte* data;
  int64_t count, stride;  // Of items, and the bytes from one to the next.
  // An item is an array of these numbers. A complex number counts as a last axis of two real ones.
  io::NumberType number;
  std::vector<int64_t> axes;
  int64_t components = 1;

  std::shared_ptr<const Domain> domain;  // Null for that of the call.
  bool on_cells = false;                 // Of a mesh.
};

struct State {
  static constexpr size_t longest_name = 255;
  using Number = std::variant<int64_t, double>;

  // These are local, and validate the name.
  void add(StateField field);
  void set(const std::string& name, Number value);

  // Collective. MPIMGR_ERR_MISMATCH unless all ranks have the same fields, and with `numbers_too` the same
  // numbers.
  void require_alike(Comm& comm, bool numbers_too) const;

  std::vector<StateField> fields;
  std::map<std::string, Number> numbers;
};

}  // namespace mpimgr::core
