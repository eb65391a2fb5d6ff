#include "command.hpp"

namespace mpimgr::cli {

void generate(const GenerateArguments& arguments) {
  mpimgr_csr* made = nullptr;
  check(mpimgr_csr_generate(arguments.kind.c_str(), arguments.size, MPIMGR_INT64, MPIMGR_FLOAT64, 0, &made));
  const CsrHandle csr(made);
  check(mpimgr_csr_write(csr.get(), arguments.output.c_str()));
}

}  // namespace mpimgr::cli
