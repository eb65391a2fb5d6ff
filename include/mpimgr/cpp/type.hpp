// C++ types in the registry. A flat type is one that MPI can move where it lies: an arithmetic type,
// std::byte, std::complex, an enum, a Located, a struct declared with MPIMGR_STRUCT, or an array, std::array
// or std::pair of flat types.
#pragma once

#include <mpimgr/c/type.h>

#include <array>
#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <memory>
#include <mpimgr/cpp/query.hpp>
#include <utility>
#include <vector>

// Makes a struct flat. It goes after the struct, in the same namespace, and names every field; leaving one
// out does not compile. The fields are public and flat, and are neither bit-fields nor packed.
//
//   struct Particle { double position[3]; int id; };
//   MPIMGR_STRUCT(Particle, position, id);
#define MPIMGR_STRUCT(Struct, ...)                                                  \
  template <std::same_as<Struct> MpimgrStruct, class MpimgrVisit>                   \
  void mpimgr_fields(const MpimgrStruct& mpimgr_object, MpimgrVisit mpimgr_visit) { \
    const auto& [__VA_ARGS__] = mpimgr_object;                                      \
    mpimgr_visit(__VA_ARGS__);                                                      \
  }                                                                                 \
  template <std::same_as<Struct> MpimgrStruct>                                      \
  const char* mpimgr_field_names(const MpimgrStruct&) {                             \
    return #__VA_ARGS__;                                                            \
  }                                                                                 \
  static_assert(std::is_trivially_copy_constructible_v<Struct>,                     \
                "mpimgr: " #Struct " cannot be copied as bytes, so it is not flat")

namespace mpimgr {

// What minloc and maxloc reduce. A std::pair<T, std::int64_t> will do too.
template <class T>
struct Located {
  T value;
  std::int64_t index;
  bool operator==(const Located&) const = default;
};

namespace detail {

template <class T>
constexpr mpimgr_type builtin_id() {
  if constexpr (std::same_as<T, std::byte>) return MPIMGR_BYTE;
  if constexpr (std::same_as<T, bool>) return MPIMGR_BOOL;
  if constexpr (std::same_as<T, char>) return MPIMGR_CHAR;
  if constexpr (std::same_as<T, wchar_t>) return MPIMGR_WCHAR;
  if constexpr (std::same_as<T, float>) return MPIMGR_FLOAT32;
  if constexpr (std::same_as<T, double>) return MPIMGR_FLOAT64;
  if constexpr (std::same_as<T, long double>) return MPIMGR_LONG_DOUBLE;
  if constexpr (std::same_as<T, std::complex<float>>) return MPIMGR_COMPLEX64;
  if constexpr (std::same_as<T, std::complex<double>>) return MPIMGR_COMPLEX128;
  if constexpr (std::same_as<T, std::complex<long double>>) return MPIMGR_COMPLEX_LONG_DOUBLE;
  if constexpr (std::is_enum_v<T>) return builtin_id<std::underlying_type_t<T>>();
  if constexpr (std::is_integral_v<T>) {
    if (sizeof(T) <= 8)
      return (std::is_signed_v<T> ? MPIMGR_INT8 : MPIMGR_UINT8) + std::countr_zero(sizeof(T));
  }
  return 0;
}

// Has id() if T is flat.
template <class T>
struct Registration {};

}  // namespace detail

// A type that MPI can move where it lies.
template <class T>
concept Flat = requires { detail::Registration<std::remove_cv_t<T>>::id(); };

// Local. The id of a flat type, for the C calls. A compound type is registered on first use, and never freed.
template <Flat T>
constexpr mpimgr_type type_of() {
  return detail::Registration<std::remove_cv_t<T>>::id();
}

namespace detail {

template <class T, class... Fields>
mpimgr_type register_struct(const T& object, const Fields&... fields) {
  static_assert((Flat<Fields> && ...),
                "mpimgr: every field of a flat struct must be flat, and so not a pointer");
  const auto address = [](const auto& part) { return reinterpret_cast<std::intptr_t>(std::addressof(part)); };
  const std::array<std::int64_t, sizeof...(Fields)> offsets{(address(fields) - address(object))...};
  const std::array<mpimgr_type, sizeof...(Fields)> types{type_of<Fields>()...};
  mpimgr_type id = 0;
  check(
      mpimgr_type_struct(sizeof...(Fields), offsets.data(), nullptr, types.data(), sizeof(T), nullptr, &id));
  return id;
}

template <class T>
  requires(builtin_id<T>() != 0)
struct Registration<T> {
  static constexpr mpimgr_type id() { return builtin_id<T>(); }
};

template <Flat T>
  requires(std::is_arithmetic_v<T> && !std::same_as<T, bool>)
struct Registration<Located<T>> {
  static constexpr mpimgr_type id() { return builtin_id<T>() + MPIMGR_LOC; }
};

template <Flat T, std::size_t Length>
struct Registration<T[Length]> {
  static mpimgr_type id() {
    static const mpimgr_type registered = [] {
      mpimgr_type array = 0;
      check(mpimgr_type_array(type_of<T>(), Length, nullptr, &array));
      return array;
    }();
    return registered;
  }
};

template <Flat T, std::size_t Length>
  requires(Length > 0)
struct Registration<std::array<T, Length>> : Registration<T[Length]> {};

template <Flat First, Flat Second>
struct Registration<std::pair<First, Second>> {
  static mpimgr_type id() {
    static const mpimgr_type registered = [] {
      const auto pair = std::make_unique<std::pair<First, Second>>();
      return register_struct(*pair, pair->first, pair->second);
    }();
    return registered;
  }
};

template <class T>
  requires requires(const T& object) { mpimgr_fields(object, nullptr); }
struct Registration<T> {
  static mpimgr_type id() {
    static const mpimgr_type registered = [] {
      const auto object = std::make_unique<T>();
      mpimgr_type made = 0;
      mpimgr_fields(*object, [&](const auto&... fields) { made = register_struct(*object, fields...); });
      mpimgr_type named = 0;
      const mpimgr_status status = mpimgr_type_with_field_names(made, mpimgr_field_names(*object), &named);
      mpimgr_type_free(&made);
      check(status);
      return named;
    }();
    return registered;
  }
};

}  // namespace detail

// Local. The bytes of data in a type's element, the bytes from one element to the next, its name, and the
// type of a name. An unknown id or name is an ArgumentError.
inline std::int64_t type_size(mpimgr_type type) { return detail::query(mpimgr_type_size, type); }
inline std::int64_t type_extent(mpimgr_type type) { return detail::query(mpimgr_type_extent, type); }
inline std::string type_name(mpimgr_type type) { return detail::query(mpimgr_type_name, type); }
inline mpimgr_type type_named(const std::string& name) {
  return detail::query(mpimgr_type_find, name.c_str());
}

// Owns a type that is made at run time. Its calls are local. A Typed puts it into a message. The types that
// it is made from may be freed at once, and its name is for type_named and for messages.
class Type {
 public:
  // `length` elements of `type`, at `offset` bytes into a struct.
  struct Field {
    std::int64_t offset;
    mpimgr_type type;
    std::int64_t length = 1;
  };

  // Takes over an id from the C calls.
  explicit Type(mpimgr_type id) noexcept : id_(id) {}
  Type(Type&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Type& operator=(Type other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Type() { mpimgr_type_free(&id_); }

  // A struct whose sizeof is `extent`. The bytes between its fields are neither sent nor written.
  static Type structure(const std::vector<Field>& fields, std::int64_t extent, const char* name = nullptr) {
    std::vector<std::int64_t> offsets, lengths;
    std::vector<mpimgr_type> types;
    for (const Field& field : fields) {
      offsets.push_back(field.offset);
      lengths.push_back(field.length);
      types.push_back(field.type);
    }
    return Type(detail::query(mpimgr_type_struct, static_cast<std::int32_t>(fields.size()), offsets.data(),
                              lengths.data(), types.data(), extent, name));
  }
  // A fixed array of `length` elements, at least one.
  static Type array(mpimgr_type element, std::int64_t length, const char* name = nullptr) {
    return Type(detail::query(mpimgr_type_array, element, length, name));
  }
  // `blocks` runs of `length` elements, whose starts are `stride` elements apart. `extent` is the distance,
  // in elements, to the next such layout; zero means just past the last run. The columns of a row-major m x n
  // matrix are `strided(element, m, 1, n, 1)`.
  static Type strided(mpimgr_type element, std::int64_t blocks, std::int64_t length, std::int64_t stride,
                      std::int64_t extent = 0, const char* name = nullptr) {
    return Type(detail::query(mpimgr_type_strided, element, blocks, length, stride, extent, name));
  }
  // A box of count[d] elements from start[d], within an array of `shape`. A call takes the whole array.
  static Type subarray(mpimgr_type element, const std::vector<std::int64_t>& shape,
                       const std::vector<std::int64_t>& start, const std::vector<std::int64_t>& count,
                       bool column_major = false, const char* name = nullptr) {
    if (start.size() != shape.size() || count.size() != shape.size())
      throw ArgumentError("Type::subarray: shape, start and count differ in length");
    return Type(detail::query(mpimgr_type_subarray, element, static_cast<std::int32_t>(shape.size()),
                              shape.data(), start.data(), count.data(), column_major ? 1 : 0, name));
  }

  // Its id for the C calls, and for making other types.
  mpimgr_type id() const noexcept { return id_; }

 private:
  mpimgr_type id_;
};

}  // namespace mpimgr
