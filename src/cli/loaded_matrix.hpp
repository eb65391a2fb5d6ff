// The distributed matrix that a command works on, and its vectors. Values are doubles, or pairs of them.
#pragma once

#include <vector>

#include "command.hpp"
#include "report.hpp"

namespace mpimgr::cli {

class LoadedMatrix {
 public:
  // Collective, as are the calls on vectors. The matrix is complex if it is so in its file, or if the vector
  // or matrix in the file `companion` is; that name may be empty.
  LoadedMatrix(const Job& job, const MatrixArguments& arguments, const std::string& companion = "");

  mpimgr_matrix* handle() const { return handle_.get(); }
  const mpimgr_matrix_info& info() const { return info_; }
  const mpimgr_file_info& file() const { return file_; }

  // Another matrix, with this one's value type and owners. Its times are added to this one's.
  detail::Owned<mpimgr_matrix, mpimgr_matrix_free> load_alike(const std::string& path);

  // This rank's part of `count` vectors that lie one after another, with the same real value everywhere.
  std::vector<double> vector(int32_t side, double value, int64_t count = 1) const;
  std::vector<double> read_vector(int32_t side, const std::string& path, int64_t count = 1) const;

  // What every report starts with: the file, the shape and the ranks.
  Object json() const;
  void print() const;

  double read_seconds = 0, set_up_seconds = 0;

 private:
  const Job& job_;
  const MatrixArguments& arguments_;
  detail::Owned<mpimgr_matrix, mpimgr_matrix_free> handle_;
  mpimgr_file_info file_{};
  mpimgr_matrix_info info_{};
};

}  // namespace mpimgr::cli
