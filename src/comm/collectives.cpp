// The collectives in which every rank's share has the same length.
#include "comm/collectives.hpp"

#include "registry/elements.hpp"

namespace mpimgr::core {
namespace {

// A rank's own share is in place if the two buffers are one, or if it is given as its slot in the whole.
bool in_place(const void* share, const void* whole, int64_t count, const Type& type, int32_t rank) {
  return share == whole || share == element(whole, rank * count, type);
}

// One reduce a rank, for totals that MPI's own call cannot count.
void reduce_to_each(Comm& comm, const void* send, void* recv, FunctionRef<int64_t(int32_t)> count_of,
                    const Reduction& how) {
  const Type& type = *how.type;
  void* result = recv;
  for (int64_t rank = 0, start = 0; rank < comm.size(); start += count_of(rank++)) {
    void* share = element(send, start, type);
    if (rank == comm.rank() && send == recv) result = share;
    reduce(comm, share, result, count_of(rank), how, rank);
  }
  if (result == recv) return;
  const int64_t count = count_of(comm.rank());
  const Bytes packed = packed_copy(comm, result, count, type);
  copy_locally(comm, packed.data(), {packed.size(), MPI_PACKED}, recv, {count, type});
}

}  // namespace

void barrier(Issuer issue) { issue(MPI_Barrier, MPI_Ibarrier); }

void bcast(Issuer issue, void* data, int64_t count, const Type& type, int32_t root) {
  for (int64_t done = 0; done < count; done += count_limit) {
    const auto length = static_cast<int>(std::min(count - done, count_limit));
    issue(MPI_Bcast, MPI_Ibcast, element(data, done, type), length, type.datatype(), root);
  }
}

void gather(Issuer issue, const void* send, void* recv, int64_t count, const Type& type, int32_t root) {
  if (count == 0) return;
  if (issue.comm.rank() == root && in_place(send, recv, count, type, root)) send = MPI_IN_PLACE;
  const Run run(count, type);
  issue(MPI_Gather, MPI_Igather, send, run.count(), run.datatype(), recv, run.count(), run.datatype(), root);
}

void scatter(Issuer issue, const void* send, void* recv, int64_t count, const Type& type, int32_t root) {
  if (count == 0) return;
  if (issue.comm.rank() == root && in_place(recv, send, count, type, root)) recv = MPI_IN_PLACE;
  const Run run(count, type);
  issue(MPI_Scatter, MPI_Iscatter, send, run.count(), run.datatype(), recv, run.count(), run.datatype(),
        root);
}

void allgather(Issuer issue, const void* send, void* recv, int64_t count, const Type& type) {
  if (count == 0) return;
  if (in_place(send, recv, count, type, issue.comm.rank())) send = MPI_IN_PLACE;
  const Run run(count, type);
  issue(MPI_Allgather, MPI_Iallgather, send, run.count(), run.datatype(), recv, run.count(), run.datatype());
}

void alltoall(Issuer issue, const void* send, void* recv, int64_t count, const Type& type) {
  if (count == 0) return;
  const Run run(count, type);
  issue(MPI_Alltoall, MPI_Ialltoall, send == recv ? MPI_IN_PLACE : send, run.count(), run.datatype(), recv,
        run.count(), run.datatype());
}

void reduce(Issuer issue, const void* send, void* recv, int64_t count, const Reduction& how, int32_t root) {
  if (issue.comm.rank() != root) recv = nullptr;
  Bytes own;
#ifdef MPICH_VERSION
  // MPICH 4.0's MPI_Reduce crashes in place on a root other than 0, past 2 KiB. Its MPI_Ireduce does not.
  if (send == recv && root != 0 && issue.blocks()) {
    own.resize(how.type->bytes(count));
    const Run run(count, *how.type);
    copy_locally(issue.comm, recv, run, own.data(), run);
    send = own.data();
  }
#endif
  reduce_in_chunks(issue, MPI_Reduce, MPI_Ireduce, send, recv, count, how, root);
}

void scan(Issuer issue, const void* send, void* recv, int64_t count, const Reduction& how) {
  reduce_in_chunks(issue, MPI_Scan, MPI_Iscan, send, recv, count, how);
}

void exscan(Issuer issue, const void* send, void* recv, int64_t count, const Reduction& how) {
  reduce_in_chunks(issue, MPI_Exscan, MPI_Iexscan, send, recv, count, how);
  if (issue.comm.rank() == 0) fill_identity(*how.type, *how.op, recv, count);
}

void reduce_scatter(Issuer issue, const void* send, void* recv, int64_t count, const Reduction& how) {
  if (count == 0) return;
  if (count * issue.comm.size() > count_limit) {
    return reduce_to_each(issue.comm, send, recv, [&](int32_t) { return count; }, how);
  }
  issue(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, send == recv ? MPI_IN_PLACE : send, recv,
        static_cast<int>(count), how.datatype, how.mpi_op);
}

void reduce_scatterv(Comm& comm, const void* send, void* recv, const int64_t* counts, const Reduction& how) {
  const int64_t total = Shares{counts}.total(comm.size());
  if (total == 0) return;
  if (total > count_limit)
    return reduce_to_each(comm, send, recv, [&](int32_t rank) { return counts[rank]; }, how);
  reserve_layouts(comm);
  auto* narrow = reinterpret_cast<int*>(comm.layouts.data());
  std::copy_n(counts, comm.size(), narrow);
  Issuer{comm}(MPI_Reduce_scatter, MPI_Ireduce_scatter, send == recv ? MPI_IN_PLACE : send, recv, narrow,
               how.datatype, how.mpi_op);
}

}  // namespace mpimgr::core
