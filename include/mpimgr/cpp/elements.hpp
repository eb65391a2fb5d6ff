// The kinds of argument, and how one becomes an address, a count and a type.
#pragma once

#include <mpimgr/c/allocating.h>

#include <exception>
#include <functional>
#include <mpimgr/cpp/op.hpp>
#include <ranges>
#include <span>
#include <string_view>

namespace mpimgr {

// A vector, string, span, array or the like, of any elements.
template <class R>
concept Contiguous = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

// A contiguous range of flat elements.
template <class R>
concept FlatRange = Contiguous<R> && Flat<std::ranges::range_value_t<R>>;

// What travels without being serialised: one flat value, or a flat range.
template <class T>
concept Data = Flat<std::remove_cvref_t<T>> || FlatRange<T>;

// What a call can fill: a variable, or a view such as a span.
template <class T>
concept Fillable = (std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>) ||
                   std::ranges::borrowed_range<T>;

// Data that a call can fill.
template <class T>
concept FillableData = Fillable<T> && Data<T>;

// A container that a call sizes to fit what it receives, such as a vector or a string.
template <class T>
concept Resizable = Contiguous<T> && requires(T& container) { container.resize(std::size_t{}); };

namespace detail {

template <class T>
struct ElementType : std::type_identity<T> {};
template <std::ranges::range R>
struct ElementType<R> : std::type_identity<std::ranges::range_value_t<R>> {};

// A range's elements' type, or a single value's own.
template <class T>
using Element = typename ElementType<std::remove_cvref_t<T>>::type;

// Such as "sum".
template <class O>
concept OpName = std::convertible_to<const O&, std::string_view>;

// A std::array is a range to a built-in op, but one value to a function.
template <class T, class O>
struct OperandType : std::conditional<Flat<T> && !std::same_as<O, OpId> && !OpName<O>, T, Element<T>> {};
template <class T, class E>
struct OperandType<T, Op<E>> : std::type_identity<E> {};

// What the op O combines in a T.
template <class T, class O>
using Operand = typename OperandType<std::remove_cvref_t<T>, std::remove_cvref_t<O>>::type;

template <template <class> class Standard, class O>
inline constexpr bool is_instance = false;
template <template <class> class Standard, class T>
inline constexpr bool is_instance<Standard, Standard<T>> = true;

// What an exscan gives rank 0 under one of the standard library's function objects.
template <class E, class O>
std::optional<E> standard_identity() {
  if constexpr (builtin_id<E>() != 0) {
    if constexpr (is_instance<std::plus, O> || is_instance<std::logical_or, O> ||
                  is_instance<std::bit_or, O> || is_instance<std::bit_xor, O>) {
      return E(0);
    } else if constexpr (is_instance<std::multiplies, O> || is_instance<std::logical_and, O>) {
      return E(1);
    } else if constexpr (is_instance<std::bit_and, O> && (std::integral<E> || std::same_as<E, std::byte>)) {
      return static_cast<E>(-1);
    }
  }
  return std::nullopt;
}

// Something with id(), that lasts for the expression.
template <class E, class O>
decltype(auto) as_op(const O& op, const char* call = "mpimgr_op_find") {
  if constexpr (std::same_as<O, OpId> || std::same_as<O, Op<E>>) {
    return op;
  } else if constexpr (OpName<O>) {
    mpimgr_op id = 0;
    check_as(call, mpimgr_op_find(std::string(std::string_view(op)).c_str(), &id));
    return OpId(id);
  } else {
    return Op<E>(op, {.identity = standard_identity<E, O>()});
  }
}

// The same for a call that is over when it returns. Registering an op costs as much as a small reduction, so
// each thread keeps one for each type of lambda, and gives it a copy of the latest.
template <class E, class O>
decltype(auto) as_blocking_op(const O& op, const char* call) {
  if constexpr (std::is_class_v<O> && std::is_trivially_copy_constructible_v<O> &&
                std::is_trivially_destructible_v<O> && std::is_invocable_v<O&, const E&, const E&>) {
    struct Kept {
      std::optional<O> latest;
      Op<E> op{[this](const E& lower, const E& higher) -> E { return (*latest)(lower, higher); },
               {.identity = standard_identity<E, O>()}};
    };
    thread_local Kept kept;
    kept.latest.emplace(op);
    return OpId(kept.op.id());
  } else {
    return as_op<E>(op, call);
  }
}

// One E, or a range of them, as a span.
template <class E, class T>
auto elements(T& data) {
  if constexpr (std::same_as<std::remove_cv_t<T>, E>) {
    return std::span<T>(std::addressof(data), 1);
  } else {
    static_assert(std::same_as<Element<T>, E>, "mpimgr: the arguments' element types differ");
    static_assert(
        !std::same_as<std::remove_extent_t<T>, const char>,
        "mpimgr: a string literal ends in a NUL; give a std::string_view, or a std::span to send it all");
    return std::span(std::ranges::data(data), std::ranges::size(data));
  }
}

template <class T>
auto elements_of(T& data) {
  return elements<Element<T>>(data);
}

// A type that owns what a T holds or views.
template <class T>
using Owning = std::conditional_t<std::ranges::view<T> || std::is_array_v<T>, std::vector<Element<T>>, T>;

template <class T>
Owning<std::remove_cvref_t<T>> owning(T&& object) {
  if constexpr (std::same_as<Owning<std::remove_cvref_t<T>>, std::remove_cvref_t<T>>) {
    return std::forward<T>(object);
  } else {
    const auto all = elements_of(object);
    return std::vector(all.begin(), all.end());
  }
}

template <class E>
bool lies_in(const E* element, std::span<E> range) {
  return !std::less<const E*>()(element, range.data()) &&
         std::less<const E*>()(element, range.data() + range.size());
}

// Receives into `out`: a resizable container is sized to fit, and anything else must be long enough.
template <class E, class Out>
class Receiver {
 public:
  // Resizing a container would move what is being sent from it, so that one is replaced once the call
  // succeeds.
  explicit Receiver(Out& out, const E* sent = nullptr) : out_(out) {
    if constexpr (Resizable<Out>) {
      if (lies_in(sent, elements<E>(out))) spare_.emplace();
    }
  }
  Receiver(const Receiver&) = delete;
  ~Receiver() {
    if constexpr (Resizable<Out>) {
      if (spare_ && allocated_ && std::uncaught_exceptions() == exceptions_) out_ = std::move(*spare_);
    }
  }

  const mpimgr_allocator* allocator() const { return &allocator_; }
  std::int64_t count() const { return count_; }

 private:
  static mpimgr_status allocate(std::int64_t count, void** data, void* context) noexcept {
    Receiver& self = *static_cast<Receiver*>(context);
    std::span<E> room = elements<E>(self.out_);
    if constexpr (Resizable<Out>) {
      auto& container = self.spare_ ? *self.spare_ : self.out_;
      try {
        container.resize(count);
      } catch (...) {
        return MPIMGR_ERR_MEMORY;
      }
      room = elements<E>(container);
    }
    self.allocated_ = true;
    self.count_ = count;
    *data = room.data();
    return count <= std::ssize(room) ? MPIMGR_OK : MPIMGR_ERR_TRUNCATED;
  }

  Out& out_;
  std::optional<std::conditional_t<Resizable<Out>, std::remove_cvref_t<Out>, bool>> spare_;
  bool allocated_ = false;
  int exceptions_ = std::uncaught_exceptions();
  std::int64_t count_ = 0;
  mpimgr_allocator allocator_{sizeof(mpimgr_allocator), allocate, this};
};

template <class T>
concept PackedBools = std::same_as<std::remove_cvref_t<T>, std::vector<bool>>;

// Stands in for std::vector<bool>, which holds no bools.
class Bools {
 public:
  Bools() = default;
  explicit Bools(const std::vector<bool>& packed) {
    resize(packed.size());
    for (std::size_t i = 0; i < size_; ++i) values_[i] = packed[i];
  }
  void resize(std::size_t size) {
    values_ = std::make_unique<bool[]>(size);
    size_ = size;
  }
  bool* begin() const { return values_.get(); }
  bool* end() const { return values_.get() + size_; }

 private:
  std::unique_ptr<bool[]> values_;
  std::size_t size_ = 0;
};

// What fill(container) leaves in an empty container of E.
template <class E, class Fill>
std::vector<E> filled(Fill fill) {
  std::conditional_t<std::same_as<E, bool>, Bools, std::vector<E>> values;
  fill(values);
  if constexpr (std::same_as<E, bool>) {
    return std::vector<bool>(values.begin(), values.end());
  } else {
    return values;
  }
}

// A value like T, or a vector like the range T, set by fill(it).
template <class T, class Fill>
auto filled_like(Fill fill) {
  if constexpr (Flat<T> && !std::is_array_v<T>) {
    T value{};
    fill(value);
    return value;
  } else {
    return filled<Element<T>>(fill);
  }
}

}  // namespace detail
}  // namespace mpimgr
