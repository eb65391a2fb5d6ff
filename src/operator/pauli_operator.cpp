#include "operator/pauli_operator.hpp"

#include <map>
#include <numeric>

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "operator/pauli_sum.hpp"
#include "operator/sector_sum.hpp"

namespace mpimgr::core {
namespace {

bool is_identity_word(PauliWord word) { return word.flips == 0 && word.signs == 0; }

// The words that flip the same bits. Together they give one entry of each row.
struct FlipGroup {
  // Entry (state, state ^ flips).
  Scalar entry(std::uint64_t state) const {
    Scalar sum;
    for (const auto& [signs, weight] : weights) sum += pauli_sign(state & signs) * weight;
    return sum;
  }

  std::uint64_t flips = 0;
  std::vector<std::pair<std::uint64_t, Scalar>> weights;  // By signs.
};

std::vector<FlipGroup> flip_groups(std::span<const PauliWord> words, std::span<const Scalar> coefficients) {
  std::map<std::uint64_t, std::map<std::uint64_t, Scalar>> by_flips;
  for (size_t k = 0; k < words.size(); ++k)
    by_flips[words[k].flips][words[k].signs] += words[k].weight(coefficients[k]);
  std::vector<FlipGroup> groups;
  groups.reserve(by_flips.size());
  for (const auto& [flips, weights] : by_flips) groups.push_back({flips, {weights.begin(), weights.end()}});
  return groups;
}

// A flip keeps the number of ones if the Zs of the flipped qubits add up to 0. So a group keeps every sector
// if its product with that sum, which is again a sum of words, vanishes.
bool keeps_every_sector(const FlipGroup& group, double rounding) {
  std::map<std::uint64_t, Scalar> product;
  for (const auto& [signs, weight] : group.weights) {
    for (std::uint64_t bits = group.flips; bits != 0; bits &= bits - 1)
      product[signs ^ (bits & -bits)] += weight;
  }
  return std::ranges::all_of(product, [&](const auto& term) { return std::abs(term.second) <= rounding; });
}

}  // namespace

std::shared_ptr<PauliOperator> PauliOperator::make(Comm& comm, const Given& given) {
  const PauliBasis basis(given.qubits, given.ones);
  std::vector<PauliWord> words;
  std::optional<Space> space;
  std::array agreed{Agreed{"qubits", given.qubits},
                    Agreed{"ones", given.ones.value_or(-1)},
                    Agreed{"terms", given.terms},
                    agreed_type("value_type", given.type),
                    Agreed{"options->reproducible", given.reproducible},
                    Agreed{"the checksum of the words", 0}};
  together(comm, agreed, [&] {
    words = read_pauli_words(given.qubits, given.terms, given.words, given.type);
    const int32_t ones = given.ones.value_or(0);
    require(ones >= 0 && ones <= given.qubits, "ones is ", ones, ", but must be from 0 to the ", given.qubits,
            " qubits");
    agreed.back().value = fingerprint_of(words);
    space.emplace(comm, Partition::uniform(basis.size(), comm.size()), given.type, given.reproducible);
    find_reduction(MPIMGR_INT64, MPIMGR_SUM);
  });
  const auto sum = given.ones ? make_sector_sum(*space, basis, std::move(words))
                              : PauliSum::make(*space, basis, std::move(words));
  sum->set_coefficients(given.coefficients, given.terms);
  return sum;
}

PauliOperator::PauliOperator(const Space& space, const PauliBasis& basis, std::vector<PauliWord> words)
    : Operator(space, space, space.comm().channels), basis_(basis), words_(std::move(words)) {}

void PauliOperator::set_coefficients(const void* coefficients, int64_t terms) {
  std::vector<Scalar> read;
  Forms forms;
  std::array agreed{Agreed{"the checksum of the coefficients", 0}};
  together(comm(), agreed, [&] {
    require(terms == std::ssize(words_), "terms is ", terms, ", but the sum has ", words_.size(), " words");
    read = read_pauli_coefficients(rows(), basis_.qubits(), words_, coefficients);
    agreed[0].value = fingerprint_of(read);
    if (basis_.ones()) require_kept_sector(read);
    forms = forms_of(read);
  });
  forms_ = std::move(forms);
  coefficients_ = std::move(read);
  constant_ = 0;
  for (size_t k = 0; k < words_.size(); ++k) constant_ += is_identity_word(words_[k]) ? coefficients_[k] : 0;
  note_new_values();
}

// A group that does not keep every sector may still keep this one, so it is tried on this rank's states.
void PauliOperator::require_kept_sector(std::span<const Scalar> coefficients) const {
  for (const FlipGroup& group : flip_groups(words_, coefficients)) {
    double rounding = 0;
    for (const auto& [signs, weight] : group.weights) rounding += 8 * rows().epsilon() * std::abs(weight);
    if (keeps_every_sector(group, rounding)) continue;
    std::uint64_t state = basis_.state_at(rows().owners().start(comm().rank()));
    for (int64_t i = 0; i < local_rows(); ++i, state = basis_.after(state)) {
      const std::uint64_t image = state ^ group.flips;
      if (basis_.contains(image) || std::abs(group.entry(image)) <= rounding) continue;
      size_t largest = 0;
      const auto size_of = [&](size_t k) {
        return words_[k].flips == group.flips ? std::abs(coefficients[k]) : -1;
      };
      for (size_t k = 0; k < words_.size(); ++k) largest = size_of(k) > size_of(largest) ? k : largest;
      fail(MPIMGR_ERR_ARGUMENT, "the sum leaves the sector: words[", largest, "], '",
           spelling_of(words_[largest], basis_.qubits()), "', takes a state with ", std::popcount(state),
           " ones to one with ", std::popcount(image), ", and the other words do not cancel that");
    }
  }
}

// Every word is Hermitian, and is symmetric unless it has an odd number of Ys.
PauliOperator::Forms PauliOperator::forms_of(const std::vector<Scalar>& coefficients) const {
  std::vector<Scalar> transposed = coefficients, adjoint = coefficients, varying = coefficients;
  for (size_t k = 0; k < words_.size(); ++k) {
    if (words_[k].count_y() % 2 != 0) transposed[k] = -transposed[k];
    adjoint[k] = std::conj(adjoint[k]);
    if (is_identity_word(words_[k])) varying[k] = 0;
  }
  Forms forms;
  forms[MPIMGR_PLAIN] = arrange(coefficients);
  const auto form_of = [&](const std::vector<Scalar>& changed) {
    return changed == coefficients ? forms[MPIMGR_PLAIN] : arrange(changed);
  };
  forms[MPIMGR_TRANSPOSE] = form_of(transposed);
  forms[MPIMGR_ADJOINT] = form_of(adjoint);
  forms.back() = form_of(varying);
  return forms;
}

// Imaginary parts may cancel, or be mere rounding.
std::optional<bool> PauliOperator::known_hermitian() const {
  return forms_[MPIMGR_ADJOINT] == forms_[MPIMGR_PLAIN] ? std::optional(true) : std::nullopt;
}

int64_t PauliOperator::bytes() const {
  int64_t total = scratch_bytes() + std::span(words_).size_bytes() + std::span(coefficients_).size_bytes() +
                  form().bytes();
  for (const auto& other : forms_) total += other == forms_[MPIMGR_PLAIN] ? 0 : other->bytes();
  return total;
}

Csr PauliOperator::entries(const Space& space) const {
  const std::vector<FlipGroup> groups = flip_groups(words_, coefficients_);
  // Calls visit(row, state, value) for a run of rows.
  const auto for_entries = [&](Range mine, const auto& visit) {
    std::uint64_t state = basis_.state_at(rows().owners().start(comm().rank()) + mine.first);
    for (int64_t row = mine.first; row < mine.last; ++row, state = basis_.after(state)) {
      for (const FlipGroup& group : groups) {
        if (!basis_.contains(state ^ group.flips)) continue;
        if (const Scalar value = group.entry(state); value != 0.0) visit(row, state ^ group.flips, value);
      }
    }
  };
  const int threads = threads_for(local_rows(), entries_a_thread / 8);
  Buffer<int64_t> next(local_rows() + 1, 0);
  for_shares(local_rows(), threads, [&](Range mine) {
    for_entries(mine, [&](int64_t row, std::uint64_t, Scalar) { ++next[row]; });
  });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
  const int64_t count = next[local_rows()];
  Csr csr(local_rows(), basis_.size(), count, {narrowest_index(basis_.size(), count), space.type(), 0});
  with_index_type(csr.index_type(), [&]<class I>(I) {
    std::ranges::transform(next, csr.writable_offsets<I>(), [](int64_t offset) { return I(offset); });
    for_shares(local_rows(), threads, [&](Range mine) {
      for_entries(mine, [&](int64_t row, std::uint64_t state, Scalar value) {
        csr.writable_columns<I>()[next[row]] = I(basis_.index_of(state));
        space.store(value, csr.writable_values() + next[row]++ * space.value_bytes());
      });
    });
  });
  return sort_and_sum(std::move(csr));
}

}  // namespace mpimgr::core
