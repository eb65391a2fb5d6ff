// The caller's floating-point traps. The library's arithmetic relies on IEEE's results: it divides and then
// looks at the quotient, and reads a file's bytes as numbers to see whether they are any. So traps are off
// while the library runs, and on again while the caller's code does.
#pragma once

#include <cfenv>

namespace mpimgr::core {

inline bool traps_are_on() {
#ifdef __SSE2__
  // fegetexcept() would be a call, and sees only the x87 unit.
  constexpr unsigned all_masked = 0x1f80;
  return (__builtin_ia32_stmxcsr() & all_masked) != all_masked;
#else
  return fegetexcept() > 0;
#endif
}

// Turns this thread's traps off for a scope. If any were on, the exceptions raised meanwhile are forgotten.
class WithoutTraps {
 public:
  WithoutTraps() : were_on_(traps_are_on()) {
    if (were_on_) [[unlikely]]
      turn_off();
  }
  WithoutTraps(const WithoutTraps&) = delete;
  ~WithoutTraps() {
    if (were_on_) [[unlikely]]
      restore();
  }

 private:
  void turn_off();
  void restore();

  bool were_on_;
  std::fenv_t callers_;
  const std::fenv_t* outer_;
};

// Inside such a scope, gives this thread the caller's traps back, as for a callback.
class WithCallersTraps {
 public:
  WithCallersTraps();
  WithCallersTraps(const WithCallersTraps&) = delete;
  ~WithCallersTraps();

 private:
  const std::fenv_t* callers_;
  std::fenv_t own_;
};

// Calls a function of the caller's.
template <class Function, class... Arguments>
auto call_back(const Function& function, Arguments... arguments) {
  const WithCallersTraps traps;
  return function(arguments...);
}

}  // namespace mpimgr::core
