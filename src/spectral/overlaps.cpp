#include "spectral/overlaps.hpp"

#include <cmath>

namespace mpimgr::core {

Overlaps::Overlaps(int64_t largest, std::span<const Eigenpair> known, double epsilon)
    : largest_(largest),
      height_(largest + 1 + std::ssize(known)),
      known_(known),
      epsilon_(epsilon),
      level_(100 * epsilon),
      dots_(height_ * (largest + 1), 0),
      rotated_(largest) {}

// What is taken from a vector is missing from the projected operator, and so ends up in the residuals.
void Overlaps::allow(double residual) { level_ = std::min(residual, std::sqrt(epsilon_)) / 16; }

Overlaps::Due Overlaps::extend(const double* projected, int64_t j, double beside, double norm) {
  const auto entry = [&](int64_t a, int64_t b) {
    return projected[std::min(a, b) + std::max(a, b) * largest_];
  };
  // The dot of vector i with vector j + 1, from its dot with the operator times vector j.
  const auto next_dot = [&](int64_t i, double dot, double noise) {
    for (int64_t k = 0; k <= j; ++k) dot -= entry(k, j) * at(i, k);
    dot += std::copysign(noise, dot);
    return std::abs(dot) < beside ? dot / beside : 1;
  };
  Due due = again_;
  for (int64_t i = 0; i <= j; ++i) {
    double dot = 0;
    for (int64_t k = 0; k <= j; ++k) dot += entry(k, i) * at(k, j);
    at(i, j + 1) = next_dot(i, dot, epsilon_ * norm);
    due.basis = due.basis || std::abs(at(i, j + 1)) > level_;
  }
  // A part along a known vector harms the rest only with its square.
  for (int64_t k = 0; k < std::ssize(known_); ++k) {
    const int64_t i = largest_ + 1 + k;
    at(i, j + 1) = next_dot(i, known_[k].value * at(i, j), known_[k].residual + epsilon_ * norm);
    due.known = due.known || at(i, j + 1) * at(i, j + 1) > level_;
  }
  again_ = {due.basis && !again_.basis, due.known && !again_.known};
  due.known = due.known || due.basis;
  if (due.basis) std::fill_n(&at(0, j + 1), j + 1, 0);
  if (due.known) std::fill_n(&at(0, j + 1) + largest_ + 1, known_.size(), 0);
  for (int64_t i = 0; i <= j; ++i) at(j + 1, i) = at(i, j + 1);
  at(j + 1, j + 1) = 0;
  return due;
}

void Overlaps::rotate(int64_t size, int64_t kept, const double* weights) {
  // Of one row or one column, whose elements lie `stride` apart.
  const auto rotate_line = [&](double* line, int64_t stride) {
    for (int64_t k = 0; k < kept; ++k) {
      rotated_[k] = 0;
      for (int64_t i = 0; i < size; ++i) rotated_[k] += weights[i + k * size] * line[i * stride];
    }
    for (int64_t k = 0; k < kept; ++k) line[k * stride] = rotated_[k];
    line[kept * stride] = line[size * stride];
  };
  for (int64_t i = 0; i < height_; ++i) rotate_line(&at(i, 0), height_);
  for (int64_t j = 0; j <= kept; ++j) rotate_line(&at(0, j), 1);
}

}  // namespace mpimgr::core
