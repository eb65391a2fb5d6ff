// A structured grid, cut into one box a rank; c/domain.h has the contracts. Indices count from 0.
#pragma once

#include <mpimgr/c/stencil.h>

#include <mpimgr/cpp/checkpoint.hpp>
#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/convergence.hpp>
#include <mpimgr/cpp/lengths.hpp>
#include <mpimgr/cpp/overlap.hpp>
#include <numeric>

namespace mpimgr {

class Domain;
template <class Value>
class Matrix;
template <class Value>
class Solver;

// How a grid is cut and padded, as in `{.halo = 2, .periodic = {true, false}, .corners = true}`. They are the
// same on all ranks. A list other than `slabs` is empty, or has one entry a dimension.
struct DomainOptions {
  int32_t halo = 1;                 // The cells of padding on every side. Zero means none.
  std::vector<bool> periodic = {};  // Which dimensions wrap round. Default: none.
  bool corners = false;             // The halo's edges and corners are exchanged, and not only its faces.
  bool column_major = false;        // The first index is the fastest, in place of the last.
  std::vector<int32_t> halos = {};  // A width for each dimension, in place of `halo`.
  std::vector<int32_t> ranks = {};  // The ranks along each dimension. Zeros are chosen.
  std::vector<int64_t> slabs = {};  // The cells of the ranks[0] slabs, then of the ranks[1], and so on.
  const Domain* like = nullptr;     // In place of those two, a domain whose cuts this one shares.
};

// Several fields of one type, which travel together: `domain.halo(mpimgr::Fields(u, v, w))`.
template <class T, std::size_t Count>
struct Fields : std::array<std::span<T>, Count> {
  // It borrows them.
  template <Fillable... Ranges>
  explicit Fields(Ranges&&... fields) : std::array<std::span<T>, Count>{std::span<T>(fields)...} {}
};
template <FlatRange First, class... Rest>
Fields(First&&, Rest&&...) -> Fields<detail::Element<First>, 1 + sizeof...(Rest)>;

// It can be moved, not copied. A field is your own contiguous range of padded_size() flat elements: this
// rank's box with the halo round it. MPI never holds one, and destroying the domain cancels what was begun,
// so the two may be destroyed in any order.
class Domain {
 public:
  // One number a dimension.
  using Shape = std::vector<int64_t>;

  // Collective set-up. `shape` has the cells along each of 1 to 8 dimensions.
  Domain(const Comm& comm, const Shape& shape, const DomainOptions& options = {})
      : handle_(create(comm, shape, options)) {
    comm.together("Domain", [&] {
      comm_ = Comm(detail::query(mpimgr_domain_comm, handle()));
      shape_ = start_ = count_ = padded_ = ranks_ = shape;
      check(mpimgr_domain_box(handle(), dimensions(), start_.data(), count_.data()));
      check(mpimgr_domain_shapes(handle(), dimensions(), nullptr, padded_.data(), ranks_.data()));
      column_major_ = options.column_major;
    });
  }

  // Local. The whole grid, and the ranks along each of its dimensions.
  int32_t dimensions() const { return static_cast<int32_t>(shape_.size()); }
  const Shape& shape() const { return shape_; }
  const Shape& ranks() const { return ranks_; }
  // Local. This rank's box has count()[d] cells from start()[d]. It may be empty.
  const Shape& start() const { return start_; }
  const Shape& count() const { return count_; }
  // Local. The shape of a field on this rank, and its length.
  const Shape& padded_shape() const { return padded_; }
  int64_t padded_size() const { return cells_in(padded_); }
  // Local. Where the grid's cell (i, j, ...) lies in a field: `u[domain.index(i, j)]`. The halo's cells
  // continue the box's numbers, also past a periodic edge. A cell outside the padded box is an ArgumentError.
  // An inner loop is faster if it steps from the index of a row's first cell.
  template <std::integral... Coordinates>
  int64_t index(Coordinates... coordinates) const {
    constexpr size_t given = sizeof...(Coordinates);
    const std::array<int64_t, given> cell{static_cast<int64_t>(coordinates)...};
    if (given != shape_.size()) detail::check_lengths("Domain::index", {{"the cell", given, dimensions()}});
    int64_t place = 0;
    for (size_t k = 0; k < given; ++k) {
      const size_t d = column_major_ ? given - 1 - k : k;
      const int64_t first = start_[d] - (padded_[d] - count_[d]) / 2;
      if (cell[d] < first || cell[d] >= first + padded_[d]) raise_outside(d, cell[d], first);
      place = place * padded_[d] + (cell[d] - first);
    }
    return place;
  }
  // Local. The ranks that it was made on, and the C handle.
  const Comm& comm() const { return comm_; }
  mpimgr_domain* handle() const { return handle_.get(); }

  // Collective. Fills the halo of one field, or of Fields, from the cells' owners. Halo cells past an edge
  // that is not periodic are left alone. It calls meanwhile() while the messages travel. If that throws, the
  // exchange is cancelled on this rank without waiting, and the domain can be used again.
  template <Fillable Field, std::invocable Work = detail::NoWork>
  void halo(Field&& field, Work&& meanwhile = {}) {
    begin("Domain::halo", fields_of(field), mpimgr_domain_begin_halo);
    detail::end_after(meanwhile, handle(), mpimgr_domain_end_halo, mpimgr_domain_cancel_halo);
  }
  // Collective. The reverse: combines the halo into the cells' owners by `op`, in rank order. The halo keeps
  // its values.
  template <Fillable Field, class O = OpId, std::invocable Work = detail::NoWork>
  void reduce(Field&& field, const O& op = sum, Work&& meanwhile = {}) {
    using Cell = typename decltype(fields_of(field))::value_type::element_type;
    begin("Domain::reduce", fields_of(field), mpimgr_domain_begin_reduce,
          detail::op_for_exchange<Cell>(comm_.handle(), "Domain::reduce", op).id());
    detail::end_after(meanwhile, handle(), mpimgr_domain_end_halo, mpimgr_domain_cancel_halo);
  }

  // Collective set-up. The whole field without padding on the root, and nothing elsewhere.
  template <FlatRange Field>
  std::vector<detail::Element<Field>> gather(const Field& field, int root = 0) const {
    const mpimgr_type type = agreed_type("Domain::gather", field);
    auto whole = comm_.together("Domain::gather", [&] {
      return std::vector<detail::Element<Field>>(comm_.rank() == root ? cells_in(shape_) : 0);
    });
    check(mpimgr_domain_gather(handle(), std::data(field), whole.data(), type, root));
    return whole;
  }
  // Collective set-up. The reverse, which leaves the halo alone. `whole` is read on the root only.
  template <FlatRange Whole, FlatRange Field>
    requires Fillable<Field> && std::same_as<detail::Element<Whole>, detail::Element<Field>>
  void scatter(const Whole& whole, Field&& field, int root = 0) const {
    const mpimgr_type type = agreed_type("Domain::scatter", field);
    comm_.together("Domain::scatter", [&] {
      if (comm_.rank() == root)
        detail::check_lengths("Domain::scatter", {{"whole", std::size(whole), cells_in(shape_)}});
    });
    check(mpimgr_domain_scatter(handle(), std::data(whole), std::data(field), type, root));
  }

  // Collective set-up. Writes the field without its padding as one .npy file, whole or not at all.
  template <FlatRange Field>
  void write(const Field& field, const std::string& path) const {
    check(mpimgr_domain_write(handle(), std::data(field), agreed_type("Domain::write", field), path.c_str()));
  }
  // Collective set-up. Reads the box from such a file, whatever number of ranks wrote it, and leaves the halo
  // alone. A file of another shape or type is a FormatError.
  template <FlatRange Field>
    requires Fillable<Field>
  void read(Field&& field, const std::string& path) const {
    check(mpimgr_domain_read(handle(), std::data(field), agreed_type("Domain::read", field), path.c_str()));
  }

  // Collective set-up. Writes padded fields and numbers as one VTKHDF file, whole or not at all, as in
  // `save(path, {{"p", p}, {"v", v}}, {{"step", 7}})`. `origin` is the first cell's lower corner.
  void save(const std::string& path, const SavedFields& fields, const NamedNumbers& numbers = {},
            const std::vector<double>& origin = {}, const std::vector<double>& spacing = {}) const {
    comm_.together("Domain::save", [&] {
      if (!origin.empty()) detail::check_lengths("Domain::save", {{"origin", origin.size(), dimensions()}});
      if (!spacing.empty())
        detail::check_lengths("Domain::save", {{"spacing", spacing.size(), dimensions()}});
    });
    check(mpimgr_domain_save(
        handle(), path.c_str(), detail::state_of(comm_, "Domain::save", fields, numbers).get(),
        origin.empty() ? nullptr : origin.data(), spacing.empty() ? nullptr : spacing.data()));
  }
  // Collective set-up. Fills the boxes of the fields from such a file, and returns its numbers. A missing
  // name or another shape is a FormatError, and leaves all fields as they were.
  NamedNumbers load(const std::string& path, const LoadedFields& fields) const {
    const detail::OwnedState state = detail::state_of(comm_, "Domain::load", fields);
    check(mpimgr_domain_load(handle(), path.c_str(), state.get()));
    return detail::numbers_of(comm_, "Domain::load", state.get());
  }

  // Collective set-up. The matrix of a stencil, whose vectors are the boxes without padding. There is a
  // coefficient for each offset, or that many for each cell of the box; Matrix::refill takes the same.
  template <FlatRange Coefficients, class Value = detail::Element<Coefficients>>
  Matrix<Value> stencil_matrix(const std::vector<std::vector<int32_t>>& offsets,
                               const Coefficients& coefficients, bool reproducible = false) const {
    const std::vector<int32_t> steps = comm_.together("Domain::stencil_matrix", [&] {
      std::vector<int32_t> joined;
      for (const std::vector<int32_t>& offset : offsets) {
        detail::check_lengths("Domain::stencil_matrix", {{"an offset", offset.size(), dimensions()}});
        joined.insert(joined.end(), offset.begin(), offset.end());
      }
      return joined;
    });
    mpimgr_matrix_options options{};
    options.size = sizeof options;
    options.reproducible = reproducible ? 1 : 0;
    return Matrix<Value>(detail::query(mpimgr_domain_stencil_matrix, handle(), steps.data(),
                                       static_cast<int32_t>(offsets.size()), std::data(coefficients),
                                       std::ssize(coefficients), type_of<Value>(), &options));
  }
  // Collective set-up. Solver::solve for padded fields. The box of x holds the first guess.
  template <class Value>
  Convergence solve(Solver<Value>& solver, std::type_identity_t<std::span<const Value>> b,
                    std::type_identity_t<std::span<Value>> x) const {
    detail::agree_on_lengths(comm_.handle(), "Domain::solve",
                             {{"b", b.size(), padded_size()}, {"x", x.size(), padded_size()}});
    check(detail::reporting(solver.convergence_, [&](auto* report) {
      return mpimgr_domain_solve(handle(), solver.handle(), b.data(), x.data(), report);
    }));
    return solver.convergence();
  }

 private:
  static int64_t cells_in(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  }

  static mpimgr_domain* create(const Comm& comm, const Shape& shape, const DomainOptions& options) {
    std::vector<int32_t> periodic, halos;
    comm.together("Domain", [&] {
      const auto check_unless_empty = [](const char* name, const auto& list, int64_t length) {
        if (!list.empty()) detail::check_lengths("Domain", {{name, list.size(), length}});
      };
      check_unless_empty("periodic", options.periodic, std::ssize(shape));
      check_unless_empty("halos", options.halos, std::ssize(shape));
      check_unless_empty("ranks", options.ranks, std::ssize(shape));
      check_unless_empty("slabs", options.slabs,
                         std::accumulate(options.ranks.begin(), options.ranks.end(), int64_t{0}));
      periodic.assign(options.periodic.begin(), options.periodic.end());
      halos = options.halos;
      if (halos.empty() && options.halo == 0) halos.resize(shape.size());
    });
    const auto or_null = [](const auto& list) { return list.empty() ? nullptr : list.data(); };
    mpimgr_domain_options fields{};
    fields.size = sizeof fields;
    fields.halo = options.halo;
    fields.periodic = or_null(periodic);
    fields.corners = options.corners ? 1 : 0;
    fields.column_major = options.column_major ? 1 : 0;
    fields.halos = or_null(halos);
    fields.ranks = or_null(options.ranks);
    fields.slabs = or_null(options.slabs);
    fields.like = options.like != nullptr ? options.like->handle() : nullptr;
    return detail::query(mpimgr_domain_create, comm.handle(), static_cast<int32_t>(shape.size()),
                         shape.data(), &fields);
  }

  template <class Field>
  mpimgr_type agreed_type(const char* call, const Field& field) const {
    return comm_.together(call, [&] {
      detail::check_lengths(call, {{"field", std::size(field), padded_size()}});
      return type_of<detail::Element<Field>>();
    });
  }

  [[noreturn, gnu::cold]] void raise_outside(size_t dimension, int64_t coordinate, int64_t first) const {
    throw ArgumentError("Domain::index: coordinate " + std::to_string(dimension) + " is " +
                        std::to_string(coordinate) + ", but this rank's padded box reaches from " +
                        std::to_string(first) + " to " + std::to_string(first + padded_[dimension] - 1));
  }

  template <class Field>
  static auto fields_of(Field& field) {
    if constexpr (FlatRange<Field>) {
      return Fields(field);
    } else {
      return field;
    }
  }
  template <class T, std::size_t Count, class Begin, class... Op>
  void begin(const char* call, const Fields<T, Count>& fields, Begin c_begin, Op... op) {
    std::array<void*, Count> addresses{};
    for (std::size_t k = 0; k < Count; ++k) {
      detail::require_lengths(comm_.handle(), call, {{"field", fields[k].size(), padded_size()}}, false);
      addresses[k] = fields[k].data();
    }
    check(c_begin(handle(), Count, addresses.data(), type_of<T>(), op...));
  }

  detail::Owned<mpimgr_domain, mpimgr_domain_free> handle_;
  Comm comm_;
  Shape shape_, start_, count_, padded_, ranks_;
  bool column_major_ = false;
};

}  // namespace mpimgr

template <class T, std::size_t Count>
inline constexpr bool std::ranges::enable_borrowed_range<mpimgr::Fields<T, Count>> = true;
