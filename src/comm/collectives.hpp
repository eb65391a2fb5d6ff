// The blocking collectives, of any length, on arguments that are known to be valid. They are neither checked
// nor profiled: the public call that uses them is. send == recv means in place.
#pragma once

#include <span>

#include "comm/comm.hpp"
#include "registry/reduction.hpp"

namespace mpimgr::core {

// Where each rank's elements lie in an array. Without displacements they lie end to end.
struct Layout {
  const int64_t* counts = nullptr;
  const int64_t* displacements = nullptr;
};

// `count` elements for, or from, one rank.
struct Parcel {
  int32_t rank;
  const void* data;
  int64_t count;
};

void barrier(Comm& comm);
void bcast(Comm& comm, void* data, int64_t count, const Type& type, int32_t root);
void gather(Comm& comm, const void* send, void* recv, int64_t count, const Type& type, int32_t root);
void scatter(Comm& comm, const void* send, void* recv, int64_t count, const Type& type, int32_t root);
void allgather(Comm& comm, const void* send, void* recv, int64_t count, const Type& type);
void alltoall(Comm& comm, const void* send, void* recv, int64_t count, const Type& type);

void reduce(Comm& comm, const void* send, void* recv, int64_t count, const Reduction& how, int32_t root);
void allreduce(Comm& comm, const void* send, void* recv, int64_t count, const Reduction& how);
void scan(Comm& comm, const void* send, void* recv, int64_t count, const Reduction& how);
void exscan(Comm& comm, const void* send, void* recv, int64_t count, const Reduction& how);
void reduce_scatter(Comm& comm, const void* send, void* recv, int64_t count, const Reduction& how);
void reduce_scatterv(Comm& comm, const void* send, void* recv, const int64_t* counts, const Reduction& how);

// The root's layout is read on the root alone. Out of place, these allocate nothing that could fail.
void gatherv(Comm& comm, const void* send, int64_t count, void* recv, Layout layout, const Type& type,
             int32_t root);
void scatterv(Comm& comm, const void* send, Layout layout, void* recv, int64_t count, const Type& type,
              int32_t root);
void scatter_pieces(Comm& comm, const void* const* pieces, const int64_t* counts, void* recv, int64_t count,
                    const Type& type, int32_t root);
void allgatherv(Comm& comm, const void* send, int64_t count, void* recv, Layout layout, const Type& type);
void alltoallv(Comm& comm, const void* send, Layout from, void* recv, Layout to, const Type& type);

}  // namespace mpimgr::core
