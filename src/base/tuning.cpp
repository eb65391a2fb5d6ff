#include "base/tuning.hpp"

#include <algorithm>
#include <charconv>

#include "base/environment.hpp"
#include "base/error.hpp"

namespace mpimgr::core {
namespace {

struct TunedSize {
  std::string_view name;
  int64_t Tuning::* field;
  int64_t small;
};

constexpr TunedSize tuned_sizes[] = {
    {"band_entries", &Tuning::band_entries, 64},
    {"cache_bytes", &Tuning::cache_bytes, 128},
    {"cached_entries", &Tuning::cached_entries, 50},
    {"narrow_columns", &Tuning::narrow_columns, 32},
    {"half_storage_entries", &Tuning::half_storage_entries, 100},
    {"small_halo_bytes", &Tuning::small_halo_bytes, 64},
    {"thread_work_percent", &Tuning::thread_work_percent, 1},
    {"single_precision_entries", &Tuning::single_precision_entries, 100},
    {"multigrid_rows", &Tuning::multigrid_rows, 40},
    {"coarsest_rows", &Tuning::coarsest_rows, 8},
    {"rows_a_coarse_rank", &Tuning::rows_a_coarse_rank, 10},
    {"cheap_factor_flops", &Tuning::cheap_factor_flops, 1000},
    {"factor_bytes", &Tuning::factor_bytes, INT64_MAX},
    {"mumps_entries", &Tuning::mumps_entries, 100},
};

void apply_tuning_setting(std::string_view setting, Tuning& sizes) {
  if (setting == "small") {
    for (const TunedSize& size : tuned_sizes) sizes.*size.field = size.small;
    return;
  }
  const std::string_view name = setting.substr(0, setting.find('='));
  const auto* size = std::ranges::find(tuned_sizes, name, &TunedSize::name);
  require(size != std::end(tuned_sizes), "MPIMGR_TUNING has '", name, "', which is not the name of a size");
  const std::string_view digits = setting.substr(std::min(name.size() + 1, setting.size()));
  int64_t value = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), value).ptr;
  require(end == digits.end() && value > 0, "MPIMGR_TUNING sets ", name, " to '", digits,
          "', which is not a positive whole number");
  sizes.*size->field = value;
}

}  // namespace

Tuning Tuning::from_text(std::string_view settings) {
  Tuning sizes;
  while (!settings.empty()) {
    const std::string_view setting = settings.substr(0, settings.find(','));
    apply_tuning_setting(setting, sizes);
    settings.remove_prefix(std::min(setting.size() + 1, settings.size()));
  }
  return sizes;
}

Tuning& tuning() {
  static Tuning sizes = Tuning::from_text(environment_variable("MPIMGR_TUNING"));
  return sizes;
}

}  // namespace mpimgr::core
