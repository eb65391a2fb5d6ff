// rewrite FOLDER FILE...: loads each file on all ranks, in the environment's locale, and leaves FOLDER/N.mtx
// with the matrix or FOLDER/N.error with the message. One launch serves many files.
#include <mpimgr/mpimgr.h>

#include <clocale>
#include <fstream>
#include <locale>
#include <mpimgr/cpp/error.hpp>
#include <string>

int main(int argc, char** argv) {
  using mpimgr::check;
  std::locale::global(std::locale(""));
  check(mpimgr_init(nullptr));
  mpimgr_comm* world = nullptr;
  int32_t rank = 0;
  check(mpimgr_comm_world(&world));
  check(mpimgr_comm_rank(world, &rank));
  if (rank == 0) std::printf("%s\n", std::localeconv()->decimal_point);
  for (int k = 2; k < argc; ++k) {
    const std::string stem = std::string(argv[1]) + "/" + std::to_string(k - 2);
    mpimgr_file_info info{};
    const mpimgr_type type =
        mpimgr_file_get_info(argv[k], &info) == MPIMGR_OK ? info.value_type : MPIMGR_FLOAT64;
    mpimgr_matrix* matrix = nullptr;
    if (mpimgr_matrix_load(world, argv[k], type, nullptr, nullptr, &matrix) == MPIMGR_OK) {
      check(mpimgr_matrix_write(matrix, (stem + ".mtx").c_str()));
      check(mpimgr_matrix_free(&matrix));
      continue;
    }
    const std::string message = mpimgr_last_error();
    int32_t same = 0;
    check(mpimgr_same_on_all_ranks(world, message.data(), std::ssize(message), MPIMGR_UINT8, &same));
    if (rank == 0) std::ofstream(stem + ".error") << (same != 0 ? message : "the ranks' messages differ");
  }
  check(mpimgr_comm_free(&world));
  check(mpimgr_finalize());
}
