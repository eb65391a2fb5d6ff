#include "sparse/generate.hpp"

#include <array>
#include <numbers>

#include "base/function_ref.hpp"
#include "base/mix.hpp"
#include "base/scalar.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {
namespace {

using Value = std::complex<double>;

// Uniform in [-1, 1), in both parts.
Value random_value(std::uint64_t counter) {
  const auto uniform = [](std::uint64_t n) { return static_cast<double>(mix(n) >> 11U) * 0x1p-52 - 1; };
  return {uniform(2 * counter), uniform(2 * counter + 1)};
}

// Writes elements of arrays whose types are known only at run time.
class Writer {
 public:
  explicit Writer(const CsrFormat& format) : format_(format) {}

  void index(std::byte* array, int64_t k, int64_t index) const {
    if (format_.index_type == MPIMGR_INT32) {
      reinterpret_cast<int32_t*>(array)[k] = static_cast<int32_t>(index + format_.base);
    } else {
      reinterpret_cast<int64_t*>(array)[k] = index + format_.base;
    }
  }

  void value(std::byte* array, int64_t k, Value value) const {
    with_value_type(format_.value_type, [&]<class V>(V) {
      if constexpr (is_complex<V>) {
        reinterpret_cast<V*>(array)[k] = V(value);
      } else {
        reinterpret_cast<V*>(array)[k] = V(value.real());
      }
    });
  }

 private:
  CsrFormat format_;
};

// visit_row(row, emit) calls emit(column, value) for each entry of a row. `value` is a function, so that
// counting the entries does not compute them.
template <class VisitRow>
Csr by_rows(int64_t rows, int64_t entries, CsrFormat format, const VisitRow& visit_row) {
  Csr csr(rows, rows, entries, format);
  const Writer write(format);
  int64_t offset = 0;
  for (int64_t row = 0; row < rows; ++row) {
    write.index(csr.writable_offsets(), row, offset);
    visit_row(row, [&](int64_t, const auto&) { ++offset; });
  }
  write.index(csr.writable_offsets(), rows, offset);
  for_row_shares(csr, threads_for(entries, entries_a_thread), [&](Range range) {
    int64_t k = csr.offset(range.first);
    for (int64_t row = range.first; row < range.last; ++row) {
      visit_row(row, [&](int64_t column, const auto& value) {
        write.index(csr.writable_columns(), k, column);
        write.value(csr.writable_values(), k++, value());
      });
    }
  });
  return csr;
}

// Calls visit(column) for the 27 points round a point of a cube of n^3, itself included, in rising order.
template <class Visit>
void for_neighbours(int64_t n, int64_t point, const Visit& visit) {
  const auto near = [=](int64_t at) { return Range{std::max<int64_t>(at - 1, 0), std::min(at + 2, n)}; };
  const Range zs = near(point / (n * n)), ys = near(point / n % n), xs = near(point % n);
  for (int64_t z = zs.first; z < zs.last; ++z) {
    for (int64_t y = ys.first; y < ys.last; ++y) {
      for (int64_t x = xs.first; x < xs.last; ++x) visit((z * n + y) * n + x);
    }
  }
}

// The pattern of the 27-point stencil, with the values value_at(row, column).
Csr on_cube(int64_t n, CsrFormat format, FunctionRef<Value(int64_t, int64_t)> value_at) {
  const int64_t pairs = 3 * n - 2;
  return by_rows(n * n * n, pairs * pairs * pairs, format, [=](int64_t row, const auto& emit) {
    for_neighbours(n, row, [&](int64_t column) { emit(column, [&] { return value_at(row, column); }); });
  });
}

// Minus a weight in [0.1, 1) off the diagonal, and on it the row's weights plus `excess`.
Csr weighted_laplacian(int64_t n, bool symmetric, double excess, CsrFormat format) {
  const auto weight = [=](int64_t row, int64_t column) {
    if (symmetric && column < row) std::swap(row, column);
    return 0.55 + 0.45 * random_value(std::uint64_t(row) * n * n * n + column).real();
  };
  return on_cube(n, format, [=](int64_t row, int64_t column) {
    if (row != column) return Value(-weight(row, column));
    double sum = 0;
    for_neighbours(n, row, [&](int64_t other) { sum += other == row ? 0 : weight(row, other); });
    return Value(sum + excess);
  });
}

// A row is a state, with one bit a qubit. Bond b joins qubits b and b + 1, round the ring.
Csr spin(int64_t qubits, CsrFormat format) {
  const int64_t states = int64_t{1} << qubits, exchanges = qubits > 1 ? qubits * states / 2 : 0;
  return sort_and_sum(
      by_rows(states, states * (qubits + 1) + exchanges, format, [=](int64_t state, const auto& emit) {
        double diagonal = 0;
        for (int64_t qubit = 0; qubit < qubits; ++qubit) {
          const int64_t bit = int64_t{1} << qubit, bond = bit | (qubit + 1 < qubits ? 2 * bit : 1);
          const bool aligned = (state & bond) == 0 || (state & bond) == bond;
          diagonal += aligned ? 0.25 : -0.25;
          if (!aligned) emit(state ^ bond, [] { return 0.5; });
          emit(state ^ bit, [] { return 0.3; });
        }
        emit(state, [=] { return diagonal; });
      }));
}

Csr rmat(int64_t levels, CsrFormat format) {
  const int64_t rows = int64_t{1} << levels, draws = 14 * rows;
  // Seen as one row, the draws have their sizes checked and their arrays made by Csr.
  Csr drawn(1, rows, draws, format);
  Bytes drawn_rows(draws * index_size(format.index_type));
  const Writer write(format);
  for_shares(draws, threads_for(draws, entries_a_thread), [&](Range mine) {
    for (int64_t k = mine.first; k < mine.last; ++k) {
      // Each level takes 16 random bits to choose a quadrant.
      constexpr auto odds = [](double share) { return static_cast<std::uint64_t>(share * 65536); };
      std::uint64_t bits = 0, counter = mix(~std::uint64_t(k));
      int64_t row = 0, column = 0;
      for (int64_t level = 0; level < levels; ++level, bits >>= 16U) {
        if (level % 4 == 0) bits = mix(counter++);
        const std::uint64_t draw = bits & 0xffffU;
        const int quadrant = int{draw >= odds(0.57)} + int{draw >= odds(0.76)} + int{draw >= odds(0.95)};
        row = 2 * row + quadrant / 2;
        column = 2 * column + quadrant % 2;
      }
      write.index(drawn_rows.data(), k, row);
      write.index(drawn.writable_columns(), k, column);
      write.value(drawn.writable_values(), k, random_value(k));
    }
  });
  const Triplets triplets{draws, drawn_rows.data(), drawn.columns(), drawn.values(), format};
  return from_triplets(rows, rows, {&triplets, 1}, format);
}

// What crosses a face in the direction of an axis.
struct Face {
  double conductance, flow = 0;
};

// Finite volumes on a square or a cube of n cells a side, with u = 0 in the cells beyond the walls. The last
// axis varies fastest. face(cell, other, axis) is for the face of a cell towards another, which at a wall is
// the cell itself; the flow is differenced upwind.
template <class FaceOf>
Csr finite_volumes(int64_t n, int axes, CsrFormat format, const FaceOf& face) {
  const int64_t cells = axes == 2 ? n * n : n * n * n;
  return by_rows(cells, (2 * axes + 1) * cells - 2 * axes * (cells / n), format,
                 [=](int64_t cell, const auto& emit) {
                   const auto neighbour = [=](int axis, int side) {
                     const int64_t stride = axis == axes - 1   ? 1
                                            : axis == axes - 2 ? n
                                                               : n * n,
                                   at = cell / stride % n + side;
                     return at >= 0 && at < n ? cell + side * stride : cell;
                   };
                   const auto link = [=](int axis, int side) {
                     const Face across = face(cell, neighbour(axis, side), axis);
                     return across.conductance + std::max(-side * across.flow, 0.0);
                   };
                   const auto emit_side = [&](int axis, int side) {
                     if (neighbour(axis, side) != cell)
                       emit(neighbour(axis, side), [=] { return -link(axis, side); });
                   };
                   for (int axis = 0; axis < axes; ++axis) emit_side(axis, -1);
                   emit(cell, [=] {
                     double sum = 0;
                     for (int axis = 0; axis < axes; ++axis) sum += link(axis, -1) + link(axis, 1);
                     return sum;
                   });
                   for (int axis = axes - 1; axis >= 0; --axis) emit_side(axis, 1);
                 });
}

Csr jumps(int64_t n, CsrFormat format) {
  const auto resistance = [=](int64_t cell) {
    const int64_t block = (cell / n / n / 5 * n + cell / n % n / 5) * n + cell % n / 5;
    return std::pow(10.0, -3 - 3 * random_value(block).real());
  };
  return finite_volumes(n, 3, format, [=](int64_t cell, int64_t other, int) {
    return Face{2 / (resistance(cell) + resistance(other))};
  });
}

Csr wind(int64_t n, CsrFormat format) {
  return finite_volumes(n, 2, format, [=](int64_t cell, int64_t, int axis) {
    const auto angle = [=](int64_t at) {
      return std::numbers::pi * (static_cast<double>(at) + 0.5) / static_cast<double>(n);
    };
    const double x = angle(cell / n), y = angle(cell % n);
    return Face{1, axis == 0 ? 5 * std::sin(x) * std::cos(y) : -5 * std::cos(x) * std::sin(y)};
  });
}

// Trilinear elements on a grid are products of linear ones, and so are their integrals.
Csr beam(int64_t n, CsrFormat format) {
  using Node = std::array<int64_t, 3>;
  const Node last{6 * n, n, n};
  // Of the derivative of p's function along axis a, times that of q's along b.
  const auto integral = [=](const Node& p, const Node& q, int a, int b) {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double below = p[axis] > 0 ? 1 : 0, above = p[axis] < last[axis] ? 1 : 0;
      const auto step = static_cast<double>(q[axis] - p[axis]);
      if (axis == a && axis == b) {
        product *= step == 0 ? below + above : -1;
      } else if (axis == a || axis == b) {
        product *= step == 0 ? (below - above) / 2 : (axis == a ? -step : step) / 2;
      } else {
        product *= step == 0 ? (below + above) / 3 : 1.0 / 6;
      }
    }
    return product;
  };
  const auto stiffness = [=](const Node& p, const Node& q, int a, int b) {
    constexpr double poisson = 0.3, shear = 1 / (2 + 2 * poisson),
                     lame = 2 * shear * poisson / (1 - 2 * poisson);
    if ((p[0] == 0 || q[0] == 0) && (p != q || a != b)) return 0.0;
    const double gradients = a == b ? integral(p, q, 0, 0) + integral(p, q, 1, 1) + integral(p, q, 2, 2) : 0;
    return lame * integral(p, q, a, b) + shear * (integral(p, q, b, a) + gradients);
  };
  const int64_t side = n + 1, pairs = 3 * n + 1;
  return by_rows(3 * (6 * n + 1) * side * side, 9 * (18 * n + 1) * pairs * pairs, format,
                 [=](int64_t row, const auto& emit) {
                   const Node p{row / 3 / side / side, row / 3 / side % side, row / 3 % side};
                   for (int way = 0; way < 27; ++way) {
                     const Node q{p[0] + way / 9 - 1, p[1] + way / 3 % 3 - 1, p[2] + way % 3 - 1};
                     if (std::ranges::min(q) < 0 || !std::ranges::equal(q, last, std::less_equal())) continue;
                     for (int b = 0; b < 3; ++b)
                       emit(3 * ((q[0] * side + q[1]) * side + q[2]) + b,
                            [=] { return stiffness(p, q, static_cast<int>(row % 3), b); });
                   }
                 });
}

}  // namespace

Csr generate(std::string_view kind, int64_t size, CsrFormat format) {
  const bool by_bits = kind == "spin" || kind == "rmat";
  constexpr std::array others{"square", "cube",    "jumps", "layers",    "wind",
                              "beam",   "stencil", "fem",   "diffusion", "flow"};
  require(
      by_bits || std::ranges::count(others, kind) > 0, "kind is '", kind,
      "', but must be square, cube, jumps, layers, wind, beam, stencil, fem, diffusion, flow, spin or rmat");
  const int64_t largest = by_bits ? 48 : 1 << 16;  // Far past any memory, and short of overflow.
  require(size >= 1 && size <= largest, "size is ", size, ", but for ", kind, " must be from 1 to ", largest);
  if (kind == "spin") return spin(size, format);
  if (kind == "rmat") return rmat(size, format);
  if (kind == "jumps") return jumps(size, format);
  if (kind == "wind") return wind(size, format);
  if (kind == "beam") return beam(size, format);
  if (kind == "square" || kind == "cube" || kind == "layers") {
    const double along_last = kind == "layers" ? 1000 : 1;
    return finite_volumes(size, kind == "square" ? 2 : 3, format,
                          [=](int64_t, int64_t, int axis) { return Face{axis == 2 ? along_last : 1}; });
  }
  if (kind == "diffusion") return weighted_laplacian(size, true, 0.001, format);
  if (kind == "flow") return weighted_laplacian(size, false, 0.01, format);
  if (kind == "stencil")
    return on_cube(size, format, [](int64_t row, int64_t column) { return Value(row == column ? 26 : -1); });
  return on_cube(size, format, [=](int64_t row, int64_t column) {
    return random_value(std::uint64_t(row) * size * size * size + column);
  });
}

}  // namespace mpimgr::core
