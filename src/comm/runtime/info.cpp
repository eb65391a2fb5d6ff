#include "base/threads.hpp"
#include "comm/runtime/lifetime.hpp"
#include "config.hpp"
#include "kernels/target.hpp"

namespace mpimgr::core {
namespace {

struct Texts {
  std::string vendor, version, standard, features;
};

// The standard leaves the text's form open: "MPICH Version:\t4.0.2\n...", "Open MPI v4.1.4, package: ...".
// The vendor is what precedes the first number, less any word for "version".
void split_library_version(std::string_view line, Texts& texts) {
  line = line.substr(0, line.find_first_of("\n,"));
  std::size_t number = 0;
  while ((number = line.find_first_of("0123456789", number)) != line.npos && number > 0 &&
         std::string_view(" \t:v").find(line[number - 1]) == line.npos) {
    number = line.find_first_of(" \t", number);
  }
  if (number != line.npos) texts.version = line.substr(number, line.find_first_of(" \t", number) - number);
  std::string_view vendor = line.substr(0, number);
  for (const std::string_view suffix : {" v", " Version", " VERSION"}) {
    vendor = vendor.substr(0, vendor.find_last_not_of(" \t:") + 1);
    if (vendor.ends_with(suffix)) vendor.remove_suffix(suffix.size());
  }
  texts.vendor = vendor.empty() ? "unknown" : vendor;
}

Texts make_texts() {
  Texts texts;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> line{};
  int length = 0, major = 0, minor = 0;
  check_mpi(MPI_Get_library_version(line.data(), &length));
  check_mpi(MPI_Get_version(&major, &minor));
  split_library_version(line.data(), texts);
  texts.standard = text(major, ".", minor);
  texts.features = text(MPIMGR_HAVE_ARCHIVE ? "archive " : "", MPIMGR_HAVE_EIGEN ? "eigen " : "",
                        MPIMGR_HAVE_HDF5 ? "hdf5 " : "", MPIMGR_HAVE_JSON ? "json " : "",
                        MPIMGR_HAVE_METIS ? "metis " : "", MPIMGR_HAVE_OPENMP ? "openmp " : "",
                        MPIMGR_HAVE_SCOTCH ? "scotch " : "", MPIMGR_HAVE_SIMD ? "simd " : "");
  if (!texts.features.empty()) texts.features.pop_back();
  return texts;
}

}  // namespace

mpimgr_library_info library_info() {
  static const Texts& texts = *new Texts(make_texts());
  return {.size = sizeof(mpimgr_library_info),
          .version = MPIMGR_VERSION_TEXT,
          .mpi_vendor = texts.vendor.c_str(),
          .mpi_version = texts.version.c_str(),
          .mpi_standard = texts.standard.c_str(),
          .simd = simd_target(),
          .features = texts.features.c_str(),
          .threads = thread_count(),
          .thread_level = thread_level(),
          .memory = memory_share()};
}

}  // namespace mpimgr::core
