#include "halo/domain.hpp"

#include "comm/together.hpp"
#include "halo/plan_from_boxes.hpp"
#include "parallel_io/npy_array.hpp"
#include "parallel_io/npy_type.hpp"

namespace mpimgr::core {
namespace {

void wait_for(const Channel& channel, MPI_Request request) { channel.wait({&request, 1}); }

}  // namespace

Domain::Domain(Decomposition grid, const Channel& halos, Channel whole_fields)
    : grid_(std::move(grid)),
      shape_(grid_.each(&Axis::cells)),
      mine_(grid_.subdomain(halos.comm().rank())),
      interior_(mine_.padded, grid_.each(&Axis::halo), mine_.count, grid_.column_major()),
      whole_fields_(std::move(whole_fields)),
      exchange_(plan_from_boxes(halos, grid_), "domain") {}

void Domain::require_field(const void* padded, const Type& type) const {
  const int64_t cells = cells_in(mine_.padded);
  require(type.bytes(cells) == 0 || padded != nullptr, "a field is NULL, but has ", cells, " cells on rank ",
          comm().rank());
}

ExchangeTask Domain::halo_task(int32_t fields, void* const* padded, mpimgr_type type) {
  TypeRef element = find_type(type);
  require(fields >= 0, "fields is ", fields, ", but may not be negative");
  require(padded != nullptr || fields == 0, "padded is NULL, but fields is ", fields);
  fields_.assign(padded, padded + fields);
  for (const void* field : fields_) require_field(field, *element);
  const ExchangedArrays arrays{.each = fields_.data()};
  return {.type = std::move(element), .arrays = fields, .source = arrays, .target = arrays};
}

Domain::Staging Domain::stage(const void* padded, mpimgr_type type, std::optional<int32_t> root,
                              const void* whole) const {
  Staging staging;
  together(comm(), std::array{Agreed{"root", root.value_or(0)}}, [&] {
    staging.type = find_type(type);
    require_field(padded, *staging.type);
    if (root) comm().require_rank(*root, "root");
    int64_t cells = interior_.size();
    if (root == comm().rank()) {
      require(whole != nullptr, "whole is NULL on the root");
      for (int32_t rank = 0; rank < comm().size(); ++rank) {
        const Subdomain part = grid_.subdomain(rank);
        staging.boxes.emplace_back(shape_, part.start, part.count, grid_.column_major());
        cells = std::max(cells, staging.boxes.back().size());
      }
    }
    staging.packed.resize(checked_multiply(cells, staging.type->size, "the size of a box"));
  });
  require_same_scalars(comm(), *staging.type);
  return staging;
}

// The root takes the boxes in turn, so it needs room for one of them, not for a second whole field.
void Domain::gather(const void* padded, void* whole, mpimgr_type type, int32_t root) const {
  auto [element, packed, boxes] = stage(padded, type, root, whole);
  interior_.pack(*element, padded, packed.data());
  if (comm().rank() != root)
    return wait_for(whole_fields_, whole_fields_.send(root, packed.data(), packed.size()));
  boxes[root].unpack(*element, packed.data(), whole);
  for (int32_t rank = 0; rank < comm().size(); ++rank) {
    if (rank == root) continue;
    wait_for(whole_fields_, whole_fields_.receive(rank, packed.data(), boxes[rank].size() * element->size));
    boxes[rank].unpack(*element, packed.data(), whole);
  }
}

void Domain::scatter(const void* whole, void* padded, mpimgr_type type, int32_t root) const {
  auto [element, packed, boxes] = stage(padded, type, root, whole);
  if (comm().rank() == root) {
    for (int32_t rank = 0; rank < comm().size(); ++rank) {
      if (rank == root) continue;
      boxes[rank].pack(*element, whole, packed.data());
      wait_for(whole_fields_, whole_fields_.send(rank, packed.data(), boxes[rank].size() * element->size));
    }
    boxes[root].pack(*element, whole, packed.data());
  } else {
    wait_for(whole_fields_, whole_fields_.receive(root, packed.data(), packed.size()));
  }
  interior_.unpack(*element, packed.data(), padded);
}

void Domain::write(const void* padded, mpimgr_type type, const char* path) const {
  Staging staging = stage(padded, type, std::nullopt, nullptr);
  interior_.pack(*staging.type, padded, staging.packed.data());
  write_npy(comm(), path, *staging.type, {shape_, mine_.start, mine_.count, grid_.column_major()},
            staging.packed.data());
}

void Domain::read(void* padded, mpimgr_type type, const char* path) const {
  Staging staging = stage(padded, type, std::nullopt, nullptr);
  read_npy(comm(), path, *staging.type, {shape_, mine_.start, mine_.count, grid_.column_major()},
           staging.packed.data());
  interior_.unpack(*staging.type, staging.packed.data(), padded);
}

}  // namespace mpimgr::core
