#include "operator/callback_failure.hpp"

#include <cstdio>

#include "base/traps.hpp"
#include "comm/together.hpp"

namespace mpimgr::core {

bool CallbackFailure::run(const char* name, FunctionRef<mpimgr_status()> callback) noexcept {
  try {
    const mpimgr_status status = call_back(callback);
    if (status == MPIMGR_OK) return true;
    if (!noted()) std::snprintf(cause_.data(), cause_.size(), "it returned %d", status);
  } catch (...) {
    if (!noted()) std::snprintf(cause_.data(), cause_.size(), "%s", current_failure().message);
  }
  if (!noted()) name_ = name;
  return false;
}

void CallbackFailure::raise(Comm& comm) {
  together(comm, [&] {
    if (const char* name = std::exchange(name_, nullptr))
      fail(MPIMGR_ERR_CALLBACK, name, " failed on rank ", comm.rank(), ": ", cause_.data());
  });
}

}  // namespace mpimgr::core
