#include "base/traps.hpp"

#include <utility>

namespace mpimgr::core {
namespace {

// The caller's environment while its traps are turned off, and otherwise null.
thread_local const std::fenv_t* suspended_environment = nullptr;

}  // namespace

void WithoutTraps::turn_off() {
  std::feholdexcept(&callers_);
  outer_ = std::exchange(suspended_environment, &callers_);
}

void WithoutTraps::restore() {
  suspended_environment = outer_;
  std::fesetenv(&callers_);
}

WithCallersTraps::WithCallersTraps() : callers_(std::exchange(suspended_environment, nullptr)) {
  if (callers_ == nullptr) return;
  std::fegetenv(&own_);
  std::fesetenv(callers_);
}

WithCallersTraps::~WithCallersTraps() {
  if (callers_ == nullptr) return;
  std::fesetenv(&own_);
  suspended_environment = callers_;
}

}  // namespace mpimgr::core
