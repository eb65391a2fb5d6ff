// Matrices and vectors in the binary formats. binary_forms.py has the forms of file, and test_binary.py has
// SciPy's side.
#pragma once

#include <bit>
#include <complex>
#include <mpimgr/cpp/convert.hpp>

#include "fixture.hpp"
#include "support/allocation_failures.hpp"

namespace {

// The suffixes of the binary matrix files that this build has.
std::vector<std::string> binary_suffixes() {
  mpimgr_library_info library{};
  check(mpimgr_get_library_info(&library));
  if (std::string(library.features).find("archive") == std::string::npos) return {".petsc"};
  return {".petsc", ".npz"};
}

TEST_F(Files, RandomMatricesSurviveEveryBinaryFormatUnderEveryLayout) {
  std::mt19937 draw(size);
  for (const int count : {0, 3, 90}) {
    const int32_t rows = 1 + draw() % (count + 2), cols = 1 + draw() % 30;
    const Sample sample(rows, cols, count);
    const std::string source = file("a.mtx", sample.unsorted);
    for (const std::string& suffix : binary_suffixes()) {
      const std::string serial = folder + std::to_string(rank) + suffix, shared = folder + "a" + suffix;
      mpimgr::write_csr(mpimgr::read_csr<float, int64_t>(source, 1), serial);
      for_each_layout(rows, [&](const auto& options) {
        check(mpimgr_matrix_write(load(serial, &options).get(), rank == 0 ? shared.c_str() : nullptr));
        mpimgr::write_csr(mpimgr::read_csr<double>(shared, 1), serial + ".mtx");
        EXPECT_EQ(Scratch::read(serial + ".mtx"), sample.sorted) << suffix;
      });
    }
  }
}

TEST_F(Files, VectorsOfAnyBitsSurviveEveryBinaryFormatUnderEveryLayout) {
  constexpr int32_t length = 11;
  std::mt19937_64 draw(size);
  std::vector<std::complex<double>> whole(length);
  for (auto& value : whole) value = {std::bit_cast<double>(draw()), std::bit_cast<double>(draw() >> 12)};
  const std::string source = file("a.mtx", Sample(length, length, 40).unsorted);
  std::vector<std::string> suffixes = binary_suffixes();
  suffixes.emplace_back(".npy");
  for_each_layout(length, [&](const auto& options) {
    const Matrix matrix(mpimgr::detail::query(mpimgr_matrix_load, world, source.c_str(), MPIMGR_COMPLEX128,
                                              &options, nullptr));
    std::vector<int64_t> owned(mpimgr::detail::query(mpimgr_matrix_get_info, matrix.get()).local_rows);
    check(mpimgr_matrix_owned(matrix.get(), MPIMGR_ROWS, 0, owned.data()));
    std::vector<std::complex<double>> local(owned.size());
    for (size_t k = 0; k < owned.size(); ++k) local[k] = whole[owned[k]];
    for (const std::string& suffix : suffixes) {
      const std::string path = folder + "x" + suffix;
      check(mpimgr_matrix_write_vector(matrix.get(), MPIMGR_ROWS, local.data(), path.c_str()));
      const auto column = mpimgr::read_csr<std::complex<double>>(path);
      EXPECT_EQ(std::vector(column.values().begin(), column.values().end()), whole) << suffix;
      std::vector<std::complex<double>> back(local.size());
      check(mpimgr_matrix_read_vector(matrix.get(), MPIMGR_ROWS, path.c_str(), nullptr, back.data()));
      EXPECT_EQ(back, local) << suffix;
    }
  });
}

TEST_F(Files, APetscFileGivesTheVectorsThatFollowItsMatrix) {
  const mpimgr::Comm all = mpimgr::Comm::world();
  std::string objects;
  const std::string array = "%%MatrixMarket matrix array real general\n2 1\n";
  for (const std::string& content : {banner + "2 2 1\n1 2 3\n", array + "4\n5\n", array + "6\n7\n"}) {
    mpimgr::convert_file(all, file("a.mtx", content), folder + "a.petsc");
    objects += Scratch::read(folder + "a.petsc");
  }
  const std::string path = file("system", objects);
  const mpimgr::FileInfo info = mpimgr::file_info(path);
  EXPECT_EQ(std::tuple(info.format, info.rows, info.cols, info.entries, info.vectors),
            std::tuple(MPIMGR_FORMAT_PETSC, 2, 2, 1, 2));
  const Matrix matrix = load(path);
  std::vector<double> x(2);
  const auto read = [&](const std::string& name, int32_t object) {
    const mpimgr::ReadOptions options(mpimgr::PetscChoice{.file_type = 0, .object = object});
    return mpimgr_matrix_read_vector(matrix.get(), MPIMGR_ROWS, name.c_str(), options.get(), x.data());
  };
  for (const auto& [object, first] : {std::pair(0, 4), std::pair(2, 4), std::pair(3, 6)}) {
    check(read(path, object));
    EXPECT_EQ(x[0], rank < 2 ? first + rank : 0);
  }
  expect_error(read(path, 1), MPIMGR_ERR_FORMAT, "expected a vector of length 2, but the file holds 2 x 2");
  // A right-hand side that is cut off is not taken for a missing one.
  const std::string cut = file("cut", objects.substr(0, objects.size() - 30));
  EXPECT_EQ(mpimgr::file_info(cut).vectors, 1);
  expect_error(read(cut, 0), MPIMGR_ERR_FORMAT, "object 2: the file is cut off");
  if (size > 1) expect_error(read(path, rank == 1 ? 2 : 3), MPIMGR_ERR_MISMATCH, "object");
}

TEST_F(Files, ABinaryFileIsRefusedForATypeThatCannotHoldIt) {
  const auto read = [&](const std::string& content) {
    mpimgr_matrix* matrix = nullptr;
    return mpimgr_matrix_load(world, file("a.npy", content).c_str(), MPIMGR_FLOAT32, nullptr, nullptr,
                              &matrix);
  };
  expect_error(read(npy("'<c8'", "(1,)", std::string(8, '\0'))), MPIMGR_ERR_FORMAT,
               "imaginary parts would be lost");
  expect_error(read(npy("'<f8'", "(2,)", std::string(8, '\0') + std::string(8, 'x'))), MPIMGR_ERR_FORMAT,
               "values[1] is too large for float32");
}

TEST_F(Files, AFailedBinaryWriteKeepsTheOldFile) {
  const Matrix matrix = load(file("a.mtx", Sample(23, 23, 150).unsorted));
  for (const std::string& suffix : binary_suffixes()) {
    const std::string path = file("b" + suffix, "old");
    expect_error(with_small_files(true, [&] { return mpimgr_matrix_write(matrix.get(), path.c_str()); }),
                 MPIMGR_ERR_IO, "File too large");
    EXPECT_EQ(Scratch::read(path), "old");
  }
  expect_error(mpimgr_matrix_write(matrix.get(), (folder + "b.npy").c_str()), MPIMGR_ERR_ARGUMENT,
               "write a sparse matrix as .npz");
  if (scratch) {
    EXPECT_EQ(scratch->count(), 1 + std::ssize(binary_suffixes()));
  }
}

TEST_F(Files, AFailedAllocationInAConversionFailsAllAndLeaksNothing) {
  if (size != 2) GTEST_SKIP() << "it is slow, and runs on 2 ranks";
  for (const std::string& suffix : binary_suffixes()) {
    const std::string from = folder + "a" + suffix, to = folder + "b" + suffix;
    check(mpimgr_file_convert(world, file("a.mtx", Sample(3, 3, 4).unsorted).c_str(), from.c_str(), nullptr));
    allocations::expect_each_may_fail(
        world, [&] { return mpimgr_file_convert(world, from.c_str(), to.c_str(), nullptr); });
  }
}

TEST_F(Files, ProgressInABinaryFileEndsAtItsSize) {
  for (const std::string& suffix : binary_suffixes()) {
    const std::string path = folder + "a" + suffix;
    check(
        mpimgr_file_convert(world, file("a.mtx", Sample(9, 9, 30).unsorted).c_str(), path.c_str(), nullptr));
    std::pair<int64_t, int64_t> heard;
    const mpimgr::ReadOptions options([&](int64_t done, int64_t total) { heard = {done, total}; });
    const Matrix matrix(mpimgr::detail::query(mpimgr_matrix_load, world, path.c_str(), MPIMGR_FLOAT64,
                                              nullptr, options.get()));
    const int64_t bytes = std::ssize(Scratch::read(path));
    EXPECT_EQ(heard, std::pair(bytes, bytes));
  }
}

}  // namespace
