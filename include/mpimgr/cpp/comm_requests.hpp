// Comm's nonblocking calls (c/request.h). None waits for another rank. A form that returns a Request borrows
// its arguments until that completes. One that returns a Pending owns them: it moves from an rvalue, and
// copies anything else. Sizes are not found here, so all ranks give equal counts.
#pragma once

#include <mpimgr/cpp/comm_collectives.hpp>
#include <mpimgr/cpp/request.hpp>

namespace mpimgr {

// Data that outlive the call: a variable or a view, but not a temporary.
template <class T>
concept Borrowed = Data<T> && (std::is_reference_v<T> || std::ranges::borrowed_range<T>);

// A value or container that is handed over, as std::move(values) is.
template <class T>
concept Movable = Data<T> && !Borrowed<T>;

// The bytes that an object may take in irecv, unless the call says otherwise: 64 MiB.
inline constexpr std::int64_t default_object_capacity = 1 << 26;

class CommRequests : public CommCollectives {
 public:
  using CommCollectives::CommCollectives;

  // Local. Starts a send. The request owns an rvalue, and the bytes of an object that is not flat.
  template <class T>
  [[nodiscard]] Request isend(T&& object, int destination, int tag = 0) const {
    if constexpr (!Data<T>) {
      return isend(detail::encode(object), destination, tag);
    } else if constexpr (Movable<T>) {
      return owning(std::forward<T>(object), [&](auto& held) { return isend(held, destination, tag); });
    } else {
      const auto sent = detail::elements_of(object);
      return start(mpimgr_isend, sent.data(), std::ssize(sent), type_of<detail::Element<T>>(), destination,
                   tag);
    }
  }

  // Local. Starts a receive of at most as many elements as `out` has.
  template <FillableData Out>
  [[nodiscard]] Request irecv(Out&& out, int source, int tag = any_tag) const {
    const auto into = detail::elements_of(out);
    return start_receive(into.data(), std::ssize(into), type_of<detail::Element<Out>>(), source, tag);
  }
  // Local. The same into a buffer that the request owns: `irecv(std::vector<int>(100), source).get()` is a
  // vector as long as the message.
  template <Movable T>
  [[nodiscard]] Pending<T> irecv(T&& buffer, int source, int tag = any_tag) const {
    Pending<T> pending = owning(std::forward<T>(buffer), [&](T& held) { return irecv(held, source, tag); });
    pending.trim_ = true;
    return pending;
  }
  // Local. Starts a receive of an object that is not flat. The wait or test that completes it sets `out`, or
  // throws what reading the bytes threw. They may take `capacity` bytes, of which only those that arrive use
  // memory; more is a TruncatedError.
  template <Fillable Out>
    requires(!Data<Out>)
  [[nodiscard]] Request irecv(Out&& out, int source, int tag = any_tag,
                              std::int64_t capacity = default_object_capacity) const {
    return receive_object(std::make_unique<Request::Arriving<Out>>(std::forward<Out>(out), capacity), source,
                          tag, capacity);
  }
  // Local. The same into an object that the request owns: `irecv(std::map<int, int>(), source).get()`.
  template <std::movable T>
    requires(!Data<T> && !Fillable<T>)
  [[nodiscard]] Pending<T> irecv(T&& object, int source, int tag = any_tag,
                                 std::int64_t capacity = default_object_capacity) const {
    auto arriving = std::make_unique<Request::Arriving<T>>(std::forward<T>(object), capacity);
    Pending<T> pending;
    pending.result_ = &arriving->object;
    static_cast<Request&>(pending) = receive_object(std::move(arriving), source, tag, capacity);
    return pending;
  }

  // Collective, without waiting. It completes once every rank has started it.
  [[nodiscard]] Request ibarrier() const {
    Request request = start(mpimgr_ibarrier);
    request.borrows_ = false;
    return request;
  }

  // Collective, without waiting. Starts a bcast. The data have the same length on all ranks.
  template <FillableData T>
  [[nodiscard]] Request ibcast(T&& data, int root) const {
    const auto all = detail::elements_of(data);
    return start(mpimgr_ibcast, all.data(), std::ssize(all), type_of<detail::Element<T>>(), root);
  }
  template <Movable T>
  [[nodiscard]] Pending<T> ibcast(T&& data, int root) const {
    return owning(std::forward<T>(data), [&](T& held) { return ibcast(held, root); });
  }

  // Collective, without waiting. Starts an allreduce. Without `out`, it returns a Pending of the result.
  template <Borrowed T, FillableData Out, class O>
  [[nodiscard]] Request iallreduce(T&& data, Out&& out, const O& op) const {
    using E = detail::Operand<Out, O>;
    const Transfer t = locally("iallreduce", [&] { return like<E>("iallreduce", data, out); }, false);
    return start(mpimgr_iallreduce, t.send, t.recv, t.count, t.type,
                 op_for_request<E>("iallreduce", op).id());
  }
  template <Data T, class O>
  [[nodiscard]] auto iallreduce(T&& data, const O& op) const {
    return owning(detail::owning(std::forward<T>(data)),
                  [&](auto& held) { return iallreduce(held, held, op); });
  }

  // Collective, without waiting. Starts a reduce. Without `out`, it returns a Pending of the result, which is
  // zero or empty on the other ranks.
  template <Borrowed T, FillableData Out, class O>
  [[nodiscard]] Request ireduce(T&& data, Out&& out, const O& op, int root) const {
    using E = detail::Operand<Out, O>;
    const Transfer t =
        locally("ireduce", [&] { return like<E>("ireduce", data, out, rank() == root); }, false);
    return start(mpimgr_ireduce, t.send, t.recv, t.count, t.type, op_for_request<E>("ireduce", op).id(),
                 root);
  }
  template <Data T, class O>
  [[nodiscard]] auto ireduce(T&& data, const O& op, int root) const {
    return producing<detail::Owning<std::remove_cvref_t<T>>>(
        std::forward<T>(data), [&](auto& held, auto& out) { return ireduce(held, out, op, root); });
  }

  // Collective, without waiting. Starts a gather. Without `out`, it returns a Pending of one vector of all
  // the elements, which is empty on the other ranks.
  template <Borrowed T, FillableData Out>
  [[nodiscard]] Request igather(T&& data, Out&& out, int root) const {
    const Transfer t =
        locally("igather", [&] { return from_each("igather", data, out, rank() == root); }, false);
    return start(mpimgr_igather, t.send, t.recv, t.count, t.type, root);
  }
  template <Data T>
  [[nodiscard]] auto igather(T&& data, int root) const {
    return producing<Joined<T>>(std::forward<T>(data),
                                [&](auto& held, auto& out) { return igather(held, out, root); });
  }

  // Collective, without waiting. An igather to every rank.
  template <Borrowed T, FillableData Out>
  [[nodiscard]] Request iallgather(T&& data, Out&& out) const {
    const Transfer t = locally("iallgather", [&] { return from_each("iallgather", data, out, true); }, false);
    return start(mpimgr_iallgather, t.send, t.recv, t.count, t.type);
  }
  template <Data T>
  [[nodiscard]] auto iallgather(T&& data) const {
    return producing<Joined<T>>(std::forward<T>(data),
                                [&](auto& held, auto& out) { return iallgather(held, out); });
  }

  // Collective, without waiting. Starts a scatter. `out` is already as long as a share, and on the root `all`
  // holds exactly one share a rank.
  template <Borrowed R, FillableData Out>
  [[nodiscard]] Request iscatter(R&& all, Out&& out, int root) const {
    using E = detail::Element<R>;
    const std::span<const E> sent = detail::elements<E>(all);
    const std::span<E> mine = detail::elements<E>(out);
    locally(
        "iscatter",
        [&] {
          if (rank() != root || share("iscatter", std::ssize(sent)) == std::ssize(mine)) return;
          throw ArgumentError("iscatter: a share has " + std::to_string(sent.size() / size()) +
                              " elements, but out holds " + std::to_string(mine.size()));
        },
        false);
    return start(mpimgr_iscatter, sent.data(), mine.data(), std::ssize(mine), type_of<E>(), root);
  }
  // Collective, without waiting. The same for one value a rank. It returns a Pending of that value.
  template <FlatRange R>
  [[nodiscard]] auto iscatter(R&& all, int root) const {
    return producing<detail::Element<R>>(std::forward<R>(all),
                                         [&](auto& held, auto& out) { return iscatter(held, out, root); });
  }

  // Collective, without waiting. Starts an alltoall of equal shares. Without `out`, it returns a Pending of a
  // vector.
  template <Borrowed R, FillableData Out>
  [[nodiscard]] Request ialltoall(R&& data, Out&& out) const {
    const Transfer t = locally("ialltoall", [&] { return shares("ialltoall", data, out); }, false);
    return start(mpimgr_ialltoall, t.send, t.recv, t.count, t.type);
  }
  template <FlatRange R>
  [[nodiscard]] auto ialltoall(R&& data) const {
    return producing<std::vector<detail::Element<R>>>(
        std::forward<R>(data), [&](auto& held, auto& out) { return ialltoall(held, out); });
  }

 protected:
  template <class Call, class... Arguments>
  Request start(Call call, Arguments... arguments) const {
    Request request;
    check(call(handle(), arguments..., &request.handle_));
    return request;
  }
  Request start_receive(void* data, std::int64_t capacity, mpimgr_type type, int source, int tag) const {
    Request request = start(mpimgr_irecv, data, capacity, type, source, tag);
    request.is_receive_ = true;
    return request;
  }

 private:
  template <class T>
  using Joined = std::vector<
      std::conditional_t<Flat<std::remove_cvref_t<T>> && !std::is_array_v<std::remove_reference_t<T>>,
                         std::remove_cvref_t<T>, detail::Element<T>>>;

  // MPI gets room at once. A receive that probed for the length would be matched only when it is tested, so
  // ranks that each call irecv and then send would wait for each other for ever.
  template <class Arriving>
  Request receive_object(std::unique_ptr<Arriving> arriving, int source, int tag,
                         std::int64_t capacity) const {
    Request request = start_receive(arriving->bytes.get(), capacity, MPIMGR_CHAR, source, tag);
    request.owned_ = std::move(arriving);
    return request;
  }

  // Runs begin(held) on `buffers`, moved to where they will stay.
  template <class Result, class T, class Begin>
  static Pending<Result> hold(T buffers, Begin begin) {
    auto owned = std::make_unique<Request::Holding<T>>(std::move(buffers));
    Pending<Result> pending;
    static_cast<Request&>(pending) = begin(owned->value, pending.result_);
    pending.owned_ = std::move(owned);
    pending.borrows_ = false;
    return pending;
  }

  // The result is the buffer itself.
  template <class T, class Begin>
  static Pending<T> owning(T buffer, Begin begin) {
    return hold<T>(std::move(buffer), [&](T& held, T*& result) { return begin(*(result = &held)); });
  }

  template <class Result, class T, class Begin>
  static Pending<Result> producing(T&& data, Begin begin) {
    return hold<Result>(
        std::pair(detail::owning(std::forward<T>(data)), Result{}),
        [&](auto& held, Result*& result) { return begin(held.first, *(result = &held.second)); });
  }
};

}  // namespace mpimgr
