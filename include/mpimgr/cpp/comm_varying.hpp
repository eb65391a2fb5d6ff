// Comm's collectives in which the ranks' counts differ (c/collective.h, c/allocating.h). The forms without
// Slices for `out` find the counts, and fail on all ranks alike; those with Slices add no message of their
// own, and leave the gaps untouched.
#pragma once

#include <mpimgr/cpp/comm_reductions.hpp>
#include <numeric>

namespace mpimgr {

// What arrived, end to end, with one count a rank.
template <class T>
struct Gathered {
  std::vector<T> values;
  std::vector<std::int64_t> counts;
};

// What a sparse exchange delivered, end to end, with one source and count a message, by rising source.
template <class T>
struct Delivered : Gathered<T> {
  std::vector<int> sources;
};

class CommVarying : public CommReductions {
 public:
  using CommReductions::CommReductions;

  // Collective. The root gets every rank's elements, which need not be flat; the others get nothing.
  template <Contiguous R>
  [[nodiscard]] auto gatherv(const R& mine, int root) const {
    return joined(mine, [&](const auto& data, auto& out) { return gatherv(data, out, root); });
  }
  // Returns the counts.
  template <Data T, FillableData Out>
  std::vector<std::int64_t> gatherv(const T& mine, Out&& out, int root) const {
    std::vector<std::int64_t> counts(rank() == root ? size() : 0);
    receive(mine, out,
            [&](const void* send, std::int64_t count, mpimgr_type type, const mpimgr_allocator* allocator) {
              return mpimgr_gatherv_alloc(handle(), send, count, type, root, counts.data(), allocator,
                                          nullptr);
            });
    return counts;
  }
  // `slices` is read on the root only. In place, `mine` is the root's slice of `out`.
  template <Data T, FillableData Out>
  void gatherv(const T& mine, Out&& out, Slices slices, int root) const {
    const Transfer t = locally([&] { return sliced("gatherv", mine, out, slices, rank() == root); });
    check(mpimgr_gatherv(handle(), t.send, t.count, t.recv, slices.counts.data(),
                         slices.displacements_or_null(), t.type, root));
  }

  // Collective. A gatherv to every rank.
  template <Contiguous R>
  [[nodiscard]] auto allgatherv(const R& mine) const {
    return joined(mine, [&](const auto& data, auto& out) { return allgatherv(data, out); });
  }
  template <Data T, FillableData Out>
  std::vector<std::int64_t> allgatherv(const T& mine, Out&& out) const {
    std::vector<std::int64_t> counts(size());
    receive(mine, out,
            [&](const void* send, std::int64_t count, mpimgr_type type, const mpimgr_allocator* allocator) {
              return mpimgr_allgatherv_alloc(handle(), send, count, type, counts.data(), allocator, nullptr);
            });
    return counts;
  }
  template <Data T, FillableData Out>
  void allgatherv(const T& mine, Out&& out, Slices slices) const {
    const Transfer t = locally([&] { return sliced("allgatherv", mine, out, slices, true); });
    check(mpimgr_allgatherv(handle(), t.send, t.count, t.recv, slices.counts.data(),
                            slices.displacements_or_null(), t.type));
  }

  // Collective. Each rank gets its slice of the root's elements, which need not be flat. `all` and `slices`
  // are read on the root only.
  template <Contiguous R>
  [[nodiscard]] auto scatterv(const R& all, Slices slices, int root) const {
    using E = detail::Element<R>;
    if constexpr (Flat<E>) {
      return detail::filled<E>([&](auto& out) { scatterv(all, slices, out, root); });
    } else {
      std::string bytes;
      std::vector<std::int64_t> lengths;
      together([&] {
        if (rank() != root) return;
        require_within("scatterv", slices, std::ranges::ssize(all));
        for (int r = 0; r < size(); ++r) {
          const std::int64_t before = std::ssize(bytes), count = slices.counts[r];
          detail::save_range(
              std::span(std::ranges::data(all) + (count == 0 ? 0 : start_of(slices, r)), count), bytes);
          lengths.push_back(std::ssize(bytes) - before);
        }
      });
      std::string mine;
      scatterv(bytes, lengths, mine, root);
      std::vector<E> objects;
      append_objects(mine, 1, objects);
      return objects;
    }
  }
  // Returns this rank's count.
  template <FlatRange R, FillableData Out>
  std::int64_t scatterv(const R& all, Slices slices, Out&& out, int root) const {
    together([&] {
      if (rank() == root) require_within("scatterv", slices, std::ranges::ssize(all));
    });
    return receive<detail::Element<R>>(
        all, out, [&](const void* send, std::int64_t, mpimgr_type type, const mpimgr_allocator* allocator) {
          return mpimgr_scatterv_alloc(handle(), send, slices.counts.data(), slices.displacements_or_null(),
                                       type, root, allocator, nullptr);
        });
  }

  // Collective. Each rank sends the r-th of its slices to rank r.
  template <FlatRange R>
  [[nodiscard]] auto alltoallv(const R& data, Slices slices) const {
    return joined(data, [&](const auto& sent, auto& out) { return alltoallv(sent, slices, out); });
  }
  // Returns the counts.
  template <FlatRange R, FillableData Out>
  std::vector<std::int64_t> alltoallv(const R& data, Slices slices, Out&& out) const {
    std::vector<std::int64_t> counts(size());
    together([&] { require_within("alltoallv", slices, std::ranges::ssize(data)); });
    receive<detail::Element<R>>(
        data, out, [&](const void* send, std::int64_t, mpimgr_type type, const mpimgr_allocator* allocator) {
          return mpimgr_alltoallv_alloc(handle(), send, slices.counts.data(), slices.displacements_or_null(),
                                        type, counts.data(), allocator, nullptr);
        });
    return counts;
  }
  // In place, `out` is `data` and the two Slices are the same.
  template <FlatRange R, FillableData Out>
  void alltoallv(const R& data, Slices slices, Out&& out, Slices out_slices) const {
    using E = detail::Element<R>;
    const E* send = std::ranges::data(data);
    E* recv = locally([&] {
      require_within("alltoallv", slices, std::ranges::ssize(data));
      return sliced_room<E>("alltoallv", out, out_slices, send);
    });
    check(mpimgr_alltoallv(handle(), send, slices.counts.data(), slices.displacements_or_null(), recv,
                           out_slices.counts.data(), out_slices.displacements_or_null(), type_of<E>()));
  }

  // Collective. Sends each (destination, data) pair of `messages`, a std::map<int, std::vector<double>> say,
  // and learns who sends here, with nothing of the size of the communicator.
  template <std::ranges::forward_range Messages, Flat E>
  void sparse_exchange(const Messages& messages, Delivered<E>& out) const {
    std::vector<std::int32_t> destinations;
    std::vector<const void*> pieces;
    std::vector<std::int64_t> counts;
    for (const auto& [destination, data] : messages) {
      static_assert(std::is_lvalue_reference_v<std::ranges::range_reference_t<const Messages>> ||
                        std::ranges::view<std::remove_cv_t<decltype(data)>>,
                    "mpimgr: the messages must outlive the loop that reads them");
      const auto sent = detail::elements<E>(data);
      destinations.push_back(destination);
      pieces.push_back(sent.data());
      counts.push_back(std::ssize(sent));
    }
    detail::Receiver<E, std::vector<E>> receiver(out.values);
    mpimgr_buffer *sources = nullptr, *received = nullptr;
    check(mpimgr_sparse_exchange(handle(), std::ssize(pieces), destinations.data(), pieces.data(),
                                 counts.data(), type_of<E>(), &sources, &received, receiver.allocator(),
                                 nullptr));
    detail::Owned<mpimgr_buffer, mpimgr_buffer_free> pending(received);
    out.sources = detail::take<std::vector<int>>(sources);
    out.counts = detail::take<std::vector<std::int64_t>>(pending.release());
  }
  template <std::ranges::forward_range Messages>
  [[nodiscard]] auto sparse_exchange(const Messages& messages) const {
    Delivered<detail::Element<std::tuple_element_t<1, std::ranges::range_value_t<Messages>>>> delivered;
    sparse_exchange(messages, delivered);
    return delivered;
  }

  // Collective. Every rank gets all ranks' texts, in rank order.
  [[nodiscard]] std::string concatenate(std::string_view text) const {
    const std::span bytes(text);
    return detail::take<std::string>(
        detail::query(mpimgr_concatenate, handle(), bytes.data(), std::ssize(bytes)));
  }

 protected:
  // Runs call(send, count, type, allocator), and returns the count that it allocated in `out`.
  template <class Given = void, class T, class Out, class Call>
  static std::int64_t receive(const T& data, Out& out, Call call) {
    using E = std::conditional_t<std::is_void_v<Given>, detail::Element<Out>, Given>;
    const auto sent = detail::elements<E>(data);
    detail::Receiver<E, Out> receiver(out, sent.data());
    check(call(sent.data(), std::ssize(sent), type_of<E>(), receiver.allocator()));
    return receiver.count();
  }

 private:
  static std::int64_t start_of(Slices slices, int rank) {
    if (!slices.displacements.empty()) return slices.displacements[rank];
    return std::accumulate(slices.counts.begin(), slices.counts.begin() + rank, std::int64_t{0});
  }

  // Never shrinks `out`, whose tail is a gap like any other.
  template <class E, class Out>
  E* sliced_room(const char* call, Out& out, Slices slices, const E* sent) const {
    const std::int64_t end = end_of(call, slices), held = std::ssize(detail::elements<E>(out));
    return room<E>(call, out, end > held ? end : held, sent);
  }

  template <class T, class Out>
  Transfer sliced(const char* call, const T& mine, Out& out, Slices slices, bool receives) const {
    using E = detail::Element<Out>;
    const auto sent = detail::elements<E>(mine);
    if (!receives) return {sent.data(), nullptr, std::ssize(sent), type_of<E>()};
    E* recv = sliced_room<E>(call, out, slices, sent.data());
    const bool in_place = !sent.empty() && sent.data() == recv + start_of(slices, rank());
    return {in_place ? recv : sent.data(), recv, std::ssize(sent), type_of<E>()};
  }

  // Reads `ranges` saved ranges, and returns their lengths.
  template <class E>
  static std::vector<std::int64_t> append_objects(std::string_view bytes, std::size_t ranges,
                                                  std::vector<E>& all) {
    std::vector<std::int64_t> lengths(ranges);
    for (std::int64_t& length : lengths) {
      detail::load(length, bytes);
      for (std::int64_t i = 0; i < length; ++i) detail::load(all.emplace_back(), bytes);
    }
    if (!bytes.empty()) detail::raise_other_type();
    return lengths;
  }

  // What collect(data, out) gathers from ranges like `mine`.
  template <class R, class Collect>
  auto joined(const R& mine, Collect collect) const {
    using E = detail::Element<R>;
    Gathered<E> all;
    if constexpr (Flat<E>) {
      all.values = detail::filled<E>([&](auto& out) { all.counts = collect(mine, out); });
    } else {
      std::string sent, bytes;
      together([&] { detail::save_range(mine, sent); });
      const std::size_t ranges = collect(sent, bytes).size();
      all.counts = append_objects(bytes, ranges, all.values);
    }
    return all;
  }
};

}  // namespace mpimgr
