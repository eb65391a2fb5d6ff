// The part of GCC's OpenMP runtime that the core uses, on threads that ThreadSanitizer can follow.
#include <mutex>
#include <thread>
#include <vector>

namespace {

thread_local int own_number = 0, team_size = 1;
std::mutex critical_section;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int omp_get_thread_num() { return own_number; }
int omp_get_num_threads() { return team_size; }
void GOMP_critical_name_start(void** /*name*/) { critical_section.lock(); }
void GOMP_critical_name_end(void** /*name*/) { critical_section.unlock(); }

void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  std::vector<std::jthread> team;
  team.reserve(threads);
  for (int number = 0; number < static_cast<int>(threads); ++number) {
    team.emplace_back([=] {
      own_number = number;
      team_size = static_cast<int>(threads);
      body(data);
    });
  }
}
}
// NOLINTEND(readability-identifier-naming)
