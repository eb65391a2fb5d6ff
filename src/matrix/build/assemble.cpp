#include "matrix/build/assemble.hpp"

#include <array>

#include "base/scalar.hpp"
#include "base/shares.hpp"
#include "comm/together.hpp"
#include "matrix/build/make.hpp"
#include "matrix/build/route_planner.hpp"

namespace mpimgr::core {
namespace {

void check_assembly(Comm& comm, int64_t rows, int64_t cols, const Triplets& triplets,
                    const MatrixOptions& options) {
  const std::array agreed{Agreed{"rows", rows}, Agreed{"cols", cols},
                          agreed_type("value_type", triplets.format.value_type),
                          Agreed{"options->refillable", int64_t{options.refillable}}};
  together(comm, agreed, [&] {
    require(rows >= 0 && cols >= 0, "rows is ", rows, " and cols is ", cols, ", but neither may be negative");
    try {
      validate(triplets, rows, cols);
    } catch (const Error& error) {
      fail(error.status(), error.what(), ", on rank ", comm.rank());
    }
  });
  check_options(comm, options, rows, cols);
}

// Local, once the values have been delivered.
void write_sums(const ValueRoutes& routes, const void* given, Csr& csr) {
  const int64_t size = value_size(csr.value_type());
  for_shares(csr.entries(), threads_for(csr.entries(), entries_a_thread), [&](Range mine) {
    constexpr int64_t piece = 16 * ValueRoutes::entries_a_mark;
    Bytes scratch(routes.scratch_bytes(std::min(piece, csr.entries())));
    for (int64_t first = mine.first; first < mine.last; first += piece) {
      const int64_t count = std::min(piece, mine.last - first);
      std::memcpy(csr.writable_values() + first * size, routes.sum(given, first, count, scratch.data()),
                  count * size);
    }
  });
}

// Collective. Whether every rank gives only its own rows, and few triplets for each. Sorting copies of those
// is faster than planning routes, which save memory and time where many are summed.
bool are_few_and_local(Comm& comm, const Layout& layout, const Triplets& triplets) {
  constexpr int64_t few_a_row = 16;
  const int64_t first = layout.rows.start(comm.rank()), rows = layout.rows.size(comm.rank());
  bool holds = layout.rows.contiguous() && layout.grid_cols == 1 && triplets.count / few_a_row <= rows;
  if (holds && comm.size() > 1 && triplets.count > 0) {
    with_index_type(triplets.format.index_type, [&]<class I>(I) {
      const auto [least, most] =
          std::ranges::minmax(std::span(static_cast<const I*>(triplets.rows), triplets.count));
      holds = least - triplets.format.base >= first && most - triplets.format.base < first + rows;
    });
  }
  return largest(comm, holds ? 0 : 1) == 0;
}

// If the triplets are a view of `list`, each of its arrays is freed as soon as it has served.
std::shared_ptr<StoredMatrix> assemble_checked(Comm& comm, int64_t rows, int64_t cols,
                                               const Triplets& triplets, const MatrixOptions& options,
                                               TripletList* list) {
  // A strategy that looks at the entries needs them summed first, so they are routed to uniform owners.
  Layout layout;
  bool moves_on = false;
  together(comm, [&] {
    const std::optional<Layout> fixed = fixed_layout(options, rows, cols, comm.size());
    moves_on = !fixed;
    layout =
        fixed ? *fixed : Layout{Partition::uniform(rows, comm.size()), Partition::uniform(cols, comm.size())};
  });
  const bool plans_again = options.refillable && moves_on;
  if (plans_again) list = nullptr;

  const GivenIndices given(triplets);
  Csr local;
  ValueRoutes routes;
  if (!options.refillable && list == nullptr && are_few_and_local(comm, layout, triplets)) {
    together(comm, [&] {
      const int64_t held = layout.rows.size(comm.rank());
      const CsrFormat format{narrowest_index(cols, std::max(held, triplets.count)),
                             triplets.format.value_type, 0};
      local = from_triplets(held, cols, {&triplets, 1}, format, options.summation(),
                            layout.rows.start(comm.rank()));
    });
  } else {
    routes = plan_routes(comm, layout, given, options.summation(), &local);
    if (list != nullptr) list->drop_indices();
    routes.deliver(triplets.values);
    together(comm, [&] { write_sums(routes, triplets.values, local); });
    if (list != nullptr) list->drop_values();
  }
  if (!options.refillable || plans_again) routes = {};

  auto matrix = moves_on ? make_matrix(comm, {layout.rows, std::move(local)}, options)
                         : StoredMatrix::from_placed(comm, {layout, std::move(local)}, options.reproducible);
  if (plans_again) {
    make_refillable(*matrix, given, triplets.values);
  } else if (options.refillable) {
    matrix->refill_routes = std::move(routes);
  }
  return matrix;
}

}  // namespace

std::shared_ptr<StoredMatrix> assemble(Comm& comm, int64_t rows, int64_t cols, const Triplets& triplets,
                                       const MatrixOptions& options) {
  check_assembly(comm, rows, cols, triplets, options);
  return assemble_checked(comm, rows, cols, triplets, options, nullptr);
}

// A refill needs each triplet's own place, and a reproducible sum needs all its terms at once.
Assembler::Assembler(Channel channel, int64_t rows, int64_t cols, mpimgr_type value_type,
                     const MatrixOptions& options)
    : channel_(std::move(channel)),
      serial_(comm().channels),
      rows_(rows),
      cols_(cols),
      value_type_(value_type),
      options_(options),
      triplets_(std::in_place, rows, cols, value_type, !options.refillable && !options.reproducible) {}

std::shared_ptr<Assembler> Assembler::create(Comm& comm, int64_t rows, int64_t cols, mpimgr_type value_type,
                                             const MatrixOptions& options) {
  check_assembly(comm, rows, cols, {.format = {.value_type = value_type}}, options);
  const Channel channel(comm);
  std::shared_ptr<Assembler> made;
  together(comm,
           [&] { made = std::make_shared<Assembler>(Assembler(channel, rows, cols, value_type, options)); });
  return made;
}

void Assembler::require_usable() const {
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (...) {
    const Failure earlier = current_failure();
    fail(earlier.status, "rank ", comm().rank(), " failed to add an earlier batch: ", earlier.message);
  }
  if (!triplets_) fail(MPIMGR_ERR_STATE, "the assembler has already been finished");
}

void Assembler::add(const Triplets& batch) {
  require_usable();
  try {
    validate(batch, rows_, cols_);
    triplets_->add(batch);
  } catch (...) {
    note_failure();
    throw;
  }
}

void Assembler::cancel(const char* reason) {
  try {
    fail(MPIMGR_ERR_ARGUMENT, reason);
  } catch (...) {
    note_failure();
  }
}

void Assembler::note_failure() {
  if (!failure_) failure_ = std::current_exception();
  triplets_.reset();
}

std::shared_ptr<StoredMatrix> Assembler::finish() {
  std::optional<TripletList> list;
  together(comm(), [&] {
    require_usable();
    list = std::exchange(triplets_, std::nullopt);
  });
  return assemble_checked(comm(), rows_, cols_, list->view(), options_, &*list);
}

}  // namespace mpimgr::core
