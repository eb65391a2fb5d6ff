#include "matrix/scotch/scotch_call.hpp"

#include <clocale>
#include <memory>

#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

// Scotch's own message has gone to standard error.
void check_scotch(int status, const char* call) {
  if (status != 0) fail(MPIMGR_ERR_INTERNAL, "PT-Scotch failed in ", call, "; it may have run out of memory");
}

// One of Scotch's structs, which is ended only if it was begun.
template <class T, void (*end)(T*)>
class ScotchObject {
 public:
  ScotchObject() = default;
  ScotchObject(const ScotchObject&) = delete;
  ~ScotchObject() {
    if (begun_) end(&object_);
  }

  template <class... Arguments>
  void begin(int (*init)(T*, Arguments...), const char* name, Arguments... arguments) {
    check_scotch(init(&object_, arguments...), name);
    begun_ = true;
  }
  T* get() { return &object_; }

 private:
  T object_;
  bool begun_ = false;
};

// Scotch prints the numbers of its strategy and parses them again, which fails with a decimal comma.
class WithDecimalPoint {
 public:
  WithDecimalPoint() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)) {
    if (plain_ == nullptr) throw std::bad_alloc();
    callers_ = uselocale(plain_);
  }
  WithDecimalPoint(const WithDecimalPoint&) = delete;
  ~WithDecimalPoint() {
    uselocale(callers_);
    freelocale(plain_);
  }

 private:
  locale_t plain_, callers_;
};

// One thread, since more would each call MPI, and a generator of its own with a fixed seed: so the result can
// be repeated, and the host's use of Scotch is not disturbed.
void make_repeatable(SCOTCH_Context* context) {
  check_scotch(SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMDETERMINISTIC, 1), "contextOptionSetNum");
  check_scotch(SCOTCH_contextRandomClone(context), "contextRandomClone");
  SCOTCH_contextRandomSeed(context, 1);
  check_scotch(SCOTCH_contextThreadSpawn(context, 1, nullptr), "contextThreadSpawn");
}

}  // namespace

Buffer<int32_t> run_scotch(Comm& comm, GraphPiece& graph) {
  constexpr double imbalance = 0.03;
  // Scotch chooses its own tags.
  const OwnedComm own = OwnedComm::made_by([&](MPI_Comm* out) { return MPI_Comm_dup(comm.native(), out); });
  ScotchObject<SCOTCH_Context, SCOTCH_contextExit> context;
  ScotchObject<SCOTCH_Strat, SCOTCH_stratExit> strategy;
  ScotchObject<SCOTCH_Dgraph, SCOTCH_dgraphExit> plain, in_context;
  const auto vertices = static_cast<SCOTCH_Num>(graph.weights.size());
  const auto edges = static_cast<SCOTCH_Num>(graph.neighbours.size());
  Buffer<SCOTCH_Num> parts;
  Buffer<int32_t> ranks;
  together(comm, [&] {
    // An array that is null on one rank must be null on all, so none may be, even on a rank without vertices.
    for (Buffer<SCOTCH_Num>* array : {&graph.neighbours, &graph.weights, &parts}) array->reserve(1);
    parts.resize(vertices);
    ranks.resize(vertices);
    context.begin(SCOTCH_contextInit, "contextInit");
    make_repeatable(context.get());
    strategy.begin(SCOTCH_stratInit, "stratInit");
    const WithDecimalPoint locale;
    // Every rank gets a copy of the coarsest graph. Scotch lets that grow with the ranks that the strategy is
    // built for, up to 100,000 vertices; for one rank it has 10,000.
    check_scotch(SCOTCH_stratDgraphMapBuild(strategy.get(), SCOTCH_STRATDEFAULT, 1, comm.size(), imbalance),
                 "stratDgraphMapBuild");
    plain.begin(SCOTCH_dgraphInit, "dgraphInit", own.get());
    in_context.begin(SCOTCH_dgraphInit, "dgraphInit", own.get());
  });

  const int built = SCOTCH_dgraphBuild(plain.get(), 0, vertices, vertices, graph.offsets.data(), nullptr,
                                       graph.weights.data(), nullptr, edges, edges, graph.neighbours.data(),
                                       nullptr, nullptr);
  together(comm, [&] {
    check_scotch(built, "dgraphBuild");
    check_scotch(SCOTCH_contextBindDgraph(context.get(), plain.get(), in_context.get()), "contextBindDgraph");
  });
  const int parted = SCOTCH_dgraphPart(in_context.get(), comm.size(), strategy.get(), parts.data());
  together(comm, [&] { check_scotch(parted, "dgraphPart"); });
  std::copy(parts.begin(), parts.end(), ranks.begin());
  return ranks;
}

}  // namespace mpimgr::core
