// Reduction operations: what an mpimgr_op stands for. Like a Type, an Op never changes and lives while a
// reference to it does.
#pragma once

#include <mpimgr/c/op.h>

#include "registry/type.hpp"

namespace mpimgr::core {

struct Op {
  Op() = default;
  Op(const Op&) = delete;
  ~Op();

  mpimgr_op id = 0;
  std::string name;  // With `commutative`, all that ranks can compare of a user op.
  bool commutative = true;

  // Exactly one of these three says what the op does.
  mpimgr_op builtin = 0;
  mpimgr_op_function function = nullptr;
  MPI_Op native = MPI_OP_NULL;

  void* context = nullptr;
  mpimgr_op_release release = nullptr;
  TypeRef only;                     // The one type that it fits, or null.
  std::vector<std::byte> identity;  // One packed element of `only`, or empty.
};
using OpRef = std::shared_ptr<const Op>;

constexpr mpimgr_op builtin_op_limit = MPIMGR_REPLACE + 1;

// Takes no lock. An unknown or freed id is MPIMGR_ERR_ARGUMENT.
OpRef find_op(mpimgr_op id);
mpimgr_op find_op_named(const std::string& name);

mpimgr_op register_op(mpimgr_op_function function, void* context, const mpimgr_op_options& options);
mpimgr_op register_native_op(MPI_Op native, const mpimgr_op_options& options);
void free_op(mpimgr_op id);

// MPIMGR_ERR_ARGUMENT, naming both, unless the op fits the type.
void require_fit(const Type& type, const Op& op);

}  // namespace mpimgr::core
