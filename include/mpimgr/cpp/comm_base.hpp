// Comm's handle, its ranks, and how its calls fail.
#pragma once

#include <mpimgr/c/collective.h>

#include <mpimgr/cpp/counts.hpp>
#include <mpimgr/cpp/elements.hpp>
#include <mpimgr/cpp/handle.hpp>
#include <mpimgr/cpp/together.hpp>

namespace mpimgr {

// A receive takes any_source and any_tag. A message to or from no_rank is left out, and a rank that gives
// no_color is left out of a split.
inline constexpr int any_source = MPIMGR_ANY_SOURCE, any_tag = MPIMGR_ANY_TAG;
inline constexpr int no_rank = MPIMGR_NO_RANK, no_color = MPIMGR_NO_COLOR;

namespace detail {

// For a set-up call. Registering a compound type can fail, so the ranks then agree on that.
template <class E>
mpimgr_type type_for(mpimgr_comm* comm, const char* call) {
  if constexpr (builtin_id<E>() != 0) {
    return type_of<E>();
  } else {
    return together_if_all_cpp(comm, call, [] { return type_of<E>(); });
  }
}

}  // namespace detail

class CommBase {
 public:
  // A null communicator. Any call on it is a HandleError.
  CommBase() = default;
  // Takes over a handle from the C calls.
  explicit CommBase(mpimgr_comm* handle) noexcept : handle_(handle) {}

  // Local. The C handle, which this object still owns, and whether there is one.
  mpimgr_comm* handle() const noexcept { return handle_.get(); }
  explicit operator bool() const noexcept { return handle_ != nullptr; }

  // Local. This rank's number, counted from 0, and the number of ranks.
  int rank() const { return detail::query(mpimgr_comm_rank, handle()); }
  int size() const { return detail::query(mpimgr_comm_size, handle()); }

  // Collective. Runs `local`, which does not communicate. If it throws on any rank, all throw an Error with
  // the lowest such rank's message: of the same type if it was an Error, else a MemoryError or ArgumentError.
  template <class F>
  void together(F&& local) const {
    together(nullptr, [&] { static_cast<void>(local()); });
  }
  // Collective. The same as the first step of a call of your own, which messages then name. Returns what
  // `local` does.
  template <class F>
  auto together(const char* call, F&& local) const {
    return detail::together(handle(), call, local);
  }

 protected:
  // The arguments that most C collectives share.
  struct Transfer {
    const void* send;
    void* recv;
    std::int64_t count;
    mpimgr_type type;
  };

  template <class F>
  decltype(auto) locally(const char* call, F prepare, bool blocking = true) const {
    return detail::locally(handle(), call, prepare, blocking);
  }

  // together(), but together_if_all_cpp() in a call that ranks in other languages can match.
  template <bool Mixable = true, class F>
  auto together_unless_mixed(const char* call, F&& local) const {
    return Mixable ? detail::together_if_all_cpp(handle(), call, local) : together(call, local);
  }

  // Something with id(), that lasts for the expression.
  template <class E, class O>
  decltype(auto) op_for(const char* call, const O& op) const {
    return locally(call, [&]() -> decltype(auto) { return detail::as_blocking_op<E>(op, call); });
  }
  template <class E, class O>
  decltype(auto) op_for_request(const char* call, const O& op) const {
    return locally(call, [&]() -> decltype(auto) { return detail::as_op<E>(op, call); }, false);
  }

  // detail::filled() for a set-up call.
  template <class E, class Fill>
  std::vector<E> filled_together(const char* call, Fill fill) const {
    if constexpr (std::same_as<E, bool>) {
      detail::Bools values;
      fill(values);
      return together_unless_mixed(call, [&] { return std::vector<bool>(values.begin(), values.end()); });
    } else {
      return detail::filled<E>(fill);
    }
  }

  // Room for `count` elements in `out`, which is resized if it can be, unless `sent` lies in it.
  template <class E, class Out>
  static E* room(const char* call, Out& out, std::int64_t count, const E* sent) {
    if constexpr (Resizable<Out>) {
      if (!detail::lies_in(sent, detail::elements<E>(out))) out.resize(count);
    }
    const std::span<E> all = detail::elements<E>(out);
    if (std::ssize(all) < count) raise_short(call, std::ssize(all), count);
    return all.data();
  }

  // Each rank's share of `total` elements.
  std::int64_t share(const char* call, std::int64_t total) const {
    if (total % size() != 0) raise_for_ranks(call, total, "elements do not divide evenly among");
    return total / size();
  }

  void require_one_a_rank(const char* call, std::int64_t given, const char* what) const {
    if (given != size()) raise_for_ranks(call, given, std::string(what) + " are given for");
  }

  // The number of elements that an array needs to hold the slices.
  std::int64_t end_of(const char* call, const Slices& slices) const {
    slices.wide_counts_.require_made();
    slices.wide_displacements_.require_made();
    require_one_a_rank(call, std::ssize(slices.counts), "counts");
    const bool packed = slices.displacements.empty();
    if (!packed) require_one_a_rank(call, std::ssize(slices.displacements), "displacements");
    std::int64_t end = 0;
    for (std::size_t r = 0; r < slices.counts.size(); ++r) {
      const std::int64_t count = slices.counts[r], first = packed ? end : slices.displacements[r];
      if (count < 0 || first < 0 || count > INT64_MAX - first) {
        throw ArgumentError(std::string(call) + ": rank " + std::to_string(r) + " has " +
                            std::to_string(count) + " elements at " + std::to_string(first));
      }
      if (count > 0 && first + count > end) end = first + count;
    }
    return end;
  }

  void require_within(const char* call, const Slices& slices, std::int64_t length) const {
    const std::int64_t end = end_of(call, slices);
    if (end <= length) return;
    throw ArgumentError(std::string(call) + ": the counts reach to element " + std::to_string(end) +
                        ", but " + std::to_string(length) + " are given");
  }

 private:
  [[noreturn, gnu::cold]] static void raise_short(const char* call, std::int64_t held, std::int64_t needed) {
    throw TruncatedError(std::string(call) + ": out holds " + std::to_string(held) + " elements, but " +
                         std::to_string(needed) + " arrive");
  }
  [[noreturn, gnu::cold]] void raise_for_ranks(const char* call, std::int64_t count,
                                               const std::string& what) const {
    throw ArgumentError(std::string(call) + ": " + std::to_string(count) + " " + what + " " +
                        std::to_string(size()) + " ranks");
  }

  detail::Owned<mpimgr_comm, mpimgr_comm_free> handle_;
};

}  // namespace mpimgr
