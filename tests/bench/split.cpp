// Splitting `spin` with complex values into blocks, beside one memcpy of its columns and values into fresh
// memory; and planning `stencil` for 4,096 parts.
#include <complex>
#include <cstring>
#include <mpimgr/mpimgr.hpp>

#include "timing.hpp"

namespace {

using Complex = std::complex<double>;

void split() {
  const auto spin = mpimgr::Csr<Complex>::generate("spin", 19);
  const auto columns = std::as_bytes(spin.columns()), values = std::as_bytes(spin.values());
  // 2 comes twice: in a virtual machine, the first series may pay for the host to back fresh huge pages.
  for (const int32_t parts : {2, 16, 2}) {
    const auto cuts = mpimgr::Partition::uniform(spin.rows(), parts);
    std::unique_ptr<std::byte[]> fresh;
    mpimgr::Blocks<Complex> blocks;
    const auto copy = [&] {
      fresh = std::make_unique_for_overwrite<std::byte[]>(columns.size() + values.size());
      std::memcpy(fresh.get(), columns.data(), columns.size());
      std::memcpy(fresh.get() + columns.size(), values.data(), values.size());
    };
    const auto seconds =
        bench::medians({{copy, [&] { fresh.reset(); }},
                        {[&] { blocks = mpimgr::Blocks(spin, cuts, cuts); }, [&] { blocks = {}; }}},
                       7);
    const auto joined = blocks.join();
    const bool right = std::memcmp(joined.columns().data(), fresh.get(), columns.size()) == 0 &&
                       std::memcmp(joined.values().data(), fresh.get() + columns.size(), values.size()) == 0;
    bench::report({{"parts", parts}, {"memcpy", seconds[0]}, {"split", seconds[1]}, {"right", right}});
  }
}

void plan() {
  constexpr int32_t parts = 4096;
  const auto stencil = mpimgr::Csr<double>::generate("stencil", 80);
  const auto seconds = bench::medians({{[&] { mpimgr::measure(stencil, mpimgr::plan(stencil, parts)); }}}, 3);
  bench::report({{"parts", parts}, {"plan", seconds[0]}});
}

}  // namespace

int main() {
  const mpimgr::Environment environment;
  split();
  plan();
}
