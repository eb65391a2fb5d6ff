#include "command.hpp"

#include <unistd.h>

#include <cstdio>

namespace mpimgr::cli {

Job::Job() {
  mpimgr_comm* world = nullptr;
  check(mpimgr_comm_world(&world));
  comm_.reset(world);
  check(mpimgr_comm_rank(world, &rank_));
  check(mpimgr_comm_size(world, &size_));
}

void Job::together(const std::function<void()>& local) const {
  mpimgr_status status = MPIMGR_OK;
  try {
    local();
    status = mpimgr_agree(comm(), MPIMGR_OK, nullptr);
  } catch (const std::bad_alloc&) {
    status = mpimgr_agree(comm(), MPIMGR_ERR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    status = mpimgr_agree(comm(), MPIMGR_ERR_ARGUMENT, error.what());
  }
  check(status);
}

void Job::on_root(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

std::optional<int32_t> find_strategy(const std::string& name) {
  if (name == "rows") return MPIMGR_PARTITION_ROWS;
  if (name == "entries") return MPIMGR_PARTITION_ENTRIES;
  if (name == "graph") return MPIMGR_PARTITION_GRAPH;
  if (name == "grid") return MPIMGR_PARTITION_GRID;
  return std::nullopt;
}

ReadProgress::ReadProgress(bool shown_here, bool forced)
    : shown_(shown_here && (forced || isatty(STDERR_FILENO) != 0)), start_(mpimgr_wall_time()) {
  options_.size = sizeof options_;
  options_.progress_context = this;
  options_.progress = [](void* self, int64_t done, int64_t total) {
    static_cast<ReadProgress*>(self)->update(done, total);
  };
}

void ReadProgress::update(int64_t done, int64_t total) {
  constexpr int64_t long_from = int64_t{1} << 24;
  seconds_ = mpimgr_wall_time() - start_;
  if (done == total) return erase();
  const int percent = static_cast<int>(100.0 * done / total);
  if (!shown_ || percent == percent_ || (total < long_from && seconds_ < 0.2)) return;
  percent_ = percent;
  std::fprintf(stderr, "\rreading %3d%% of %.0f MiB", percent, total / 1048576.0);
}

void ReadProgress::erase() {
  if (percent_ >= 0) std::fputs("\r\033[K", stderr);
  percent_ = -1;
}

}  // namespace mpimgr::cli
