#include "matrix/value_routes.hpp"

#include "base/scalar.hpp"
#include "sparse/column_order.hpp"

namespace mpimgr::core {
namespace {

template <class I, class V>
class SourceReader {
 public:
  SourceReader(const ValueRoutes& routes, const void* given, int64_t first_entry)
      : given_(static_cast<const V*>(given)),
        received_(reinterpret_cast<const V*>(routes.received.data())),
        given_count_(routes.given_count),
        next_(reinterpret_cast<const I*>(routes.sources.data()) +
              routes.marks[first_entry / ValueRoutes::entries_a_mark]) {
    for (int64_t left = first_entry % ValueRoutes::entries_a_mark; left > 0;) left -= *next_++ < 0 ? 1 : 0;
  }

  void copy(int64_t entries, V* out) const {
    for (int64_t e = 0; e < entries; ++e) out[e] = last_value(next_ + e);
  }

  // Minus zero is the one number that changes no sum.
  void sum_as_given(int64_t entries, V* out) const {
    const I* source = next_;
    for (int64_t e = 0; e < entries; ++e) {
      V sum = -V{};
      while (*source >= 0) sum += value(source++);
      out[e] = sum + last_value(source++);
    }
  }

  // `out` has room for one entry's sources after the sums.
  void sum_ordered(int64_t entries, V* out) const {
    const I* source = next_;
    for (int64_t e = 0; e < entries; ++e) {
      int64_t count = 0;
      while (*source >= 0) out[e + count++] = value(source++);
      out[e + count++] = last_value(source++);
      if (count > 1) out[e] = sum_by_value(out + e, count);
    }
  }

 private:
  V value(const I* source) const { return read(*source, source[ValueRoutes::lookahead]); }
  V last_value(const I* source) const { return read(~*source, source[ValueRoutes::lookahead]); }

  // A row's values lie in several elements, too far apart for the processor to foresee, so a later one is
  // fetched.
  V read(int64_t source, int64_t later) const {
    __builtin_prefetch(given_ + (later ^ (later >> 63)));
    if (source < given_count_) [[likely]] {
      return given_[source];
    }
    return received_[source - given_count_];
  }

  const V *given_, *received_;
  int64_t given_count_;
  const I* next_;
};

}  // namespace

void ValueRoutes::deliver(const void* given) {
  with_index_type(index_type, [&]<class I>(I) {
    with_value_type(value_type, [&]<class V>(V) {
      const auto* chosen = reinterpret_cast<const I*>(outgoing.data());
      auto* packed = reinterpret_cast<V*>(sent.data());
      for (const RankLinks::Link& link : links.sends()) {
        if (link.run >= 0) continue;
        for (int64_t k = link.first, last = k + link.count; k < last; ++k)
          packed[k] = static_cast<const V*>(given)[chosen[k]];
      }
    });
  });
  links.forward(sent.data(), received.data(), value_size(value_type), given);
}

const void* ValueRoutes::sum(const void* given, int64_t first, int64_t count,
                             std::byte* scratch) const noexcept {
  if (count == 0) return scratch;
  if (sources.empty()) {
    const int64_t source = first_source + first, size = value_size(value_type);
    return source < given_count ? static_cast<const std::byte*>(given) + source * size
                                : received.data() + (source - given_count) * size;
  }
  with_index_type(index_type, [&]<class I>(I) {
    with_value_type(value_type, [&]<class V>(V) {
      const SourceReader<I, V> reader(*this, given, first);
      auto* out = reinterpret_cast<V*>(scratch);
      if (most_sources == 1) {
        reader.copy(count, out);
      } else if (order == Summation::by_value) {
        reader.sum_ordered(count, out);
      } else {
        reader.sum_as_given(count, out);
      }
    });
  });
  return scratch;
}

int64_t ValueRoutes::scratch_bytes(int64_t count) const {
  if (sources.empty()) return 0;
  return (count + (order == Summation::by_value ? most_sources : 0)) * value_size(value_type);
}

int64_t ValueRoutes::bytes() const {
  return outgoing.bytes() + sent.bytes() + received.bytes() + sources.bytes() + marks.bytes();
}

}  // namespace mpimgr::core
