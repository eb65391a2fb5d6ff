#include "transfers.hpp"

namespace mpimgr::core {

mpimgr_status set_up(const char* call, mpimgr_comm* comm, mpimgr_type type_id, std::optional<int32_t> root,
                     ValidateSetUp validate, RunSetUp run) {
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

mpimgr_status set_up(const char* call, mpimgr_comm* comm, mpimgr_type type, std::optional<int32_t> root,
                     Destination& destination, ValidateSetUp validate, RunSetUp run) {
  return destination.commit_if(set_up(call, comm, type, root, validate, [&](Comm& c, const Type& t) {
    run(c, t);
    destination.deliver(c);
  }));
}

void Destination::validate(const Type& type) {
  type_ = &type;
  if (given_ == nullptr) return buffer_.make(elements_ = std::make_shared<Elements>());
  allocator_ = read_options(given_);
  require(allocator_.allocate != nullptr, "allocator->allocate is NULL");
}

void Destination::protect(const void* data, int64_t count, bool may_be_room) {
  if (given_ != nullptr && count > 0) protected_.push_back({data, count, may_be_room});
}

void Destination::protect(const Comm& comm, const void* data, Shares layout, const Type& type) {
  if (layout.displacements == nullptr) return protect(data, layout.total(comm.size()));
  for (int32_t rank = 0; rank < comm.size(); ++rank) {
    if (layout.counts[rank] > 0)
      protect(element(data, layout.displacements[rank], type), layout.counts[rank]);
  }
}

void* Destination::operator()(int64_t count) const {
  if (given_ == nullptr) {
    elements_->bytes.resize(type_->bytes(count));
    elements_->count = count;
    return elements_->bytes.data();
  }
  void* data = nullptr;
  const mpimgr_status status = call_back(allocator_.allocate, count, &data, allocator_.context);
  if (status == MPIMGR_ERR_TRUNCATED)
    fail(status, "the receive buffer is too short for ", count, " elements");
  if (status != MPIMGR_OK) fail(status, "the allocator has no room for ", count, " elements");
  if (data == nullptr && count > 0)
    fail(MPIMGR_ERR_MEMORY, "the allocator gave NULL for ", count, " elements");
  const auto in_the_way = [&](const Protected& sent) {
    return !(sent.may_be_room && sent.data == data) &&
           arrays_overlap(sent.data, sent.count, data, count, *type_);
  };
  if (std::none_of(protected_.begin(), protected_.end(), in_the_way)) return data;
  spare_.resize(type_->bytes(count));
  room_ = {data, count};
  return spare_.data();
}

void Destination::deliver(Comm& comm) const {
  if (room_.count == 0) return;
  const MpiCount amount(room_.count, *type_);
  copy_locally(comm, spare_.data(), amount, room_.data, amount);
}

}  // namespace mpimgr::core
