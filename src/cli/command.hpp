// What the commands share. main.cpp alone knows the flags, and fills each command's arguments.
#pragma once

#include <mpimgr/mpimgr.h>

#include <array>
#include <cstdint>
#include <functional>
#include <mpimgr/cpp/handle.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace mpimgr {
class Comm;
}  // namespace mpimgr

namespace mpimgr::cli {

using CsrHandle = detail::Owned<mpimgr_csr, mpimgr_csr_free>;
using PartitionHandle = detail::Owned<mpimgr_partition, mpimgr_partition_free>;

// The ranks of the job. A command throws on all of them or on none, and rank 0 prints the error.
class Job {
 public:
  Job();
  ~Job();

  mpimgr_comm* comm() const;
  int32_t rank() const;
  int32_t size() const;

  // Collective. If `local` throws on any rank, all throw.
  void together(const std::function<void()>& local) const;
  // Collective. The same, for work that rank 0 does alone.
  void on_root(const std::function<void()>& work) const;

 private:
  std::unique_ptr<Comm> world_;  // Its header is slow to compile, so only command.cpp has it.
};

// The MPIMGR_PARTITION_ constant of "rows", "entries", "graph", "parallel-graph" or "grid".
std::optional<int32_t> find_strategy(const std::string& name);

// One owner a line, as `mpimgr partition -o` and gpmetis write them.
PartitionHandle read_owners(const std::string& path, int64_t rows, int32_t parts);

mpimgr_file_info describe_file(const std::string& path);

// Whether a file's values are complex. For a PETSc file, a type that is named overrides the library's guess.
bool holds_complex(const mpimgr_file_info& file, mpimgr_type file_type);

// Shows on standard error how far a long read has come: if that is a terminal, or if `forced`.
class ReadProgress {
 public:
  explicit ReadProgress(bool shown_here, bool forced = false);
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress() { erase(); }

  // `file_type` is that of --file-type, or 0.
  mpimgr_read_options options(mpimgr_type file_type);
  // From construction until the last byte was read.
  double seconds() const { return seconds_; }

 private:
  void update(int64_t done, int64_t total);
  void erase();

  bool shown_;
  int percent_ = -1;  // On the screen.
  double start_, seconds_ = 0;
};

// What the commands on a distributed matrix share.
struct MatrixArguments {
  std::string matrix, partition = "rows";
  int32_t block_size = 1;
  mpimgr_type file_type = 0;
  bool reproducible = false, progress = false, json = false;
};

struct MultiplyArguments : MatrixArguments {
  std::string x, output;
  int64_t repeat = 1;
  bool transpose = false, adjoint = false;
};
void multiply(const Job& job, const MultiplyArguments& arguments);

// In the order of their MPIMGR_METHOD_ and MPIMGR_PRECONDITIONER_ constants, from 0.
inline constexpr std::array method_names{"auto", "cg", "minres", "gmres", "bicgstab", "direct", "cocg"};
inline constexpr std::array preconditioner_names{"auto",     "none",      "jacobi", "ilu",
                                                 "function", "multigrid", "factors"};

struct SolveArguments : MatrixArguments {
  std::string b, output, svg, null_space, coordinates;
  std::string method = method_names[0], preconditioner = preconditioner_names[0];
  double tolerance = 1e-8, absolute_tolerance = 0;
  int64_t max_iterations = 0, restart = 0;
  bool full_precision = false;
};
void solve(const Job& job, const SolveArguments& arguments);

struct EigenArguments : MatrixArguments {
  std::string output, mass;
  std::optional<double> near;
  int64_t count = 1, max_iterations = 0, work_vectors = 0;
  double tolerance = 1e-8;
  bool highest = false;
};
void eigen(const Job& job, const EigenArguments& arguments);

struct PartitionArguments {
  std::string matrix, partition, output, svg;  // No partition: `rows`, and a comparison of the strategies.
  int32_t parts = 0;
  mpimgr_type file_type = 0;
  bool json = false;
};
void partition(const PartitionArguments& arguments);

struct ConvertArguments {
  std::string input, output;
  mpimgr_type file_type = 0;
  int32_t object = 0;
  bool progress = false;
};
void convert(const Job& job, const ConvertArguments& arguments);

struct GenerateArguments {
  std::string kind, output;
  int64_t size = 0;
};
void generate(const GenerateArguments& arguments);

void info(const Job& job, bool json);

}  // namespace mpimgr::cli
