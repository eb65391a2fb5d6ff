#include "registry/mpi_objects.hpp"

#include <map>
#include <mutex>

#include "registry/elements.hpp"

namespace mpimgr::core {
namespace {

// A datatype is a type's own (the op is null), or a duplicate that stands for a type and an op.
using Use = std::pair<const Type*, const Op*>;
using Uses = std::map<MPI_Datatype, Use>;

struct Objects {
  std::mutex mutex;  // Never held in an MPI call, because MPI may hold its own lock when it calls us back.
  std::map<Use, MPI_Datatype> datatypes;
  Uses live, retired;  // `live` is the inverse of `datatypes`.
  std::array<std::atomic<MPI_Op>, 2> callbacks{MPI_OP_NULL, MPI_OP_NULL};  // By commutativity.

  auto retire(std::map<Use, MPI_Datatype>::iterator entry) {
    retired.insert(live.extract(entry->second));
    return datatypes.erase(entry);
  }
};

// Never destroyed: types and ops are freed while the process exits.
Objects& objects() {
  static auto* const all = new Objects;
  return *all;
}

void free_retired() noexcept {
  Uses retired;
  {
    const std::lock_guard lock(objects().mutex);
    retired.swap(objects().retired);
  }
  if (!mpi_is_running()) return;
  for (const auto& entry : retired) {
    MPI_Datatype datatype = entry.first;
    MPI_Type_free(&datatype);
  }
}

MPI_Datatype adopt(Use use, OwnedDatatype& datatype) {
  free_retired();
  check_mpi(MPI_Type_commit(datatype.address()));
  Uses inverse{{datatype.get(), use}};
  const std::lock_guard lock(objects().mutex);
  const auto [entry, is_new] = objects().datatypes.emplace(use, datatype.get());
  if (is_new) {
    objects().live.merge(inverse);
    datatype.release();
  }
  return entry->second;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function's signature.
void apply_for_mpi(void* in, void* inout, int* count, MPI_Datatype* datatype) noexcept {
  std::unique_lock lock(objects().mutex);
  const auto entry = objects().live.find(*datatype);
  if (entry == objects().live.end()) return;  // A request that was abandoned at the last mpimgr_finalize.
  const auto [type, op] = entry->second;
  lock.unlock();
  combine(*type, *op, in, inout, *count);
}

MPI_Op callback_op(bool commutative) {
  std::atomic<MPI_Op>& shared = objects().callbacks[commutative ? 1 : 0];
  if (shared.load() == MPI_OP_NULL) {
    MPI_Op made = MPI_OP_NULL, none = MPI_OP_NULL;
    check_mpi(MPI_Op_create(apply_for_mpi, commutative ? 1 : 0, &made));
    if (!shared.compare_exchange_strong(none, made)) MPI_Op_free(&made);
  }
  return shared.load();
}

}  // namespace

OwnedDatatype duplicate(MPI_Datatype datatype) {
  OwnedDatatype copy;
  check_mpi(MPI_Type_dup(datatype, copy.address()));
  return copy;
}

MPI_Datatype adopt_datatype(const Type& type, OwnedDatatype datatype) {
  return type.handle = adopt({&type, nullptr}, datatype);
}

std::pair<MPI_Datatype, MPI_Op> callback_for(const Type& type, const Op& op) {
  const MPI_Op callback = callback_op(op.commutative);
  {
    const std::lock_guard lock(objects().mutex);
    const auto entry = objects().datatypes.find({&type, &op});
    if (entry != objects().datatypes.end()) return {entry->second, callback};
  }
  OwnedDatatype copy = duplicate(type.datatype());
  return {adopt({&type, &op}, copy), callback};
}

void retire_datatypes(const Type& type) noexcept {
  Objects& all = objects();
  const std::lock_guard lock(all.mutex);
  auto entry = all.datatypes.lower_bound({&type, nullptr});
  while (entry != all.datatypes.end() && entry->first.first == &type) entry = all.retire(entry);
}

void retire_datatypes(const Op& op) noexcept {
  Objects& all = objects();
  const std::lock_guard lock(all.mutex);
  for (auto entry = all.datatypes.begin(); entry != all.datatypes.end();) {
    entry = entry->first.second == &op ? all.retire(entry) : std::next(entry);
  }
}

void free_mpi_objects() noexcept {
  Objects& all = objects();
  {
    const std::lock_guard lock(all.mutex);
    for (auto entry = all.datatypes.begin(); entry != all.datatypes.end(); entry = all.retire(entry)) {
      if (entry->first.second == nullptr) entry->first.first->handle = MPI_DATATYPE_NULL;
    }
  }
  free_retired();
  for (std::atomic<MPI_Op>& callback : all.callbacks) {
    MPI_Op made = callback.exchange(MPI_OP_NULL);
    if (made != MPI_OP_NULL && mpi_is_running()) MPI_Op_free(&made);
  }
}

}  // namespace mpimgr::core
