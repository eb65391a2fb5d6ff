// Arrays whose elements may lie inside your structs, and points as the calls on particles take them.
#pragma once

#include <mpimgr/cpp/elements.hpp>

namespace mpimgr {

// One member of each struct of a range, which it borrows: `Members(particles, &Particle::position)`.
template <class T>
struct Members {
  // Local. The range is contiguous.
  template <std::ranges::contiguous_range Range, class Member, class Struct>
  Members(Range&& structs, Member Struct::* member)
      : first(std::ranges::empty(structs) ? nullptr : &(std::ranges::data(structs)->*member)),
        count(std::ranges::ssize(structs)),
        stride(sizeof(std::ranges::range_value_t<Range>)) {}
  // Local. The elements themselves.
  template <FlatRange Range>
  explicit Members(Range&& elements)
      : first(std::ranges::data(elements)), count(std::ranges::ssize(elements)), stride(sizeof(T)) {}

  // The member of the first struct.
  T* first;
  // How many there are, and the bytes from one to the next.
  std::int64_t count, stride;
};
template <class Range, class Member, class Struct>
Members(Range&& structs, Member Struct::* member)
    -> Members<std::remove_reference_t<decltype(std::ranges::data(structs)->*member)>>;
template <FlatRange Range>
Members(Range&& elements) -> Members<std::remove_pointer_t<decltype(std::ranges::data(elements))>>;

namespace detail {

template <class T>
concept Point = std::same_as<std::remove_const_t<T>, double> ||
                (std::ranges::range<T> && std::same_as<std::ranges::range_value_t<T>, double>);

}  // namespace detail

// Points in 1 to 3 dimensions, which it borrows. A range of `std::array<double, 3>` or the like converts to
// it, and so do Members of such a type. Real is double for points that are written.
template <class Real = const double>
struct Points {
  // Local. From members of structs.
  template <detail::Point T>
  Points(Members<T> points)
      : first(reinterpret_cast<Real*>(points.first)),
        dimensions(sizeof(T) / sizeof(double)),
        count(points.count),
        stride(points.stride) {}
  // Local. From a range of points.
  template <FlatRange Range>
    requires detail::Point<detail::Element<Range>>
  Points(Range&& points) : Points(Members(points)) {}

  // The first point's coordinates.
  Real* first;
  // The coordinates of a point.
  std::int32_t dimensions;
  // How many there are, and the bytes from one to the next.
  std::int64_t count, stride;
};

}  // namespace mpimgr
