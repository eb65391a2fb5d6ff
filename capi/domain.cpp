#include "domain.hpp"

#include "comm/together.hpp"

using namespace mpimgr::core;

namespace {

const Domain& with_dimensions(const mpimgr_domain* domain, int32_t dimensions) {
  const Domain& found = object(domain, "domain");
  require(dimensions == std::ssize(found.shape()), "dimensions is ", dimensions, ", but the domain has ",
          found.shape().size());
  return found;
}

void copy_if_wanted(const std::vector<int64_t>& values, int64_t* out) {
  if (out != nullptr) std::ranges::copy(values, out);
}

}  // namespace

mpimgr_status mpimgr_domain_create(mpimgr_comm* comm, int32_t dimensions, const int64_t* shape,
                                   const mpimgr_domain_options* options, mpimgr_domain** out) {
  return guard(__func__, [&] {
    Provisional<mpimgr_domain> handle(out);
    Comm& group = object(comm, "comm");
    const Call call(group, "domain_create");
    const Channel halos(group), whole_fields(group);
    group.has_exchanges = true;
    std::array agreed{Agreed{"dimensions", dimensions}, Agreed{"the fingerprint of shape and options", 0}};
    together(group, agreed, [&] {
      const mpimgr_domain_options chosen = read_options(options);
      Decomposition grid(group.size(), dimensions, shape, chosen,
                         chosen.like != nullptr ? &object(chosen.like, "options->like").grid() : nullptr);
      agreed[1].value = static_cast<int64_t>(grid.fingerprint());
      handle.make(std::make_shared<Domain>(std::move(grid), halos, whole_fields));
    });
    handle.commit();
  });
}

mpimgr_status mpimgr_domain_comm(const mpimgr_domain* domain, mpimgr_comm** out) {
  return guard(__func__, [&] {
    mpimgr_comm*& result = output(out);
    result = make_handle<mpimgr_comm>(object(domain, "domain").comm().shared_from_this());
  });
}

mpimgr_status mpimgr_domain_box(const mpimgr_domain* domain, int32_t dimensions, int64_t* start,
                                int64_t* count) {
  return guard(__func__, [&] {
    const Subdomain& mine = with_dimensions(domain, dimensions).mine();
    copy_if_wanted(mine.start, start);
    copy_if_wanted(mine.count, count);
  });
}

mpimgr_status mpimgr_domain_shapes(const mpimgr_domain* domain, int32_t dimensions, int64_t* whole,
                                   int64_t* padded, int64_t* ranks) {
  return guard(__func__, [&] {
    const Domain& found = with_dimensions(domain, dimensions);
    copy_if_wanted(found.shape(), whole);
    copy_if_wanted(found.mine().padded, padded);
    if (ranks != nullptr) std::ranges::transform(found.grid().axes(), ranks, &Axis::slabs);
  });
}

mpimgr_status mpimgr_domain_begin_halo(mpimgr_domain* domain, int32_t fields, void* const* padded,
                                       mpimgr_type type) {
  return guard(__func__, [&] {
    Domain& found = object(domain, "domain");
    found.exchange().begin("domain_begin_halo", [&](Arguments& arguments) {
      arguments.add("fields", fields);
      return found.halo_task(fields, padded, type);
    });
  });
}

mpimgr_status mpimgr_domain_begin_reduce(mpimgr_domain* domain, int32_t fields, void* const* padded,
                                         mpimgr_type type, mpimgr_op op) {
  return guard(__func__, [&] {
    Domain& found = object(domain, "domain");
    found.exchange().begin("domain_begin_reduce", [&](Arguments& arguments) {
      arguments.add("fields", fields);
      ExchangeTask task = found.halo_task(fields, padded, type);
      task.op = find_op(op);
      return task;
    });
  });
}

mpimgr_status mpimgr_domain_end_halo(mpimgr_domain* domain) {
  return guard(__func__, [&] { object(domain, "domain").exchange().end("domain_end_halo"); });
}

mpimgr_status mpimgr_domain_cancel_halo(mpimgr_domain* domain) {
  return guard(__func__, [&] { object(domain, "domain").exchange().cancel(); });
}

mpimgr_status mpimgr_domain_gather(mpimgr_domain* domain, const void* padded, void* whole, mpimgr_type type,
                                   int32_t root) {
  return whole_field_call(__func__, domain, [&](Domain& found) { found.gather(padded, whole, type, root); });
}

mpimgr_status mpimgr_domain_scatter(mpimgr_domain* domain, const void* whole, void* padded, mpimgr_type type,
                                    int32_t root) {
  return whole_field_call(__func__, domain, [&](Domain& found) { found.scatter(whole, padded, type, root); });
}

mpimgr_status mpimgr_domain_write(mpimgr_domain* domain, const void* padded, mpimgr_type type,
                                  const char* path) {
  return whole_field_call(__func__, domain, [&](Domain& found) { found.write(padded, type, path); });
}

mpimgr_status mpimgr_domain_read(mpimgr_domain* domain, void* padded, mpimgr_type type, const char* path) {
  return whole_field_call(__func__, domain, [&](Domain& found) { found.read(padded, type, path); });
}

mpimgr_status mpimgr_domain_free(mpimgr_domain** domain) {
  return guard(__func__, [&] { free_handle(domain, "domain"); });
}
