#include "registry/op.hpp"

#include "registry/builtin_ops.hpp"
#include "registry/elements.hpp"
#include "registry/id_table.hpp"
#include "registry/mpi_objects.hpp"

namespace mpimgr::core {
namespace {

constexpr std::array op_names{"sum",  "prod", "min",  "max",    "land",   "lor",    "lxor",
                              "band", "bor",  "bxor", "minloc", "maxloc", "replace"};

void make_builtin(Op& op, mpimgr_op builtin) {
  op.builtin = builtin;
  op.name = op_names[builtin - MPIMGR_SUM];
  op.commutative = builtin != MPIMGR_REPLACE;
}

struct Ops {
  Ops() {
    for (mpimgr_op id = MPIMGR_SUM; id < builtin_op_limit; ++id)
      make_builtin(builtin[id], builtin[id].id = id);
  }
  static IdTable<Op>::Names names() {
    IdTable<Op>::Names all;
    for (mpimgr_op id = MPIMGR_SUM; id < builtin_op_limit; ++id) all.emplace(op_names[id - MPIMGR_SUM], id);
    return all;
  }

  std::array<Op, builtin_op_limit> builtin;
  IdTable<Op> user{"op", 1 << 30, names()};
};

// Never destroyed: ops are freed while the process exits.
Ops& ops = *new Ops;

bool is_builtin(mpimgr_op id) { return id >= MPIMGR_SUM && id < builtin_op_limit; }

mpimgr_op add(const std::shared_ptr<Op>& op, const mpimgr_op_options& options) {
  op->name = "user op";
  if (options.type != 0) op->only = find_type(options.type);
  if (options.identity != nullptr) {
    require(op->only != nullptr, "options->identity is set, but options->type is not");
    op->identity.resize(op->only->size);
    pack(*op->only, options.identity, 1, op->identity.data());
  }
  const mpimgr_op id = ops.user.add(op, options.name);
  op->release = options.release;  // Last, since a failed call leaves the context to the caller.
  return id;
}

}  // namespace

Op::~Op() {
  retire_datatypes(*this);
  if (release != nullptr) release(context);
}

OpRef find_op(mpimgr_op id) { return is_builtin(id) ? OpRef(OpRef(), &ops.builtin[id]) : ops.user.find(id); }

mpimgr_op find_op_named(const std::string& name) { return ops.user.find(name); }

mpimgr_op register_op(mpimgr_op_function function, void* context, const mpimgr_op_options& options) {
  require(function != nullptr, "function is NULL");
  const auto op = std::make_shared<Op>();
  op->function = function;
  op->context = context;
  op->commutative = options.commutative != 0;
  return add(op, options);
}

mpimgr_op register_native_op(MPI_Op native, const mpimgr_op_options& options) {
  require(native != MPI_NO_OP, "native_op is MPI_NO_OP, which does not reduce");
  const auto op = std::make_shared<Op>();
  for (mpimgr_op id = MPIMGR_SUM; id < builtin_op_limit; ++id) {
    if (native != predefined_op(id)) continue;
    make_builtin(*op, id);
    return ops.user.add(op, options.name);
  }
  int commutative = 0;
  check_mpi(MPI_Op_commutative(native, &commutative));
  op->native = native;
  op->commutative = commutative != 0;
  return add(op, options);
}

void free_op(mpimgr_op id) {
  if (is_builtin(id)) fail(MPIMGR_ERR_ARGUMENT, "op is ", op_names[id - MPIMGR_SUM], ", which is built in");
  ops.user.remove(id);
}

void require_fit(const Type& type, const Op& op) {
  if (op.builtin != 0) {
    require(builtin_fits(type.base, op.builtin), "op is ", op.name, ", which does not fit the type ",
            type.name, ": it takes ", builtin_domain(op.builtin));
  } else if (op.only != nullptr) {
    require(op.only.get() == &type, "op is ", op.name, ", which does not fit the type ", type.name,
            ": it was made for ", op.only->name);
  }
}

}  // namespace mpimgr::core
