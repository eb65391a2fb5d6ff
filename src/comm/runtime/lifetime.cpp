#include "comm/runtime/lifetime.hpp"

#include <unistd.h>

#include <charconv>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/environment.hpp"
#include "base/resources.hpp"
#include "base/threads.hpp"
#include "comm/messages/request.hpp"
#include "comm/profile/profile.hpp"
#include "comm/runtime/launcher.hpp"
#include "comm/transport/detached.hpp"
#include "config.hpp"

namespace mpimgr::core {
namespace {

constexpr std::array<int, 4> mpi_thread_levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                               MPI_THREAD_MULTIPLE};

struct Lifetime {
  std::recursive_mutex mutex;  // MPI_Finalize calls back.
  int64_t depth = 0;           // Of pairs.
  bool hooked = false;         // Whether MPI will call back as it ends.
  bool warned = false;
  int world_rank = 0, world_size = 1;
  bool check = false;
  double timeout = 0;
  std::string profile;                // Empty, "1", or a file's name.
  std::atomic<bool> checked = false;  // By this rank's wish or another's.

  // Only if mpimgr started MPI: the process that did, and where the ranks meet if they exit without
  // finalizing.
  pid_t owner = 0;
  MPI_Comm exits = MPI_COMM_NULL;
};
// Never destroyed: the host's static objects may finalize while the process exits.
Lifetime& state = *new Lifetime;

// Zero if the variable is not set.
template <class T>
T number_in(const char* name) {
  const std::string_view value = environment_variable(name);
  T number = 0;
  if (value.empty()) return number;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  require(error == std::errc() && end == value.data() + value.size() && number >= 0, name, " is '", value,
          "', but must be a number, zero or more");
  return number;
}

void stop_library() {
  library_running = false;
  struct Release {
    ~Release() { release_registry_objects(); }
  } const release;
  advance_detached();
  if (mpi_is_running()) report_profile(state.profile);
}

// MPI deletes MPI_COMM_SELF's attributes first thing in MPI_Finalize, whoever calls that.
int as_mpi_ends(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  const std::lock_guard lock(state.mutex);
  Request::abandon_incomplete();
  Comm::depart_from_all();
  try {
    if (library_running) stop_library();
  } catch (...) {
    std::fprintf(stderr, "mpimgr: %s\n", current_failure().message);
  }
  finish_detached();
  return MPI_SUCCESS;
}

void hook_into_mpi() {
  int key = MPI_KEYVAL_INVALID, found = 0;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, as_mpi_ends, &key, nullptr));
  check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
  check_mpi(MPI_Comm_free_keyval(&key));
  int* upper_bound = nullptr;
  check_mpi(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &upper_bound, &found));
  if (found != 0) tag_limit = *upper_bound;
  check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &state.world_rank));
  check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &state.world_size));
  threads_share_mpi = thread_level() == MPIMGR_THREAD_MULTIPLE;
  if (thread_level() == MPIMGR_THREAD_SINGLE) default_to_one_thread();
  state.hooked = true;
}

void start_mpi(const mpimgr_init_options& options) {
  const int32_t level = options.thread_level != 0 ? options.thread_level : MPIMGR_THREAD_FUNNELED;
  int provided = 0;
  check_mpi(MPI_Init_thread(options.argc, options.argv, mpi_thread_levels[level - 1], &provided));
  state.owner = getpid();
  check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &state.exits));
  // So that local calls made before any communicator share the node's cores too.
  nodes_of(state.exits);
}

void end_mpi() {
  if (state.owner == 0 || !mpi_is_running()) return;
  MPI_Comm_free(&state.exits);
  check_mpi(MPI_Finalize());
}

void warn_of_launcher() {
  const std::string warning = srun_warning();
  if (!warning.empty() && !std::exchange(state.warned, true))
    std::fprintf(stderr, "mpimgr: warning: %s\n", warning.c_str());
}

// Ranks that all fail alike get the time to print why, and keep their own exit statuses. It runs after the
// program's own exit handlers and destructors, which may still finalize.
[[gnu::destructor]] void end_unfinished_job() {
  if (state.owner != getpid() || !mpi_is_running()) return;
  std::fflush(nullptr);
  MPI_Request meeting = MPI_REQUEST_NULL;
  MPI_Ibarrier(state.exits, &meeting);
  int met = 0;
  for (const Deadline deadline(2.0); met == 0 && !deadline.passed();)
    MPI_Test(&meeting, &met, MPI_STATUS_IGNORE);
  if (met == 0) {
    std::fprintf(stderr, "mpimgr: rank %d is exiting without mpimgr_finalize, so the job is aborted\n",
                 state.world_rank);
    abort_job(1);
  }
  MPI_Comm_free(&state.exits);
  MPI_Finalize();
}

void list_leftovers(const std::string& handles) {
  const std::string requests = Request::list_incomplete();
  if (!handles.empty())
    std::fprintf(stderr, "mpimgr: rank %d never freed these handles: %s\n", state.world_rank,
                 handles.c_str());
  if (!requests.empty()) {
    std::fprintf(stderr, "mpimgr: rank %d never completed these requests: %s\n", state.world_rank,
                 requests.c_str());
  }
}

// True if it was the last.
bool end_pair() {
  if (state.depth == 0) fail(MPIMGR_ERR_STATE, "there is no mpimgr_init left to match");
  return --state.depth == 0;
}

}  // namespace

std::atomic<bool> library_running = false;

void fail_not_running() {
  int ended = 0;
  MPI_Finalized(&ended);
  fail(MPIMGR_ERR_STATE, ended != 0 ? "MPI has ended" : "the library is not running: call mpimgr_init first");
}

void init(const mpimgr_init_options& options) {
  require(options.thread_level >= 0 && options.thread_level <= MPIMGR_THREAD_MULTIPLE,
          "options->thread_level is ", options.thread_level, ", which is not an MPIMGR_THREAD_ constant");
  require(options.timeout >= 0, "options->timeout is ", options.timeout, ", but must be zero or more");
  require((options.argc == nullptr) == (options.argv == nullptr), "options has only one of argc and argv");
  const std::lock_guard lock(state.mutex);
  const bool first = state.depth == 0;
  const bool check =
      options.check != 0 || (first ? is_switched_on(environment_variable("MPIMGR_CHECK")) : state.check);
  double timeout = options.timeout;
  if (timeout == 0) timeout = first ? number_in<double>("MPIMGR_TIMEOUT") : state.timeout;
  std::string profile = first ? std::string(environment_variable("MPIMGR_PROFILE")) : state.profile;
  if (options.profile != nullptr) profile = options.profile;
  if (!is_switched_on(profile)) profile.clear();
  if (!MPIMGR_HAVE_JSON && !profile.empty() && profile != "1") {
    fail(MPIMGR_ERR_UNSUPPORTED, "a profile in the file '", profile, "' needs a build with the json feature");
  }
  const auto limit = number_in<int64_t>("MPIMGR_COUNT_LIMIT");

  core_share();  // Its first call can fail, which must not happen inside a collective.

  int started = 0;
  check_mpi(MPI_Initialized(&started));
  if (started == 0) start_mpi(options);
  if (!mpi_is_running()) fail(MPIMGR_ERR_STATE, "MPI has ended, and cannot be started again");
  if (!state.hooked) hook_into_mpi();
  if (state.world_size == 1) {
    require_own_launcher();
    if (options.warn_srun != 0 || check || timeout > 0) warn_of_launcher();
  }
  if (const int32_t level = thread_level(); level < options.thread_level) {
    fail(MPIMGR_ERR_UNSUPPORTED, "options->thread_level is ", options.thread_level,
         ", but MPI runs at level ", level);
  }

  if (first) count_limit = limit == 0 ? INT_MAX : std::min<int64_t>(limit, INT_MAX);
  state.checked = check || (!first && state.checked);
  state.check = check;
  state.timeout = std::isinf(timeout) ? 0 : timeout;
  state.profile = std::move(profile);
  if (!state.profile.empty()) start_profile();
  ++state.depth;
  library_running = true;
}

void finalize(FunctionRef<std::string()> list_handles) {
  const std::lock_guard lock(state.mutex);
  if (!end_pair()) return;
  try {
    if (state.checked) list_leftovers(list_handles());
    stop_library();
  } catch (...) {
    end_mpi();
    throw;
  }
  end_mpi();
}

void abandon() {
  const std::lock_guard lock(state.mutex);
  if (end_pair()) library_running = false;
}

Switches requested_switches() {
  const std::lock_guard lock(state.mutex);
  return {.check = state.check, .profile = !state.profile.empty(), .timeout = state.timeout};
}

void note_checking() { state.checked = true; }

void abort_job(int status) {
  std::fflush(nullptr);
  // The abort reaches the launcher by another way than the last words do, and could overtake them.
  constexpr useconds_t head_start = 100'000;
  usleep(head_start);
  if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

int32_t thread_level() {
  int provided = 0;
  if (!mpi_is_running()) return 0;
  check_mpi(MPI_Query_thread(&provided));
  return 1 + (std::find(mpi_thread_levels.begin(), mpi_thread_levels.end(), provided) -
              mpi_thread_levels.begin());
}

}  // namespace mpimgr::core
