#include "partition/blocks.hpp"

#include <numeric>

#include "base/scalar.hpp"
#include "base/shares.hpp"

namespace mpimgr::core {
namespace {

template <class BlockRow>
auto place_of(BlockRow& row, int32_t j) {
  return std::partition_point(row.begin(), row.end(),
                              [=](const Blocks::Block& block) { return block.j < j; });
}

// Calls visit(block row, local row, global row) for the rows at positions [first, last).
template <class Visit>
void for_rows(const Partition& rows, Range positions, const Visit& visit) {
  for (int64_t position = positions.first; position < positions.last; ++position) {
    const int32_t i = rows.part_at(position);
    visit(i, position - rows.start(i), rows.global_at(position));
  }
}

}  // namespace

// Two passes over the entries, by threads that each take a run of rows: one counts what goes to each block,
// and the other copies.
template <class I>
class Splitter {
 public:
  Splitter(const Csr& csr, Blocks& blocks) : csr_(csr), blocks_(blocks), rows_(blocks.rows_) {}

  void split() {
    const int threads = threads_for(csr_.rows() + csr_.entries(), entries_a_thread);
    cut(threads);
    parallel_for(threads, threads, [&](int64_t share) { count(share); });
    lay_out();
    const auto copy = with_value_type(csr_.value_type(), []<class V>(V) { return &Splitter::copy<V>; });
    parallel_for(threads, threads, [&](int64_t share) { (this->*copy)(share); });
  }

 private:
  struct BlockCount {
    int32_t j;
    int64_t entries;
  };
  // The rows at some positions of one block row, that one thread has. At first `block_counts` has its entries
  // in each block that it adds to; after lay_out, the entries before its own in each block of blocks_[i].
  struct ThreadRun {
    int32_t i;
    Range positions;
    std::vector<BlockCount> block_counts;
  };

  std::pair<int64_t, int64_t> entries_at(int64_t position) const {
    const I* offsets = csr_.offsets<I>() + rows_.global_at(position);
    return {offsets[0] - csr_.base(), offsets[1] - csr_.base()};
  }

  void cut(int threads) {
    const int64_t work_a_share = divide_up(csr_.rows() + csr_.entries(), threads);
    int64_t work = 0;
    for (int32_t i = 0; i < rows_.parts(); ++i) {
      for (int64_t position = rows_.start(i), end = rows_.start(i + 1); position < end;) {
        while (work >= work_a_share * std::ssize(first_runs_)) first_runs_.push_back(std::ssize(runs_));
        const int64_t first = position, limit = work_a_share * std::ssize(first_runs_);
        for (; position < end && work < limit; ++position) {
          const auto [begin, stop] = entries_at(position);
          work += 1 + stop - begin;
        }
        runs_.push_back({i, {first, position}, {}});
      }
    }
    first_runs_.resize(threads + 1, std::ssize(runs_));
  }

  std::span<ThreadRun> runs_of(int64_t share) {
    return {runs_.begin() + first_runs_[share], runs_.begin() + first_runs_[share + 1]};
  }

  void count(int64_t share) {
    const Partition cols = blocks_.cols_;
    const I* columns = csr_.columns<I>();
    const std::uint64_t base = csr_.base(), size = csr_.cols();
    Buffer<int64_t> counts(cols.parts(), 0);
    for (ThreadRun& run : runs_of(share)) {
      for (int64_t position = run.positions.first; position < run.positions.last; ++position) {
        const auto [begin, end] = entries_at(position);
        for (int64_t k = begin; k < end; ++k) {
          const std::uint64_t column = int64_t{columns[k]} - base;
          if (column >= size) [[unlikely]] {
            validate_columns(csr_, 0, csr_.rows());
          }
          const int32_t j = cols.owner(column);
          if (counts[j]++ == 0) [[unlikely]] {
            run.block_counts.push_back({j, 0});
          }
        }
      }
      for (BlockCount& block : run.block_counts) block.entries = std::exchange(counts[block.j], 0);
    }
  }

  // The blocks that one block row's runs add to, by rising j. `sums` is zero before and after.
  static std::vector<BlockCount> merge(std::span<ThreadRun> runs, Buffer<int64_t>& sums) {
    std::vector<BlockCount> all;
    for (const ThreadRun& run : runs) all.insert(all.end(), run.block_counts.begin(), run.block_counts.end());
    std::sort(all.begin(), all.end(), [](BlockCount a, BlockCount b) { return a.j < b.j; });
    all.erase(std::unique(all.begin(), all.end(), [](BlockCount a, BlockCount b) { return a.j == b.j; }),
              all.end());
    for (ThreadRun& run : runs) {
      for (BlockCount& block : all) block.entries = sums[block.j];
      for (const BlockCount own : std::exchange(run.block_counts, all)) sums[own.j] += own.entries;
    }
    for (BlockCount& block : all) block.entries = std::exchange(sums[block.j], 0);
    return all;
  }

  void lay_out() {
    std::vector<std::pair<int32_t, std::vector<BlockCount>>> block_rows;
    Buffer<int64_t> sums(blocks_.cols_.parts(), 0);
    int64_t offset_count = 0;
    for (auto first = runs_.begin(); first != runs_.end();) {
      const int32_t i = first->i;
      const auto last = std::find_if(first, runs_.end(), [=](const ThreadRun& run) { return run.i != i; });
      block_rows.emplace_back(i, merge({std::exchange(first, last), last}, sums));
      offset_count +=
          checked_multiply(std::ssize(block_rows.back().second), rows_.size(i) + 1, "the offsets' count");
    }
    const int64_t size = value_size(csr_.value_type());
    blocks_.offsets_ = Bytes(Buffer<I>(offset_count));
    blocks_.columns_ = Bytes(Buffer<I>(csr_.entries()));
    blocks_.values_.resize(csr_.entries() * size);
    I* offsets = reinterpret_cast<I*>(blocks_.offsets_.data());
    int64_t entry = 0;
    for (const auto& [i, block_counts] : block_rows) {
      blocks_.blocks_[i].reserve(block_counts.size());
      for (const auto [j, entries] : block_counts) {
        blocks_.blocks_[i].push_back({j, Csr::borrow(rows_.size(i), blocks_.cols_.size(j), entries, offsets,
                                                     blocks_.columns_.data() + entry * sizeof(I),
                                                     blocks_.values_.data() + entry * size, csr_.format())});
        offsets += rows_.size(i) + 1;
        entry += entries;
      }
    }
  }

  template <class V>
  void copy(int64_t share) {
    const Partition cols = blocks_.cols_;
    const I *columns = csr_.columns<I>(), base = csr_.base();
    const V* values = csr_.values<V>();
    I* to_columns = reinterpret_cast<I*>(blocks_.columns_.data());
    V* to_values = reinterpret_cast<V*>(blocks_.values_.data());
    // `next` is a place in the arrays that all blocks share; less `origin`, it is an offset in the block.
    struct Target {
      I* offsets;
      int64_t origin;
      int32_t j;
    };
    Buffer<Target> targets;
    Buffer<int64_t> next(cols.parts());
    for (const ThreadRun& run : runs_of(share)) {
      const int64_t first_row = rows_.start(run.i);
      targets.clear();
      for (const auto [j, before] : run.block_counts) {
        const Csr& block = blocks_.blocks_[run.i][targets.size()].csr;
        const int64_t start = block.columns<I>() - to_columns;
        I* offsets = const_cast<I*>(block.offsets<I>());
        if (run.positions.first == first_row) offsets[0] = base;
        targets.push_back({offsets, start - base, j});
        next[j] = start + before;
      }
      for (int64_t position = run.positions.first; position < run.positions.last; ++position) {
        const auto [begin, end] = entries_at(position);
        for (int64_t k = begin; k < end; ++k) {
          const int64_t column = cols.position(columns[k] - base);
          const int32_t j = cols.part_at(column);
          const int64_t at = next[j]++;
          to_columns[at] = I(column - cols.start(j) + base);
          to_values[at] = values[k];
        }
        for (const Target& target : targets)
          target.offsets[position - first_row + 1] = I(next[target.j] - target.origin);
      }
    }
  }

  const Csr& csr_;
  Blocks& blocks_;
  const Partition& rows_;
  std::vector<ThreadRun> runs_;
  std::vector<int64_t> first_runs_;  // Of each thread, and one past the last.
};

Blocks::Blocks(const Partition& rows, const Partition& cols, CsrFormat format)
    : rows_(rows), cols_(cols), format_(format), blocks_(rows.parts()) {
  rows.require_known();
  cols.require_known();
  int64_t tallest = 0;
  for (int32_t i = 0; i < rows.parts(); ++i) tallest = std::max(tallest, rows.size(i));
  no_entries_ = Csr::empty(tallest, cols.size(), format);
}

Blocks Blocks::split(const Csr& csr, const Partition& rows, const Partition& cols) {
  require_sizes(rows, cols, csr.rows(), csr.cols());
  validate_offsets(csr);
  Blocks blocks(rows, cols, csr.format());
  with_index_type(csr.index_type(), [&]<class I>(I) { Splitter<I>(csr, blocks).split(); });
  return blocks;
}

void Blocks::require_block(int32_t i, int32_t j) const {
  require(i >= 0 && i < rows_.parts(), "i is ", i, ", but there are ", rows_.parts(), " block rows");
  require(j >= 0 && j < cols_.parts(), "j is ", j, ", but there are ", cols_.parts(), " block columns");
}

Csr Blocks::block(int32_t i, int32_t j) const {
  const auto found = place_of(blocks_[i], j);
  if (found != blocks_[i].end() && found->j == j) return found->csr.view();
  return Csr::borrow(rows_.size(i), cols_.size(j), 0, no_entries_.offsets(), nullptr, nullptr, format_);
}

void Blocks::reserve(int32_t i, int32_t j) {
  const auto found = place_of(blocks_[i], j);
  if (found == blocks_[i].end() || found->j != j) blocks_[i].insert(found, {j, block(i, j)});
}

void Blocks::replace(int32_t i, int32_t j, Csr csr) noexcept {
  place_of(blocks_[i], j)->csr = std::move(csr);
}

Csr Blocks::join() const {
  int64_t entries = 0;
  for (const auto& block_row : blocks_) {
    for (const Block& block : block_row) entries += block.csr.entries();
  }
  Csr whole(rows_.size(), cols_.size(), entries, format_);
  const int64_t size = value_size(format_.value_type);
  const auto for_all_rows = [&](const auto& visit) {
    for_shares(rows_.size(), threads_for(entries, entries_a_thread),
               [&](Range mine) { for_rows(rows_, mine, visit); });
  };
  with_index_type(format_.index_type, [&]<class I>(I) {
    I *offsets = whole.writable_offsets<I>(), *columns = whole.writable_columns<I>();
    offsets[0] = format_.base;
    for_all_rows([&](int32_t i, int64_t local, int64_t row) {
      offsets[row + 1] = 0;
      for (const Block& block : blocks_[i])
        offsets[row + 1] += I(block.csr.offset(local + 1) - block.csr.offset(local));
    });
    std::partial_sum(offsets, offsets + whole.rows() + 1, offsets);
    for_all_rows([&](int32_t i, int64_t local, int64_t row) {
      int64_t at = whole.offset(row);
      for (const Block& block : blocks_[i]) {
        const int64_t begin = block.csr.offset(local), end = block.csr.offset(local + 1);
        std::copy(block.csr.values() + begin * size, block.csr.values() + end * size,
                  whole.writable_values() + at * size);
        for (int64_t k = begin; k < end; ++k)
          columns[at++] = I(cols_.global(block.j, block.csr.column(k)) + format_.base);
      }
    });
  });
  return sort_and_sum(std::move(whole), Summation::none);
}

}  // namespace mpimgr::core
