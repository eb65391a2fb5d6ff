#include "io/market/reader.hpp"

#include <array>
#include <bit>

#include "base/threads.hpp"
#include "io/files/unpack.hpp"

namespace mpimgr::core::io {

// Over all the ranges of all the processes.
struct MarketReader::Totals {
  int64_t entries, bytes, unfinished, faults, upper, lower;
};

void MarketReader::start() {
  team_.together([&] {
    if (team_.rank() != 0) return;
    Lines lines(open_text(path_));
    header_ = read_header(path_, lines);
    if (header_.stream) parsers_.emplace_back(std::move(lines), header_, value_type_);
  });
  team_.broadcast(header_);
  info_ = header_;
  team_.together([&] {
    try {
      // An entry is held twice at the peak: as it was read, and in its row.
      require_fit(3, 2);
    } catch (const Error&) {
      verify_checksum();
      throw;
    }
  });
  if (header_.stream) return;
  require_one_file();
  team_.together([&] { open_ranges(); });
}

// Damage can look like any other fault, so this comes before each refusal.
void MarketReader::verify_checksum() const {
  for (const Parser& parser : parsers_) parser.source().verify();
}

void MarketReader::open_ranges() {
  const auto cut = [](int64_t begin, int64_t end, int part, int parts) {
    return begin + static_cast<int64_t>(__int128{end - begin} * part / parts);
  };
  const int64_t begin = cut(header_.data_begin, header_.file_size, team_.rank(), team_.size());
  const int64_t end = cut(header_.data_begin, header_.file_size, team_.rank() + 1, team_.size());
  constexpr int64_t bytes_a_thread = 1 << 21;
  constexpr int most_threads = 12;  // Bounds the memory of the batches.
  if (threads_ == 0) threads_ = std::min(threads_for(end - begin, bytes_a_thread), most_threads);
  parsers_.clear();
  for (int thread = 0; thread < threads_; ++thread) {
    Lines lines(path_, cut(begin, end, thread, threads_), cut(begin, end, thread + 1, threads_));
    parsers_.emplace_back(std::move(lines), header_, value_type_);
  }
}

// Steps every range to its end. After a fault, only the ranges before it go on: they may hold an earlier one,
// and they tell its line number.
MarketReader::Totals MarketReader::sweep(void (Parser::*step)(),
                                         FunctionRef<void(const Totals&)> after_round) {
  for (;;) {
    team_.together(
        [&] { parallel_for(std::ssize(parsers_), threads_, [&](int64_t k) { (parsers_[k].*step)(); }); });
    Totals mine{};
    for (Parser& parser : parsers_) {
      if (mine.faults > 0) parser.stop();
      mine.entries += parser.entries();
      mine.bytes += parser.bytes();
      mine.unfinished += parser.done() ? 0 : 1;
      mine.faults += parser.fault() ? 1 : 0;
      mine.upper += parser.has_upper() ? 1 : 0;
      mine.lower += parser.has_lower() ? 1 : 0;
    }
    auto sums = std::bit_cast<std::array<int64_t, sizeof(Totals) / sizeof(int64_t)>>(mine);
    team_.sum(sums);
    const auto all = std::bit_cast<Totals>(sums);
    if (all.faults > 0 && team_.sum_before(mine.faults) > 0) {
      for (Parser& parser : parsers_) parser.stop();
    }
    after_round(all);
    if (all.unfinished == 0) return all;
  }
}

// Where an array's value belongs follows from how many precede it, so those are counted first. A fault spoils
// only the counts after it, and the parse stops there too.
void MarketReader::place_array_ranges() {
  sweep(&Parser::count_some, [](const Totals&) {});
  int64_t mine = 0;
  for (const Parser& parser : parsers_) mine += parser.entries();
  int64_t before = team_.sum_before(mine);
  team_.together([&] {
    const std::vector<Parser> counted = std::move(parsers_);
    open_ranges();
    for (size_t k = 0; k < counted.size(); ++k) {
      parsers_[k].start_at(before);
      before += counted[k].entries();
    }
  });
}

void MarketReader::report_first_fault() {
  int64_t mine = 0;
  for (const Parser& parser : parsers_) mine += parser.lines();
  int64_t line = header_.lines + team_.sum_before(mine);
  team_.together([&] {
    for (const Parser& parser : parsers_) {
      line += parser.lines();
      if (parser.fault()) fail_at_line(path_, line, *parser.fault());
    }
  });
}

void MarketReader::read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) {
  if (header_.dense && !header_.stream) place_array_ranges();
  const Totals total = sweep(&Parser::parse_some, [&](const Totals& so_far) {
    // A file that will be refused is only read on, for the message.
    if (so_far.faults > 0 || so_far.entries > header_.entries) return;
    team_.together([&] {
      for (Parser& parser : parsers_) take(parser.batch());
      options_.progress.report(so_far.bytes, header_.file_size, so_far.unfinished == 0);
    });
    flush();
  });
  if (header_.stream) team_.together([&] { verify_checksum(); });
  if (total.faults > 0) report_first_fault();
  parsers_.clear();
  if (total.entries != header_.entries) {
    const bool lists_diagonal =
        header_.dense && header_.symmetry == Symmetry::skew && total.entries > header_.entries;
    team_.together([&] {
      fail_entry_count(
          path_, header_,
          text("has ", total.entries,
               lists_diagonal
                   ? "; a skew-symmetric array lists one triangle, and its diagonal must be left out"
                   : ""));
    });
  }
  both_triangles_ = total.upper > 0 && total.lower > 0;
}

void MarketReader::resolve_mirrors(EntryStore& store, const Partition& owners) const {
  if (const auto clash = both_triangles_ ? store.find_mirror_clash() : std::nullopt) {
    const int64_t i = owners.global(team_.rank(), clash->row) + 1, j = clash->col + 1;
    fail(MPIMGR_ERR_FORMAT, path_, ": a symmetric kind of file stores one triangle, but this one has both (",
         i, ",", j, ") and (", j, ",", i, "); if it lists every entry, mark it 'general' in the banner");
  }
  if (header_.symmetry != Symmetry::general) store.forget_mirroring();
}

Header read_header(const std::string& path) {
  Lines lines(open_text(path));
  return read_header(path, lines);
}

}  // namespace mpimgr::core::io
