#include "loaded_matrix.hpp"

namespace mpimgr::cli {
namespace {

using std::to_string;

// The doubles in one value.
int64_t width_of(mpimgr_type type) { return type == MPIMGR_COMPLEX128 ? 2 : 1; }

std::string name_of(mpimgr_type type) { return type == MPIMGR_COMPLEX128 ? "complex128" : "float64"; }

// The library checks that the matrix fits, but one with few entries can still have vectors that do not.
void require_room_for_vectors(const Job& job, const std::string& path, const mpimgr_file_info& file,
                              mpimgr_type type) {
  constexpr double mebibyte = 1 << 20;
  mpimgr_library_info library{};
  library.size = sizeof library;
  check(mpimgr_get_library_info(&library));
  const auto limit = static_cast<double>(library.memory);
  const double needed =
      (static_cast<double>(file.rows) + file.cols) * sizeof(double) * width_of(type) / job.size();
  if (needed <= limit) return;
  throw std::runtime_error(path + ": the vectors of a matrix of " + to_string(file.rows) + " x " +
                           to_string(file.cols) + " need " +
                           to_string(static_cast<int64_t>(needed / mebibyte)) +
                           " MiB of memory a rank, but the limit is " +
                           to_string(static_cast<int64_t>(limit / mebibyte)) + " MiB");
}

}  // namespace

LoadedMatrix::LoadedMatrix(const Job& job, const MatrixArguments& arguments, const std::string& companion)
    : job_(job), arguments_(arguments) {
  mpimgr_matrix_options options{};
  options.size = sizeof options;
  options.reproducible = arguments.reproducible ? 1 : 0;
  options.block_size = arguments.block_size;
  mpimgr_type type = MPIMGR_FLOAT64;
  PartitionHandle owners;
  job.together([&] {
    file_ = describe_file(arguments.matrix);
    const bool complex_companion =
        !companion.empty() && holds_complex(describe_file(companion), arguments.file_type);
    type =
        complex_companion || holds_complex(file_, arguments.file_type) ? MPIMGR_COMPLEX128 : MPIMGR_FLOAT64;
    require_room_for_vectors(job, arguments.matrix, file_, type);
    if (const auto strategy = find_strategy(arguments.partition)) {
      options.strategy = *strategy;
    } else {
      owners = read_owners(arguments.partition, file_.rows, job.size());
      options.rows = owners.get();
    }
  });
  const double start = mpimgr_wall_time();
  ReadProgress progress(job.rank() == 0, arguments.progress);
  const mpimgr_read_options reading = progress.options(arguments.file_type);
  mpimgr_matrix* matrix = nullptr;
  check(mpimgr_matrix_load(job.comm(), arguments.matrix.c_str(), type, &options, &reading, &matrix));
  handle_.reset(matrix);
  read_seconds = progress.seconds();
  set_up_seconds = mpimgr_wall_time() - start - read_seconds;
  info_.size = sizeof info_;
  check(mpimgr_matrix_get_info(matrix, &info_));
}

detail::Owned<mpimgr_matrix, mpimgr_matrix_free> LoadedMatrix::load_alike(const std::string& path) {
  job_.together([&] {
    const mpimgr_file_info other = describe_file(path);
    if (other.rows == info_.rows && other.cols == info_.cols) return;
    throw std::runtime_error(path + " is " + to_string(other.rows) + " x " + to_string(other.cols) +
                             ", but " + arguments_.matrix + " is " + to_string(info_.rows) + " x " +
                             to_string(info_.cols));
  });
  mpimgr_matrix_options options{};
  options.size = sizeof options;
  options.reproducible = arguments_.reproducible ? 1 : 0;
  options.like = handle();
  const double start = mpimgr_wall_time();
  ReadProgress progress(job_.rank() == 0, arguments_.progress);
  const mpimgr_read_options reading = progress.options(arguments_.file_type);
  mpimgr_matrix* matrix = nullptr;
  check(mpimgr_matrix_load(job_.comm(), path.c_str(), info_.value_type, &options, &reading, &matrix));
  read_seconds += progress.seconds();
  set_up_seconds += mpimgr_wall_time() - start - progress.seconds();
  return detail::Owned<mpimgr_matrix, mpimgr_matrix_free>(matrix);
}

std::vector<double> LoadedMatrix::vector(int32_t side, double value, int64_t count) const {
  const int64_t width = width_of(info_.value_type);
  std::vector<double> values;
  job_.together(
      [&] { values.resize(count * width * (side == MPIMGR_ROWS ? info_.local_rows : info_.local_cols)); });
  for (size_t k = 0; value != 0 && k < values.size(); k += width) values[k] = value;
  return values;
}

std::vector<double> LoadedMatrix::read_vector(int32_t side, const std::string& path, int64_t count) const {
  std::vector<double> values = vector(side, 0, count);
  ReadProgress progress(job_.rank() == 0, arguments_.progress);
  const mpimgr_read_options reading = progress.options(arguments_.file_type);
  check(mpimgr_matrix_read_vectors(handle(), side, count, path.c_str(), &reading, values.data()));
  return values;
}

Object LoadedMatrix::json() const {
  return {{"file", arguments_.matrix},
          {"rows", info_.rows},
          {"cols", info_.cols},
          {"entries", info_.entries},
          {"value_type", name_of(info_.value_type)},
          {"ranks", int64_t{job_.size()}},
          {"partition", arguments_.partition}};
}

void LoadedMatrix::print() const {
  print_row("matrix", arguments_.matrix);
  print_row("shape", to_string(info_.rows) + " x " + to_string(info_.cols) + ", " + to_string(info_.entries) +
                         " entries, " + name_of(info_.value_type));
  print_row("ranks", to_string(job_.size()) + ", partition " + arguments_.partition);
}

}  // namespace mpimgr::cli
