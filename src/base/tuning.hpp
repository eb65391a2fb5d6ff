// The sizes at which the library changes its way of working. Tests lower them, so that small inputs take the
// paths of large ones.
#pragma once

#include <cstdint>
#include <string_view>

namespace mpimgr::core {

// A new field also gets a line in tuning.cpp.
struct Tuning {
  // The entries of a band: rows that are stored and multiplied together, and so should fit in the L2 cache.
  std::int64_t band_entries = 32768;
  // The bytes of a vector that stay in the cache. Packing and reordering serve only larger ones.
  std::int64_t cache_bytes = 1 << 20;
  // A rank's entries that stay in the cache. Past them, fewer bytes are worth more steps.
  std::int64_t cached_entries = 100'000;
  // A band that spans no more columns stores them in 16 bits.
  std::int64_t narrow_columns = 65536;
  // A rank's entries from which a symmetric matrix may be stored in half.
  std::int64_t half_storage_entries = 524'288;
  // A rank's ghosts of fewer bytes cost a multiply its messages, and not its cache.
  std::int64_t small_halo_bytes = 32768;
  // The work that is worth a thread, in percent of what each loop asks for.
  std::int64_t thread_work_percent = 100;

  // A rank's entries from which a solver iterates on a copy in single precision.
  std::int64_t single_precision_entries = 250'000;
  // Rows from which the default solve considers multigrid.
  std::int64_t multigrid_rows = 4000;
  // Multigrid coarsens until a level has no more rows than this.
  std::int64_t coarsest_rows = 200;
  // A coarse level is kept on so few ranks that each has this many rows.
  std::int64_t rows_a_coarse_rank = 1000;
  // A factorisation of no more operations than this counts as cheap.
  std::int64_t cheap_factor_flops = 100'000'000;
  // The most memory that factors may take on a rank, if that is less than half of all there is.
  std::int64_t factor_bytes = INT64_MAX;
  // A matrix with more entries is factored by MUMPS, if the build has it.
  std::int64_t mumps_entries = 100'000;

  // From a list such as "small,coarsest_rows=50", read from left to right. "small" lowers every size, so that
  // a few hundred rows count as many. Anything but a field's name with a positive number is an error.
  static Tuning from_text(std::string_view settings);
};

// The process's sizes, from MPIMGR_TUNING at the first call. All ranks must have the same. Only tests assign
// to it.
Tuning& tuning();

}  // namespace mpimgr::core
