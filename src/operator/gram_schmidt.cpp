#include "operator/gram_schmidt.hpp"

#include <cmath>

namespace mpimgr::core {

GramSchmidt::GramSchmidt(const Space& space, int64_t most, double negligible)
    : space_(space), negligible_(negligible), sums_(space, static_cast<int>(most + 1)) {
  vectors_.reserve(most + 1);
  lengths_.reserve(most);
  parts_.reserve(most);
  pending_.reserve(most);
  terms_.reserve(most + 1);
}

void GramSchmidt::start(void* w) {
  w_ = w;
  vectors_.clear();
  vectors_.push_back(w);
  lengths_.clear();
  parts_.clear();
}

void GramSchmidt::add(const void* vector, double length) {
  vectors_.push_back(const_cast<void*>(vector));  // It is only read.
  lengths_.push_back(length);
  parts_.push_back(0);
}

double GramSchmidt::finish() {
  return finish([&](std::span<const Term> terms) {
    space_.sweep([&](Range range) {
      space_.combine(range, w_, terms);
      measure(range);
    });
  });
}

double GramSchmidt::run(Operator* metric, void* product) {
  if (metric == nullptr) {
    space_.sweep([&](Range range) { measure(range); });
    return finish();
  }
  const auto measure_product = [&] {
    metric->multiply(w_, product, [&](Range range) { sums_.add_dots(0, range, vectors_, {&product, 1}); });
    metric->raise_failure();
  };
  measure_product();
  return finish([&](std::span<const Term> terms) {
    space_.sweep([&](Range range) { space_.combine(range, w_, terms); });
    measure_product();
  });
}

double GramSchmidt::finish(FunctionRef<void(std::span<const Term>)> again) {
  constexpr int most_rounds = 3;
  const auto count = static_cast<int>(parts_.size());
  for (int round = 0;; ++round) {
    sums_.reduce(count + 1);
    pending_.clear();
    const double squares = std::max(sums_.real(0), 0.0);
    if (round == 0) given_length_ = std::sqrt(squares);
    if (!std::isfinite(squares)) return squares;
    double overlap = 0;
    for (int i = 0; i < count; ++i) overlap += std::norm(sums_[i + 1] / lengths_[i]);
    if (overlap <= negligible_ * negligible_ * squares) return std::sqrt(squares);
    for (int i = 0; i < count; ++i) {
      pending_.push_back(sums_[i + 1] / lengths_[i]);
      parts_[i] += pending_[i];
    }
    // Where little cancels, one round is enough and Pythagoras gives the length.
    if (overlap <= squares / 2) return std::sqrt(squares - overlap);
    if (round == most_rounds) return 0;
    again(remainder(1));
  }
}

std::span<const Term> GramSchmidt::remainder(double factor) {
  terms_.clear();
  terms_.push_back({factor, w_});
  for (int64_t i = 0; i < pending_.size(); ++i)
    terms_.push_back({-factor / lengths_[i] * pending_[i], vectors_[i + 1]});
  return terms_;
}

}  // namespace mpimgr::core
