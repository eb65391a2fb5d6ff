// A structured grid on a communicator: what an mpimgr_domain holds. c/domain.h has the contracts.
#pragma once

#include "halo/checked_exchange.hpp"
#include "halo/decomposition.hpp"

namespace mpimgr::core {

class Domain {
 public:
  // Local. Halos travel on the first channel, and whole fields on the second.
  Domain(Decomposition grid, const Channel& halos, Channel whole_fields);

  Comm& comm() const { return whole_fields_.comm(); }
  const Decomposition& grid() const { return grid_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  const Subdomain& mine() const { return mine_; }
  const Box& interior() const { return interior_; }
  CheckedExchange& exchange() { return exchange_; }
  void require_field(const void* padded, const Type& type) const;

  // Validates the caller's fields, and describes a copy into their halos.
  ExchangeTask halo_task(int32_t fields, void* const* padded, mpimgr_type type);

  // Collective set-up; these validate their arguments.
  void gather(const void* padded, void* whole, mpimgr_type type, int32_t root) const;
  void scatter(const void* whole, void* padded, mpimgr_type type, int32_t root) const;
  void write(const void* padded, mpimgr_type type, const char* path) const;
  void read(void* padded, mpimgr_type type, const char* path) const;

 private:
  // What a call that moves a whole field needs, allocated on all ranks or on none.
  struct Staging {
    TypeRef type;
    Bytes packed;            // Room for this rank's box; on a root, for any rank's.
    std::vector<Box> boxes;  // On a root, each rank's box within the whole grid.
  };
  Staging stage(const void* padded, mpimgr_type type, std::optional<int32_t> root, const void* whole) const;

  Decomposition grid_;
  std::vector<int64_t> shape_;
  Subdomain mine_;
  Box interior_;  // This rank's box within a padded field.
  Channel whole_fields_;
  std::vector<void*> fields_;  // Of the exchange under way; the caller's list need not last.
  CheckedExchange exchange_;
};

}  // namespace mpimgr::core
