// The MPI datatypes and ops that the registry makes. Each is made on first use, by a thread that is calling
// MPI anyway. Any thread may free a type or op, so their datatypes wait to be freed until the next is made.
#pragma once

#include <utility>

#include "registry/mpi_error.hpp"
#include "registry/op.hpp"

namespace mpimgr::core {

class OwnedDatatype {
 public:
  OwnedDatatype() = default;
  OwnedDatatype(OwnedDatatype&& other) noexcept : handle_(other.release()) {}
  ~OwnedDatatype() {
    if (handle_ != MPI_DATATYPE_NULL) MPI_Type_free(&handle_);
  }
  MPI_Datatype get() const { return handle_; }
  MPI_Datatype* address() { return &handle_; }
  MPI_Datatype release() { return std::exchange(handle_, MPI_DATATYPE_NULL); }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

OwnedDatatype duplicate(MPI_Datatype datatype);

// Commits the datatype and makes it the type's, unless another thread was first. Returns the type's.
MPI_Datatype adopt_datatype(const Type& type, OwnedDatatype datatype);

// The datatype and MPI op through which MPI calls combine(type, op, ...).
std::pair<MPI_Datatype, MPI_Op> callback_for(const Type& type, const Op& op);

// For destructors. They make no MPI call.
void retire_datatypes(const Type& type) noexcept;
void retire_datatypes(const Op& op) noexcept;

void free_mpi_objects() noexcept;

}  // namespace mpimgr::core
