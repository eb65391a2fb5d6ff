#include "comm/typed.hpp"
#include "transfers.hpp"

using namespace mpimgr::core;

mpimgr_status mpimgr::core::set_up(const char* call, mpimgr_comm* comm, mpimgr_type type_id,
                                   std::optional<int32_t> root,
                                   FunctionRef<int64_t(Comm&, const Type&)> validate,
                                   FunctionRef<void(Comm&, const Type&)> run) {
  return guard(call, [&] {
    Comm& c = object(comm, "comm");
    TypeRef type;
    Call scope(c, without_prefix(call), [&](Arguments& arguments) {
      if (!c.switches().check) return;
      type = find_type(type_id);
      arguments.add(*type);
      if (root) arguments.add("root", *root);
    });
    // The ranks' roots and element sizes are compared in the same round, as a difference would hang or
    // overrun.
    std::array<Agreed, 2> agreed{{{"root", root.value_or(0)}, {"the size of the type", 0}}};
    together(c, agreed, [&] {
      type = usable_type(type_id);
      agreed[1].value = type->size;
      if (root) c.require_rank(*root, "root");
      scope.add_bytes(validate(c, *type) * type->size);
    });
    run(c, *type);
  });
}

void Destination::validate(const Type& type) {
  type_ = &type;
  if (given_ == nullptr) return buffer_.make(elements_ = std::make_shared<Elements>());
  allocator_ = read_options(given_);
  require(allocator_.allocate != nullptr, "allocator->allocate is NULL");
}

void* Destination::operator()(int64_t count) const {
  if (given_ == nullptr) {
    elements_->bytes.resize(type_->bytes(count));
    elements_->count = count;
    return elements_->bytes.data();
  }
  void* data = nullptr;
  const mpimgr_status status = allocator_.allocate(count, &data, allocator_.context);
  if (status == MPIMGR_ERR_TRUNCATED)
    fail(status, "the receive buffer is too short for ", count, " elements");
  if (status != MPIMGR_OK) fail(status, "the allocator has no room for ", count, " elements");
  if (data == nullptr && count > 0)
    fail(MPIMGR_ERR_MEMORY, "the allocator gave NULL for ", count, " elements");
  return data;
}

namespace {

// Tells the caller the counts, and then allocates.
auto after_counts(const Buffer<int64_t>& counts, int64_t* wanted, const Destination& destination) {
  return [&counts, wanted, &destination](int64_t total) {
    if (wanted != nullptr) std::copy(counts.begin(), counts.end(), wanted);
    return destination(total);
  };
}

int64_t require_pieces(const void* const* pieces, const int64_t* counts, int64_t number, const char* name,
                       const Type& type) {
  require_array(pieces, number, sizeof *pieces, {"pieces", name});
  require_array(counts, number, sizeof *counts, {"counts", name});
  int64_t total = 0;
  for (int64_t k = 0; k < number; ++k) {
    require_piece(pieces, counts, k, type);
    total += counts[k];
  }
  return total;
}

}  // namespace

mpimgr_status mpimgr_bcast_alloc(mpimgr_comm* comm, const void* send, int64_t count, mpimgr_type type,
                                 int32_t root, const mpimgr_allocator* allocator, mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const auto validate = [&](Comm& c, const Type& t) {
    if (c.rank() == root) {
      require_array(send, count, t, {"send", "count"});
    } else {
      destination.validate(t);
    }
    return c.rank() == root ? count : 0;
  };
  const auto run = [&](Comm& c, const Type& t) { bcast_alloc(c, send, count, t, root, destination); };
  return destination.commit_if(set_up(__func__, comm, type, root, validate, run));
}

mpimgr_status mpimgr_scatter_alloc(mpimgr_comm* comm, const void* send, int64_t total, mpimgr_type type,
                                   int32_t root, const mpimgr_allocator* allocator, mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const auto validate = [&](Comm& c, const Type& t) -> int64_t {
    destination.validate(t);
    if (c.rank() != root) return 0;
    require_array(send, total, t, {"send", "total"});
    require(total % c.size() == 0, "total is ", total, ", which does not divide evenly among ", c.size(),
            " ranks");
    return total;
  };
  const auto run = [&](Comm& c, const Type& t) { scatter_alloc(c, send, total, t, root, destination); };
  return destination.commit_if(set_up(__func__, comm, type, root, validate, run));
}

mpimgr_status mpimgr_scatterv_alloc(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                                    const int64_t* send_displacements, mpimgr_type type, int32_t root,
                                    const mpimgr_allocator* allocator, mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const Shares from{send_counts, send_displacements};
  const auto validate = [&](Comm& c, const Type& t) {
    destination.validate(t);
    return c.rank() == root ? require_shares(c, send, from, t, send_names) : 0;
  };
  const auto run = [&](Comm& c, const Type& t) {
    const Room mine = scatter_counts(c, send_counts, root, destination);
    scatterv(c, send, from, mine.data, mine.count, t, root);
  };
  return destination.commit_if(set_up(__func__, comm, type, root, validate, run));
}

mpimgr_status mpimgr_scatter_pieces_alloc(mpimgr_comm* comm, const void* const* pieces, const int64_t* counts,
                                          mpimgr_type type, int32_t root, const mpimgr_allocator* allocator,
                                          mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const auto validate = [&](Comm& c, const Type& t) {
    destination.validate(t);
    return c.rank() == root ? require_pieces(pieces, counts, c.size(), "the number of ranks", t) : 0;
  };
  const auto run = [&](Comm& c, const Type& t) {
    const Room mine = scatter_counts(c, counts, root, destination);
    scatter_pieces(c, pieces, counts, mine.data, mine.count, t, root);
  };
  return destination.commit_if(set_up(__func__, comm, type, root, validate, run));
}

mpimgr_status mpimgr_gatherv_alloc(mpimgr_comm* comm, const void* send, int64_t send_count, mpimgr_type type,
                                   int32_t root, int64_t* recv_counts, const mpimgr_allocator* allocator,
                                   mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const auto validate = [&](Comm& c, const Type& t) {
    require_array(send, send_count, t, {"send", "send_count"});
    if (c.rank() == root) destination.validate(t);
    return send_count;
  };
  const auto run = [&](Comm& c, const Type& t) {
    Buffer<int64_t> counts;
    gatherv_alloc(c, send, send_count, t, root, counts, after_counts(counts, recv_counts, destination));
  };
  return destination.commit_if(set_up(__func__, comm, type, root, validate, run));
}

mpimgr_status mpimgr_allgatherv_alloc(mpimgr_comm* comm, const void* send, int64_t send_count,
                                      mpimgr_type type, int64_t* recv_counts,
                                      const mpimgr_allocator* allocator, mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const auto validate = [&](Comm&, const Type& t) {
    require_array(send, send_count, t, {"send", "send_count"});
    destination.validate(t);
    return send_count;
  };
  const auto run = [&](Comm& c, const Type& t) {
    Buffer<int64_t> counts;
    allgatherv_alloc(c, send, send_count, t, counts, after_counts(counts, recv_counts, destination));
  };
  return destination.commit_if(set_up(__func__, comm, type, no_root, validate, run));
}

mpimgr_status mpimgr_alltoallv_alloc(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                                     const int64_t* send_displacements, mpimgr_type type,
                                     int64_t* recv_counts, const mpimgr_allocator* allocator,
                                     mpimgr_buffer** out) {
  Destination destination(allocator, out);
  const Shares from{send_counts, send_displacements};
  const auto validate = [&](Comm& c, const Type& t) {
    destination.validate(t);
    return require_shares(c, send, from, t, send_names);
  };
  const auto run = [&](Comm& c, const Type& t) {
    Buffer<int64_t> counts;
    alltoallv_alloc(c, send, from, t, counts, after_counts(counts, recv_counts, destination));
  };
  return destination.commit_if(set_up(__func__, comm, type, no_root, validate, run));
}

mpimgr_status mpimgr_sparse_exchange(mpimgr_comm* comm, int64_t messages, const int32_t* destinations,
                                     const void* const* pieces, const int64_t* counts, mpimgr_type type,
                                     mpimgr_buffer** sources, mpimgr_buffer** recv_counts,
                                     const mpimgr_allocator* allocator, mpimgr_buffer** out) {
  Destination destination(allocator, out);
  Provisional sources_buffer(sources), counts_buffer(recv_counts);
  Buffer<Parcel> parcels;
  const auto validate = [&](Comm& c, const Type& t) {
    require_array(destinations, messages, sizeof *destinations, {"destinations", "messages"});
    const int64_t total = require_pieces(pieces, counts, messages, "messages", t);
    for (int64_t k = 0; k < messages; ++k) {
      require(destinations[k] >= 0 && destinations[k] < c.size(), "destinations[", k, "] is ",
              destinations[k], ", but the communicator has ", c.size(), " ranks");
      parcels.push_back({destinations[k], pieces[k], counts[k]});
    }
    destination.validate(t);
    return total;
  };
  const auto run = [&](Comm& c, const Type& t) {
    Arrivals arrivals;
    sparse_exchange(c, parcels, t, arrivals, [&](int64_t total) {
      if (sources != nullptr)
        sources_buffer.make(std::make_shared<Elements>(Elements::of(std::move(arrivals.sources))));
      if (recv_counts != nullptr)
        counts_buffer.make(std::make_shared<Elements>(Elements::of(std::move(arrivals.counts))));
      return destination(total);
    });
    sources_buffer.commit();
    counts_buffer.commit();
  };
  return destination.commit_if(set_up(__func__, comm, type, no_root, validate, run));
}

mpimgr_status mpimgr_concatenate(mpimgr_comm* comm, const void* bytes, int64_t length, mpimgr_buffer** out) {
  Provisional result(out);
  std::shared_ptr<Elements> joined;
  const auto validate = [&](Comm&, const Type& t) {
    require_array(bytes, length, t, {"bytes", "length"});
    result.make(joined = std::make_shared<Elements>());
    return length;
  };
  return set_up(__func__, comm, MPIMGR_BYTE, no_root, validate, [&](Comm& c, const Type& t) {
    Buffer<int64_t> counts;
    allgatherv_alloc(c, bytes, length, t, counts, [&](int64_t total) {
      *joined = {Bytes(total + 1), total};
      joined->bytes[total] = std::byte{0};
      return joined->bytes.data();
    });
    result.commit();
  });
}
