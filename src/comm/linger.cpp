#include "comm/linger.hpp"

#include <list>

namespace mpimgr::core {
namespace {

using List = std::list<std::shared_ptr<Lingering>>;

std::mutex mutex;
// Never destroyed: MPI may use what never settles until the process is gone.
List& all = *new List;
std::atomic<bool> any = false;

// Whether anything essential is left. Destructors may add to the list, so they run outside the lock.
bool sweep() {
  List mine;
  std::unique_lock lock(mutex);
  mine.swap(all);
  lock.unlock();
  mine.remove_if([](const auto& work) { return settled(*work); });
  lock.lock();
  all.splice(all.begin(), mine);
  any = !all.empty();
  return std::any_of(all.begin(), all.end(), [](const auto& work) { return work->essential.load(); });
}

}  // namespace

bool settled(Lingering& work) noexcept {
  try {
    return work.settle();
  } catch (...) {
    return true;
  }
}

void linger(const std::shared_ptr<Lingering>& work) noexcept {
  try {
    const std::lock_guard lock(mutex);
    all.push_back(work);
    any = true;
  } catch (const std::bad_alloc&) {
    while (!settled(*work)) continue;  // With nowhere to keep it, only waiting is safe.
  }
}

void linger(std::span<MPI_Request> requests, const Reduction& used) noexcept {
  try {
    const auto rest = std::make_shared<InFlight>();
    rest->kept = std::make_shared<Reduction>(used);
    rest->requests.assign(requests.begin(), requests.end());
    linger(rest);
  } catch (const std::bad_alloc&) {
    for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

void reap() noexcept {
  if (any.load(std::memory_order_relaxed)) sweep();
}

void drain() noexcept {
  for (const Deadline patience(1.0); any;) {
    if (!sweep() && patience.passed()) return;
  }
}

}  // namespace mpimgr::core
