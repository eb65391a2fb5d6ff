// Making a matrix, asking about it, and reading and replacing its entries.
#include "matrix.hpp"

#include "matrix/build/assemble.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr_matrix_scatter(mpimgr_comm* comm, const mpimgr_csr* csr, int32_t root,
                                    const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_scatter", [&](Arguments& arguments) { arguments.add("root", root); });
    const Csr* whole = nullptr;
    MatrixOptions chosen;
    together(group, std::array{Agreed{"root", root}}, [&] {
      output(out);
      group.require_rank(root, "root");
      if (group.rank() == root) whole = &object(csr, "csr");
      chosen = read_matrix_options(options, Refill::allowed);
    });
    publish(group, matrix_from_root(group, whole, root, chosen), out);
  });
}

mpimgr_status mpimgr_matrix_from_rows(mpimgr_comm* comm, const mpimgr_csr* csr,
                                      const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_from_rows");
    MatrixOptions chosen;
    together(group, [&] {
      output(out);
      object(csr, "csr");
      chosen = read_matrix_options(options, Refill::allowed);
    });
    publish(group, matrix_from_own_rows(group, object(csr, "csr"), chosen), out);
  });
}

mpimgr_status mpimgr_matrix_assemble(mpimgr_comm* comm, int64_t rows, int64_t cols, int64_t count,
                                     const void* row_indices, const void* col_indices, const void* values,
                                     mpimgr_type index_type, mpimgr_type value_type, int32_t index_base,
                                     const mpimgr_matrix_options* options, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_assemble");
    MatrixOptions chosen;
    together(group, [&] {
      output(out);
      chosen = read_matrix_options(options, Refill::allowed);
    });
    const Triplets triplets{count, row_indices, col_indices, values, {index_type, value_type, index_base}};
    publish(group, assemble(group, rows, cols, triplets, chosen), out);
  });
}

mpimgr_status mpimgr_matrix_repartition(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                        mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    const StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_repartition");
    MatrixOptions chosen;
    together(a.comm(), [&] {
      output(out);
      chosen = read_matrix_options(options);
    });
    publish(a.comm(), make_matrix(a.comm(), a.owned_rows(), chosen), out);
  });
}

mpimgr_status mpimgr_matrix_free(mpimgr_matrix** matrix) {
  return guard(__func__, [&] { free_handle(matrix, "matrix"); });
}

mpimgr_status mpimgr_matrix_get_info(const mpimgr_matrix* matrix, mpimgr_matrix_info* info) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const OperatorCosts costs = a.costs();
    write_result(info,
                 {.size = 0,
                  .rows = a.rows().global_size(),
                  .cols = a.cols().global_size(),
                  .entries = costs.entries,
                  .local_rows = a.local_rows(),
                  .local_cols = a.local_cols(),
                  .local_entries = costs.local_entries,
                  .halo = costs.halo,
                  .volume = costs.volume,
                  .bytes = costs.bytes,
                  .imbalance = costs.imbalance,
                  .format = costs.format,
                  .neighbours = costs.neighbours,
                  .value_type = a.value_type()},
                 "info");
  });
}

mpimgr_status mpimgr_matrix_comm(const mpimgr_matrix* matrix, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(matrix, "matrix").comm().shared_from_this());
  });
}

mpimgr_status mpimgr_matrix_partition(const mpimgr_matrix* matrix, int32_t side, mpimgr_partition** out) {
  return guard(__func__, [&] {
    mpimgr_partition*& result = output(out);
    const Partition& owners = object(matrix, "matrix").space(side).owners();
    if (owners.distributed()) {
      fail(MPIMGR_ERR_UNSUPPORTED, "the matrix's owners are distributed, so no rank knows them all; ",
           "mpimgr_matrix_owned gives this rank's indices");
    }
    result = make_partition(owners);
  });
}

mpimgr_status mpimgr_matrix_owned(const mpimgr_matrix* matrix, int32_t side, int32_t index_base,
                                  int64_t* indices) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const int64_t count = a.space(side).local_size();
    CsrFormat{.base = index_base}.validate();
    require_local_array(indices, count, "indices");
    const Partition& owners = a.space(side).owners();
    for (int64_t i = 0; i < count; ++i) indices[i] = owners.global(a.comm().rank(), i) + index_base;
  });
}

mpimgr_status mpimgr_matrix_update(mpimgr_matrix* matrix, const void* values, int64_t count) {
  return guard(__func__, [&] {
    StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_update");
    together(a.comm(), [&] {
      require(count == a.rank_entries().entries(), "count is ", count, ", but rank ", a.comm().rank(),
              " has ", a.rank_entries().entries(), " entries");
      require_local_array(values, count, "values");
    });
    a.update(values);
  });
}

mpimgr_status mpimgr_matrix_diagonal(mpimgr_matrix* matrix, void* diagonal) {
  return guard(__func__, [&] {
    Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_diagonal");
    together(a.comm(), [&] { require_local_array(diagonal, a.local_rows(), "diagonal"); });
    a.diagonal(diagonal);
  });
}

mpimgr_status mpimgr_matrix_gather(mpimgr_matrix* matrix, mpimgr_type index_type, int32_t index_base,
                                   int32_t root, mpimgr_csr** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    const StoredMatrix& a = stored_matrix(matrix);
    Comm& comm = a.comm();
    const Call call =
        matrix_call(a, "matrix_gather", [&](Arguments& arguments) { arguments.add("root", root); });
    std::shared_ptr<Csr> whole;
    together(comm, [&] {
      if (comm.rank() != root) return;
      output(out);
      whole = std::make_shared<Csr>();
    });
    Csr gathered = gather_rows(comm, a.owned_rows(), index_type, index_base, root);
    if (whole != nullptr) *whole = std::move(gathered);
    publish(comm, std::move(whole), out);
  });
}

mpimgr_status mpimgr_matrix_local_csr(const mpimgr_matrix* matrix, mpimgr_type index_type, int32_t index_base,
                                      mpimgr_csr** out) {
  return guard(__func__, [&] {
    mpimgr_csr*& result = output(out);
    result = make_csr(stored_matrix(matrix).local_csr(index_type, index_base));
  });
}

mpimgr_status mpimgr_matrix_split_csr(const mpimgr_matrix* matrix, mpimgr_type index_type,
                                      mpimgr_csr** diagonal, mpimgr_csr** off_diagonal) {
  const mpimgr_status status = guard(__func__, [&] {
    set_if_wanted(off_diagonal, nullptr);
    output(diagonal, "diagonal");
    output(off_diagonal, "off_diagonal");
    auto halves = stored_matrix(matrix).split_csr(index_type);
    *diagonal = make_csr(std::move(halves.first));
    *off_diagonal = make_csr(std::move(halves.second));
  });
  if (status != MPIMGR_OK && diagonal != nullptr) mpimgr_csr_free(diagonal);
  return status;
}
