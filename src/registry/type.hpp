// Types: what an mpimgr_type stands for. A Type never changes, and lives while a TypeRef to it does, even if
// its id is freed meanwhile; so whatever outlasts a call (a request, a plan) keeps the TypeRef.
#pragma once

#include <mpi.h>
#include <mpimgr/c/builtins.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/checked.hpp"
#include "registry/signature.hpp"

namespace mpimgr::core {

struct Type;
// For a built-in type it owns nothing, so copying it costs no atomic operation.
using TypeRef = std::shared_ptr<const Type>;

struct Type {
  // `count` elements of `type`, the first at `offset` and each `stride` bytes after the one before.
  struct Part {
    TypeRef type;
    int64_t offset, count, stride;
  };

  Type() = default;
  Type(const Type&) = delete;
  ~Type();

  // Committed. Made on first use, which needs MPI running.
  MPI_Datatype datatype() const {
    const MPI_Datatype made = handle.load(std::memory_order_acquire);
    return made != MPI_DATATYPE_NULL ? made : make_datatype();
  }
  // The memory that an array of `count` elements needs. More than count x extent if elements interleave.
  int64_t bytes(int64_t count) const {
    if (count == 0) return 0;
    return checked_add(checked_multiply(count - 1, extent, "the buffer's size"), std::max(extent, reach),
                       "the buffer's size");
  }

  mpimgr_type id = 0;  // Zero for a piece of another type.
  std::string name;
  int64_t size = 0;     // Bytes of data in an element; positive.
  int64_t extent = 0;   // Bytes from one element to the next; positive.
  int64_t reach = 0;    // An element's data lie within this many bytes of its start.
  bool dense = false;   // An array of it is its packed form, so memcpy copies it.
  Signature signature;  // Of one element; signature.repeated(count) is a message's.

  // The built-in type that this is, or is an array or strided layout of; zero if none. Built-in ops need it.
  mpimgr_type base = 0;
  int depth = 0;                         // Of nesting; bounded, so that recursion is safe.
  bool native = false;                   // Only MPI knows the layout; `parts` then describe the packed form.
  bool has_native = false;               // This or a type inside it is native.
  std::vector<Part> parts;               // In the order sent; empty for a scalar.
  std::vector<std::string> field_names;  // Of a struct, for files; empty if they are not known.
  mutable std::atomic<MPI_Datatype> handle{MPI_DATATYPE_NULL};

 private:
  MPI_Datatype make_datatype() const;
};

constexpr mpimgr_type builtin_type_limit = 64;
// Null where no built-in type has the id.
extern const std::array<const Type*, builtin_type_limit> builtin_types;

inline bool is_builtin(const Type& type) { return type.id > 0 && type.id < builtin_type_limit; }

TypeRef find_user_type(mpimgr_type id);

// Takes no lock. An unknown or freed id is MPIMGR_ERR_ARGUMENT.
inline TypeRef find_type(mpimgr_type id) {
  if (id > 0 && id < builtin_type_limit && builtin_types[id] != nullptr) [[likely]] {
    return {TypeRef(), builtin_types[id]};
  }
  return find_user_type(id);
}

mpimgr_type find_type_named(const std::string& name);

// Gives the type an id, and the name unless that is null.
mpimgr_type register_type(const std::shared_ptr<Type>& type, const char* name);
void free_type(mpimgr_type id);

}  // namespace mpimgr::core
