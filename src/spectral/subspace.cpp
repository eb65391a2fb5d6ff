#include "spectral/subspace.hpp"

#include <cmath>
#include <limits>

#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

int64_t projection_width(int64_t capacity) { return std::clamp<int64_t>(capacity / 3, 3, 8); }

}  // namespace

int64_t Subspace::vectors_for(const Eigenproblem& problem, int64_t capacity) {
  return capacity + 1 + (problem.mass != nullptr ? 2 : 1) * projection_width(capacity);
}

Subspace::Subspace(Eigenproblem& problem, int64_t capacity)
    : projected(capacity, capacity),
      gram(capacity, capacity),
      pairs(capacity),
      problem_(problem),
      space_(problem.space),
      capacity_(capacity),
      width_(projection_width(capacity)),
      vectors_(space_, vectors_for(problem, capacity),
               {.products = 2 * width_ * capacity, .rotated = capacity}),
      gram_schmidt_(space_, capacity, space_.epsilon()),
      sums_(space_, 3),
      factors_(2 * width_),
      products_(2 * width_ * capacity),
      histories_(capacity) {}

void Subspace::multiply_by_mass(const void* x, void* out) {
  if (problem_.mass == nullptr) return space_.combine(out, {{1, x}});
  problem_.mass->multiply(x, out, [&](Range range) { problem_.clear_fixed(range, out); });
  problem_.mass->raise_failure();
}

void Subspace::measure_problem() {
  Eigenpair random;
  problem_.fill_random(vectors_[0], 0);
  size = 0;
  prepare_next();
  measure_residual(vectors_[0], residual(), random);
  typical_value_ = random.value;
  problem_.spread = std::max(problem_.spread, 4 * random.residual);
  problem_.measure_rows(spare());
  problem_.norm = std::max(problem_.norm, problem_.largest_row);
  find_large_rows();
}

void Subspace::find_large_rows() {
  const double large = 1e3 * problem_.smallest_row;
  if (problem_.largest_row <= large || !problem_.k.has_diagonal()) return;
  together(space_.comm(), [&] { relaxation_ = WorkVectors(space_, 3); });
  problem_.k.diagonal(relaxation_[0]);
  space_.sweep([&](Range range) {
    problem_.weigh(range, relaxation_[1], relaxation_[0]);
    problem_.weigh(range, relaxation_[1], relaxation_[1]);
  });
  change_elements(space_, relaxation_[0], [&](int64_t i, Scalar entry) {
    return std::abs(element_of(space_, relaxation_[1], i).real()) > large ? problem_.sign / entry.real() : 0;
  });
}

double Subspace::prepare_next() {
  void* next = vectors_[size];
  next_length_ = problem_.k.norm(space_, next);
  require(std::isfinite(next_length_), "the matrix or its inverse times a finite vector is not finite");
  const double root = next_length_ > 0 ? 1 / std::sqrt(next_length_) : 0;
  space_.sweep([&](Range range) {
    space_.combine(range, next, {{root, next}});
    space_.combine(range, next, {{root, next}});
    problem_.clear_fixed(range, next);
  });
  return next_length_;
}

bool Subspace::append() {
  prepare_next();
  void* next = vectors_[appended_ = size];
  gram_schmidt_.start(next);
  for (int64_t i = 0; i < size; ++i) gram_schmidt_.add(vectors_[i]);
  left_ = gram_schmidt_.run(problem_.mass, spare()[0]);
  if (left_ <= 16 * space_.epsilon() * gram_schmidt_.given_length()) return false;
  const std::span unit = gram_schmidt_.remainder(1 / left_);
  space_.sweep([&](Range range) { space_.combine(range, next, unit); });
  ++size;
  return true;
}

// A random vector is made orthogonal to the others before it is smoothed, or else an inverse that is nearly
// singular would turn all of them one way. The caller's vectors get a little of those, since they may have
// nothing of an eigenvector that is wanted.
void Subspace::start(int64_t count, ApplyInverse inverse) {
  const auto append_random = [&] {
    for (int attempt = 0; attempt < 10; ++attempt) {
      problem_.fill_random(vectors_[size], ++seed_);
      if (append()) return;
    }
    fail(MPIMGR_ERR_ARGUMENT, "the mass matrix is not positive definite at this precision");
  };
  for (size = 0; size < count;) {
    append_random();
    for (int round = 0; round < 2; ++round) {
      multiply_by_mass(vectors_[--size], residual());
      inverse(residual(), vectors_[size]);
      if (!append()) append_random();
    }
  }
  if (!problem_.request.has_start) return;
  const double admixture = std::min(1e4 * problem_.request.tolerance, 1.0);
  for (size = 0; size < count;) {
    void* x = vectors_[size];
    if (size < problem_.request.count) {
      const void* given = problem_.start(size);
      gram_schmidt_.start(residual());
      space_.combine(residual(), {{1, given}});
      const double length = gram_schmidt_.run(problem_.mass, spare()[0]);
      if (std::isnormal(length)) space_.combine(x, {{admixture, x}, {1 / length, given}});
    }
    if (!append()) append_random();
  }
}

void Subspace::start_with_every_row() {
  Comm& comm = space_.comm();
  const auto global = [&](int64_t i) { return space_.owners().global(comm.rank(), i); };
  // In the order of the global rows, so that the result does not depend on their owners.
  Buffer<int64_t> mine;
  together(comm, [&] {
    for (int64_t i = 0; i < space_.local_size(); ++i) {
      if (!problem_.is_fixed(i)) mine.push_back(i);
    }
    std::ranges::sort(mine, {}, global);
  });
  const int64_t* next = mine.begin();
  for (size = 0; size < problem_.dimension; ++size) {
    void* x = vectors_[size];
    space_.combine(x, {});
    const int64_t offered = next != mine.end() ? global(*next) : std::numeric_limits<int64_t>::max();
    if (allreduce(comm, offered, MPIMGR_MIN) != offered) continue;
    space_.store(1, static_cast<std::byte*>(x) + *next * space_.value_bytes());
    problem_.weigh({*next, *next + 1}, x, x);
    ++next;
  }
}

void Subspace::rotate(const DenseMatrix& weights, int64_t first) {
  vectors_.rotate(vectors_.list(0, weights.rows), vectors_.list(first, weights.cols),
                  weights.elements.data());
}

void Subspace::project(int64_t first) {
  const VectorList room = vectors_.list(capacity_ + 1, vectors_.size() - capacity_ - 1);
  for (; first < size; first += width_) {
    const int64_t count = std::min(width_, size - first), rows = first + count;
    for (int64_t j = 0; j < count; ++j) {
      problem_.multiply(vectors_[first + j], factors_[j] = room[j]);
      factors_[count + j] = problem_.mass != nullptr ? room[width_ + j] : vectors_[first + j];
      if (problem_.mass != nullptr) multiply_by_mass(vectors_[first + j], factors_[count + j]);
    }
    vectors_.gram(vectors_.list(0, rows), VectorList(factors_).first(2 * count), products_.data());
    for (int64_t j = 0; j < 2 * count; ++j) {
      DenseMatrix& matrix = j < count ? projected : gram;
      const int64_t col = first + j % count;
      for (int64_t i = 0; i <= col; ++i) {
        const Scalar product = products_[i + j * rows];
        require(std::isfinite(std::abs(product)), "the matrix times a finite vector is not finite");
        matrix(i, col) = i == col ? product.real() : product;
        matrix(col, i) = std::conj(matrix(i, col));
      }
    }
  }
}

Subspace::Lengths Subspace::measure_residual(const void* x, void* r, Eigenpair& pair) {
  void* weighed = spare()[1];
  const void* mass_x = problem_.mass != nullptr ? spare()[0] : x;
  if (problem_.mass != nullptr) multiply_by_mass(x, spare()[0]);
  const auto take_dots = [&](Range range) {
    sums_.add_dot(0, range, x, r);
    sums_.add_dot(1, range, x, mass_x);
    if (problem_.mass == nullptr) return;
    problem_.weigh(range, weighed, mass_x);
    sums_.add_dot(2, range, weighed, weighed);
  };
  const RangeWork finished = take_dots;
  problem_.multiply(x, r, &finished);
  sums_.reduce(3);
  pair = {sums_.real(0) / sums_.real(1)};
  require(std::isfinite(pair.value), "the matrix times a finite vector is not finite");
  const Lengths lengths{std::sqrt(sums_.real(1)), std::sqrt(sums_.real(problem_.mass != nullptr ? 2 : 1))};
  if (problem_.mass == nullptr) weighed = r;
  space_.sweep([&](Range range) {
    space_.combine(range, r, {{1, r}, {-pair.value, mass_x}});
    problem_.weigh(range, weighed, r);
  });
  pair.residual = problem_.k.norm(space_, weighed) / lengths.weighed;
  return lengths;
}

// An error in a large row can rule the residual although it is too small for any projection to see. A step of
// Jacobi's method on those rows takes it out. True if that is so; `pair` is then that of relaxation_[1].
bool Subspace::relax_large_rows(const void* x, Eigenpair& pair, Lengths& lengths) {
  if (relaxation_.size() == 0 || pair.residual <= problem_.aimed_residual(pair.value)) return false;
  void* relaxed = relaxation_[1];
  space_.sweep([&](Range range) {
    space_.multiply_elements(range, relaxed, relaxation_[0], residual());
    sums_.add_dot(0, range, relaxed, relaxed);
    sums_.add_dot(1, range, x, x);
    space_.combine(range, relaxed, {{1, x}, {-1, relaxed}});
  });
  sums_.reduce(2);
  if (!(std::sqrt(sums_.real(0)) <= 8 * space_.epsilon() * std::sqrt(sums_.real(1)))) return false;
  Eigenpair better;
  const Lengths its_lengths = measure_residual(relaxed, relaxation_[2], better);
  if (!(better.residual < pair.residual)) return false;
  pair = better;
  lengths = its_lengths;
  return true;
}

Subspace::Progress Subspace::judge(int64_t k, void* x, bool final) {
  Lengths lengths = measure_residual(x, residual(), pairs[k]);
  const bool relaxed = relax_large_rows(x, pairs[k], lengths);
  problem_.spread = std::max(problem_.spread, std::abs(pairs[k].value - typical_value_));
  const Progress progress = progress_of(k, relaxed ? relaxation_[1] : x, lengths, final);
  if (relaxed && final && progress != Progress::going) space_.combine(x, {{1, relaxation_[1]}});
  return progress;
}

// A residual that only rounding excuses is accepted once it has stopped falling. That of a zero is accepted
// at once, since there may be more zeros than the block holds, and further steps would only mix them in.
Subspace::Progress Subspace::progress_of(int64_t k, const void* x, Lengths lengths, bool final) {
  constexpr int settled = 3, hopeless = 30;
  Eigenpair& pair = pairs[k];
  History& history = histories_[k];
  if (pair.residual <= problem_.aimed_residual(pair.value)) return Progress::converged;
  const bool falls = history.best < 0 || pair.residual < 0.8 * history.best;
  history.stalls = falls ? 0 : history.stalls + 1;
  if (falls) history.best = pair.residual;

  const double near_rounding = 1024 * space_.epsilon();
  if (pair.residual > near_rounding * problem_.norm) return Progress::going;
  if (final || pair.residual < history.scaled_at / 100 || pair.residual > 100 * history.scaled_at) {
    history.scale = problem_.rounding_scale(x, lengths.in_mass, lengths.weighed, spare());
    history.scaled_at = pair.residual;
  }
  pair.scale = history.scale;
  if (pair.residual <= problem_.allowed_residual(pair.value, pair.scale) &&
      (history.stalls >= settled || problem_.reported(pair).first == 0 ||
       pair.residual <= space_.epsilon() * pair.scale.product))
    return Progress::converged;
  const bool stuck = history.stalls >= hopeless && pair.residual <= near_rounding / 16 * pair.scale.product;
  return stuck ? Progress::stuck : Progress::going;
}

}  // namespace mpimgr::core
