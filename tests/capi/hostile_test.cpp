// Every C entry point, given null, stale and wrong-kind handles, null pointers, and negative and huge counts.
// The list of entry points is made from the headers, so a new one is tested without being added here.
#include <gtest/gtest.h>
#include <mpi.h>
#include <mpimgr/mpimgr.h>
#include <mpimgr/native.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mpimgr/cpp/query.hpp>
#include <random>
#include <set>
#include <sstream>

namespace {

using mpimgr::check;
using mpimgr::detail::query;
using Word = std::intptr_t;
using Words = std::vector<Word>;

enum Kind {
  buffer,
  comm,
  request,
  csr,
  partition,
  blocks,
  exchange,
  matrix,
  assembler,
  migration,
  domain,
  solver,
  state,
  no_handle
};

template <class T>
constexpr Kind kind_of() {
  using Bare = std::remove_const_t<std::remove_pointer_t<T>>;
  constexpr bool is[] = {std::is_same_v<Bare, mpimgr_buffer>,    std::is_same_v<Bare, mpimgr_comm>,
                         std::is_same_v<Bare, mpimgr_request>,   std::is_same_v<Bare, mpimgr_csr>,
                         std::is_same_v<Bare, mpimgr_partition>, std::is_same_v<Bare, mpimgr_blocks>,
                         std::is_same_v<Bare, mpimgr_exchange>,  std::is_same_v<Bare, mpimgr_matrix>,
                         std::is_same_v<Bare, mpimgr_assembler>, std::is_same_v<Bare, mpimgr_migration>,
                         std::is_same_v<Bare, mpimgr_domain>,    std::is_same_v<Bare, mpimgr_solver>,
                         std::is_same_v<Bare, mpimgr_state>};
  return Kind(std::find(is, is + no_handle, true) - is);
}

struct Parameter {
  std::string name;
  Kind handle, handle_address;
  bool pointer, callback, wide;
};

struct Entry {
  std::string name;
  std::vector<Parameter> parameters;
  std::function<mpimgr_status(const Words&)> call;
};

template <class... A>
Entry entry(const char* name, mpimgr_status (*function)(A...), const char* names) {
  std::istringstream words(names);
  [[maybe_unused]] const auto next = [&] { return *std::istream_iterator<std::string>(words); };
  return {
      name,
      {Parameter{
          next(), kind_of<A>(),
          std::is_pointer_v<A> && kind_of<A>() == no_handle ? kind_of<std::remove_pointer_t<A>>() : no_handle,
          std::is_pointer_v<A>, std::is_function_v<std::remove_pointer_t<A>>, std::is_same_v<A, int64_t>}...},
      [function](const Words& given) {
        return [&]<size_t... I>(std::index_sequence<I...>) {
          return function((A)given[I]...);
        }(std::index_sequence_for<A...>());
      }};
}

// All but those that start or end the library or the job.
std::vector<Entry> entries() {
#define ENTRY(function, names) entry(#function, function, names),
  std::vector<Entry> all = {
#include "entries.inc"
  };
  std::erase_if(all, [](const Entry& e) {
    return std::set<std::string>{"mpimgr_init", "mpimgr_finalize", "mpimgr_abandon", "mpimgr_abort"}.contains(
        e.name);
  });
  return all;
}

// One live object of each kind, on one rank and of size 1, and good arguments that use them.
class Scene {
 public:
  Scene() : path_(std::filesystem::temp_directory_path() / ("mpimgr-hostile-" + std::to_string(getpid()))) {
    mpimgr_comm* self = query(mpimgr_comm_self);
    mpimgr_comm* grid = query(mpimgr_comm_cartesian, self, 1, nullptr, nullptr);
    mpimgr_csr* one = query(mpimgr_csr_generate, "stencil", 1, MPIMGR_INT64, MPIMGR_FLOAT64, 0);
    mpimgr_partition* whole = query(mpimgr_partition_uniform, 1, 1);
    const int64_t ghost = 0, cells = 1;
    const int32_t destination = 0;
    mpimgr_matrix_options refillable{};
    refillable.size = sizeof refillable;
    refillable.refillable = 1;
    handles = {Word(query(mpimgr_concatenate, grid, "a", 1)),
               Word(grid),
               Word(query(mpimgr_ibarrier, grid)),
               Word(one),
               Word(whole),
               Word(query(mpimgr_csr_split, one, whole, whole)),
               Word(query(mpimgr_exchange_create, grid, whole, &ghost, 1, 0)),
               Word(query(mpimgr_matrix_scatter, grid, one, 0, &refillable)),
               Word(query(mpimgr_assembler_create, grid, 1, 1, MPIMGR_FLOAT64, nullptr)),
               Word(query(mpimgr_migration_create, grid, &destination, 1)),
               Word(query(mpimgr_domain_create, grid, 1, &cells, nullptr))};
    handles.push_back(
        Word(query(mpimgr_solver_create, reinterpret_cast<mpimgr_matrix*>(handles[matrix]), nullptr)));
    handles.push_back(Word(query(mpimgr_state_create)));
    check(mpimgr_state_set_integer(reinterpret_cast<mpimgr_state*>(handles[state]), "step", 1));
    check(mpimgr_comm_free(&self));
    // Not through the library, which waits for the disk.
    std::ofstream(path_) << "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 6\n";
  }
  Scene(const Scene&) = delete;
  ~Scene() {
    mpimgr_exchange_end(reinterpret_cast<mpimgr_exchange*>(handles[exchange]));
    for (int kind = 0; kind < no_handle; ++kind) made_.emplace_back(Kind(kind), &handles[kind]);
    // Some are stale by now, which is an error and no more.
    for (const auto& [kind, place] : made_) {
      if (kind == request) mpimgr_wait(reinterpret_cast<mpimgr_request**>(place), nullptr);
      free_handle[kind](place);
    }
    std::filesystem::remove(path_);
  }

  Words arguments(const Entry& entry) {
    Words words;
    for (const Parameter& parameter : entry.parameters)
      words.push_back(parameter.pointer ? pointer(entry, parameter) : number(entry, parameter.name));
    return words;
  }

  // A handle, or the address of one, as the parameter takes it.
  Word as(const Parameter& parameter, Word handle) {
    return parameter.handle != no_handle ? handle : Word(&(room()[0] = handle));
  }

  static bool takes_handle(const Entry& entry, const Parameter& parameter) {
    return parameter.handle != no_handle ||
           (parameter.handle_address != no_handle &&
            (entry.name.ends_with("_free") || parameter.name.starts_with("request")));
  }

  Words handles;

 private:
  template <class T, mpimgr_status (*Free)(T**)>
  static mpimgr_status erased(Word* place) {
    return Free(reinterpret_cast<T**>(place));
  }
  static constexpr std::array free_handle = {
      erased<mpimgr_buffer, mpimgr_buffer_free>,       erased<mpimgr_comm, mpimgr_comm_free>,
      erased<mpimgr_request, mpimgr_request_free>,     erased<mpimgr_csr, mpimgr_csr_free>,
      erased<mpimgr_partition, mpimgr_partition_free>, erased<mpimgr_blocks, mpimgr_blocks_free>,
      erased<mpimgr_exchange, mpimgr_exchange_free>,   erased<mpimgr_matrix, mpimgr_matrix_free>,
      erased<mpimgr_assembler, mpimgr_assembler_free>, erased<mpimgr_migration, mpimgr_migration_free>,
      erased<mpimgr_domain, mpimgr_domain_free>,       erased<mpimgr_solver, mpimgr_solver_free>,
      erased<mpimgr_state, mpimgr_state_free>};

  Words& room() { return rooms_.emplace_back(64); }

  Word pointer(const Entry& entry, const Parameter& parameter) {
    const std::string& name = parameter.name;
    if (takes_handle(entry, parameter))
      return as(parameter, handles[std::min(parameter.handle, parameter.handle_address)]);
    if (parameter.callback) return Word(+[](const void*, void*, int64_t, mpimgr_type, void*) {});
    if (name == "path" && entry.name.starts_with("mpimgr_array_")) {
      check(mpimgr_array_write(reinterpret_cast<mpimgr_comm*>(handles[comm]), path_.c_str(), room().data(), 1,
                               MPIMGR_FLOAT64, nullptr));
    }
    if (name.ends_with("path")) return Word(path_.c_str());
    if (name == "name" && entry.name.starts_with("mpimgr_state") && !entry.name.ends_with("number"))
      return Word("step");
    if (name == "spacing") return 0;
    if (name == "kind") return Word("stencil");
    if (name == "name" && !entry.name.ends_with("_name") && !entry.name.ends_with("_number"))
      return Word(entry.name.ends_with("type_find")        ? "float64"
                  : entry.name.ends_with("op_find")        ? "sum"
                  : entry.name.starts_with("mpimgr_timer") ? "timer"
                                                           : nullptr);
    if (name == "allocator") return 0;
    Word* words = room().data();
    if (parameter.handle_address != no_handle && name != "block")
      made_.emplace_back(parameter.handle_address, words);
    if (name.ends_with("counts") || name == "lengths")
      words[0] = parameter.handle_address == no_handle ? 1 : 0;
    if (name == "cell_types") words[0] = MPIMGR_CELL_VERTEX;
    if (name == "types") words[0] = MPIMGR_FLOAT64;
    if (name == "words") words[0] = Word("X");
    if (entry.name == "mpimgr_matrix_variance") words[0] = std::bit_cast<Word>(1.0);
    if (name == "shape" || (name == "count" && entry.name == "mpimgr_type_subarray")) words[0] = 1;
    if (name == "pieces" || entry.name.starts_with("mpimgr_domain_begin")) words[0] = Word(room().data());
    return Word(words);
  }

  static Word number(const Entry& entry, const std::string& name) {
    if (name.ends_with("stride") && !entry.name.starts_with("mpimgr_type")) return 0;
    const std::map<std::string, Word> special = {{"type", MPIMGR_FLOAT64},
                                                 {"value_type", MPIMGR_FLOAT64},
                                                 {"element", MPIMGR_FLOAT64},
                                                 {"index_type", MPIMGR_INT64},
                                                 {"op", MPIMGR_SUM},
                                                 {"source", MPIMGR_NO_RANK},
                                                 {"destination", MPIMGR_NO_RANK},
                                                 {"extent", 8},
                                                 {"abi", MPIMGR_ABI},
                                                 {"native_comm", MPIMGR_DETAIL_TO_INT(Comm, MPI_COMM_SELF)},
                                                 {"datatype", MPIMGR_DETAIL_TO_INT(Type, MPI_DOUBLE)},
                                                 {"native_op", MPIMGR_DETAIL_TO_INT(Op, MPI_SUM)}};
    const std::set<std::string> zero = {"root", "partner",    "rank",      "part",  "i",
                                        "j",    "index_base", "dimension", "status"};
    return special.contains(name) ? special.at(name) : zero.contains(name) ? 0 : 1;
  }

  std::string path_;
  std::vector<Words> rooms_;
  std::vector<std::pair<Kind, Word*>> made_;
};

class Hostile : public testing::Test {
 protected:
  void SetUp() override {
    check(mpimgr_init(nullptr));
    const Scene gone;
    stale = gone.handles;
  }
  void TearDown() override { check(mpimgr_finalize()); }

  // Calls an entry point with good arguments, but for what `spoil` does to them.
  static mpimgr_status attempt(const Entry& entry, const std::function<void(Scene&, Words&)>& spoil) {
    Scene scene;
    Words words = scene.arguments(entry);
    spoil(scene, words);
    const mpimgr_status status = entry.call(words);
    if (status != MPIMGR_OK && !entry.name.starts_with("mpimgr_agree") && entry.name != "mpimgr_refuse") {
      EXPECT_TRUE(std::string(mpimgr_last_error()).starts_with(entry.name + ": ")) << mpimgr_last_error();
    }
    EXPECT_NE(status, MPIMGR_ERR_INTERNAL) << mpimgr_last_error();
    return status;
  }

  static void for_parameters(const std::function<void(const Entry&, const Parameter&, size_t)>& test) {
    for (const Entry& entry : entries()) {
      for (size_t i = 0; i < entry.parameters.size(); ++i) {
        SCOPED_TRACE(entry.name + ", " + entry.parameters[i].name);
        test(entry, entry.parameters[i], i);
      }
    }
  }

  // The values to try for a number. A handle of MPI's own is left alone, since MPI offers no way to test one.
  // So is a 32-bit length at its largest, which is a possible length of the caller's array or of a block.
  static Words bad_numbers(const Entry& entry, const Parameter& parameter) {
    if (entry.name.ends_with("from_native")) return {};
    if (parameter.wide) return {-1, INT64_MIN, INT64_MAX, Word{1} << 61};
    if (std::set<std::string>{"parts", "fields", "count", "points", "block_size"}.contains(parameter.name))
      return {-3, INT32_MIN};
    if (parameter.name.ends_with("tag") && largest_tag() == INT32_MAX) return {-3, INT32_MIN};
    return {-3, INT32_MIN, INT32_MAX};
  }

  static int largest_tag() {
    int *bound = nullptr, found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
    return *bound;
  }

  Words stale;
};

TEST_F(Hostile, TheUnspoiledArgumentsAreGood) {
  std::set<std::string> failing;
  for (const Entry& entry : entries()) {
    if (attempt(entry, [](Scene&, Words&) {}) != MPIMGR_OK) failing.insert(entry.name);
  }
  EXPECT_EQ(failing, (std::set<std::string>{
                         "mpimgr_domain_end_halo", "mpimgr_domain_load", "mpimgr_domain_read",
                         "mpimgr_exchange_copy_points", "mpimgr_exchange_end", "mpimgr_points_count",
                         "mpimgr_points_load", "mpimgr_matrix_set_coefficients", "mpimgr_matrix_expectations",
                         "mpimgr_matrix_reduced_density", "mpimgr_matrix_states", "mpimgr_matrix_stored",
                         "mpimgr_matrix_renew_diagonal", "mpimgr_matrix_set_product", "mpimgr_matrix_set_sum",
                         "mpimgr_refuse", "mpimgr_solver_get_level", "mpimgr_type_with_field_names"}));
}

TEST_F(Hostile, BadHandlesAreRecognised) {
  for_parameters([&](const Entry& entry, const Parameter& parameter, size_t i) {
    if (!Scene::takes_handle(entry, parameter)) return;
    const Kind kind = std::min(parameter.handle, parameter.handle_address);
    const auto status_with = [&](const std::function<Word(Scene&)>& handle) {
      return attempt(entry,
                     [&](Scene& scene, Words& words) { words[i] = scene.as(parameter, handle(scene)); });
    };
    EXPECT_EQ(status_with([&](Scene&) { return stale[kind]; }), MPIMGR_ERR_HANDLE);
    EXPECT_EQ(status_with([&](Scene& scene) {
                return scene.handles[(kind + 1 + i) % no_handle == kind ? (kind + 1) % no_handle
                                                                        : (kind + 1 + i) % no_handle];
              }),
              MPIMGR_ERR_HANDLE);
    EXPECT_EQ(status_with([&](Scene& scene) { return Word(&scene); }), MPIMGR_ERR_HANDLE);
    const bool optional = parameter.handle == no_handle ||
                          (entry.name == "mpimgr_partition_measure" && parameter.name == "cols");
    EXPECT_EQ(status_with([](Scene&) { return 0; }), optional ? MPIMGR_OK : MPIMGR_ERR_HANDLE);
  });
}

TEST_F(Hostile, NegativeAndHugeNumbersAreRefused) {
  std::set<std::string> accepted;
  for_parameters([&](const Entry& entry, const Parameter& parameter, size_t i) {
    for (const Word number : parameter.pointer ? Words() : bad_numbers(entry, parameter)) {
      if (attempt(entry, [&](Scene&, Words& words) { words[i] = number; }) != MPIMGR_OK) continue;
      accepted.insert(entry.name.substr(sizeof "mpimgr") + " " + parameter.name +
                      (number < 0 ? " < 0" : " huge"));
    }
  });
  // These have a meaning, and no memory depends on them.
  EXPECT_EQ(accepted, (std::set<std::string>{"assembler_create cols huge",
                                             "assembler_create rows huge",
                                             "comm_grid_shift distance < 0",
                                             "comm_grid_shift distance huge",
                                             "comm_split color huge",
                                             "comm_split key < 0",
                                             "comm_split key huge",
                                             "csr_create cols huge",
                                             "csr_from_triplets cols huge",
                                             "csr_wrap cols huge",
                                             "exchange_from_points cutoff huge",
                                             "matrix_assemble cols huge",
                                             "mesh_save global_corners < 0",
                                             "mesh_save global_corners huge",
                                             "state_list_number index huge",
                                             "state_set_integer value < 0",
                                             "state_set_integer value huge",
                                             "state_set_real value < 0",
                                             "state_set_real value huge",
                                             "partition_uniform size huge",
                                             "set_binding binding huge",
                                             "type_struct extent huge",
                                             "type_subarray column_major < 0",
                                             "type_subarray column_major huge"}));
}

TEST_F(Hostile, ATypeIsNeverTakenForAnOp) {
  for (int32_t id = -1; id < 1000; ++id) {
    const char* name = nullptr;
    EXPECT_FALSE(mpimgr_type_name(id, &name) == MPIMGR_OK && mpimgr_op_name(id, &name) == MPIMGR_OK) << id;
  }
}

TEST_F(Hostile, NullPointersAndSeededMixturesDoNoHarm) {
  for_parameters([&](const Entry& entry, const Parameter& parameter, size_t i) {
    if (parameter.pointer) attempt(entry, [&](Scene&, Words& words) { words[i] = 0; });
  });
  std::mt19937 random(1);
  for (const Entry& entry : entries()) {
    SCOPED_TRACE(entry.name);
    for (size_t round = 0; round < 4 * entry.parameters.size(); ++round) {
      attempt(entry, [&](Scene& scene, Words& words) {
        for (size_t i = 0; i < words.size(); ++i) {
          const Parameter& parameter = entry.parameters[i];
          Words choices = parameter.pointer ? Words{0} : bad_numbers(entry, parameter);
          if (parameter.handle != no_handle)
            choices = {0, stale[random() % no_handle], scene.handles[random() % no_handle]};
          if (!parameter.pointer && parameter.wide) choices.push_back(0);
          if (!choices.empty() && random() % 3 == 0) words[i] = choices[random() % choices.size()];
        }
      });
    }
  }
}

}  // namespace
