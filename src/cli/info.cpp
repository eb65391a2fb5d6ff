#include <sstream>

#include "command.hpp"
#include "report.hpp"

namespace mpimgr::cli {

void info(const Job& job, bool json) {
  mpimgr_library_info library{};
  check(mpimgr_get_library_info(&library));
  int32_t nodes = 0;
  check(mpimgr_comm_node_count(job.comm(), &nodes));
  if (json) {
    std::vector<std::string> features;
    std::istringstream words(library.features);
    for (std::string word; words >> word;) features.push_back(word);
    print_json({{"version", library.version},
                {"mpi", library.mpi_vendor},
                {"mpi_version", library.mpi_version},
                {"mpi_standard", library.mpi_standard},
                {"ranks", job.size()},
                {"nodes", nodes},
                {"threads", library.threads},
                {"simd", library.simd},
                {"features", features}});
    return;
  }
  print_row("mpimgr", library.version);
  print_row("MPI", std::string(library.mpi_vendor) + " " + library.mpi_version + " (standard " +
                       library.mpi_standard + ")");
  print_row("ranks", std::to_string(job.size()));
  print_row("nodes", std::to_string(nodes));
  print_row("threads", std::to_string(library.threads) + " a rank");
  print_row("SIMD", library.simd);
  print_row("features", *library.features != '\0' ? library.features : "none");
}

}  // namespace mpimgr::cli
