#include "matrix/alike_sum.hpp"

#include <cmath>

#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

// A reproducible matrix is left out, since the ranks would decide on the signs of its zeros.
bool are_stored_alike(const StoredMatrix& x, const StoredMatrix& y) {
  const RankEntries &one = x.rank_entries(), &other = y.rank_entries();
  return !x.reproducible() && !y.reproducible() && x.layout().grid_cols == 1 && y.layout().grid_cols == 1 &&
         x.layout().rows == y.layout().rows && x.layout().cols == y.layout().cols &&
         one.owned->is_stored_like(*other.owned) && one.ghost->is_stored_like(*other.ghost) &&
         std::ranges::equal(one.ghost_numbers->columns(), other.ghost_numbers->columns());
}

std::array<Commit, 2> prepare_alike_sum(const Formula& formula, const RankEntries& result) {
  const RankEntries &a = formula.a->rank_entries(), &b = formula.b->rank_entries();
  const double alpha = formula.alpha.real(), beta = formula.beta.real();
  return {result.owned->prepare_sum({alpha, beta, *a.owned, *b.owned}),
          result.ghost->prepare_sum({alpha, beta, *a.ghost, *b.ghost})};
}

}  // namespace

bool is_alike_sum(const Formula& formula, const StoredMatrix& model) {
  const auto is_plain = [](Scalar factor) { return factor.imag() == 0 && std::abs(factor.real()) < 1e38; };
  if (formula.kind != Formula::Kind::sum || !is_plain(formula.alpha) || !is_plain(formula.beta)) return false;
  bool alike = false;
  together(formula.a->comm(),
           [&] { alike = are_stored_alike(*formula.a, model) && are_stored_alike(*formula.b, model); });
  return largest(formula.a->comm(), alike ? 0 : 1) == 0;
}

std::shared_ptr<StoredMatrix> make_alike_sum(const Formula& formula, const StoredMatrix& model) {
  const RankEntries& given = model.rank_entries();
  RankEntries made;
  together(formula.a->comm(), [&] {
    made = {given.type,
            given.owned_columns,
            given.ghost_numbers,
            given.owned->without_values(),
            given.ghost->without_values(),
            given.ghost_bits};
    for (const Commit& commit : prepare_alike_sum(formula, made)) commit();
  });
  return StoredMatrix::from_rank_entries(formula.a->comm(), model.layout(), std::move(made), false);
}

void renew_alike_sum(const Formula& formula, StoredMatrix& result) {
  std::array<Commit, 2> commits;
  together(result.comm(), [&] { commits = prepare_alike_sum(formula, result.rank_entries()); });
  result.change_entries([&] {
    for (const Commit& commit : commits) commit();
  });
  result.constraints.reset();
}

}  // namespace mpimgr::core
