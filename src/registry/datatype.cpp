// A type's layout as an MPI datatype.
#include <climits>

#include "registry/mpi_objects.hpp"

namespace mpimgr::core {
namespace {

// One element of each datatype, at its offset.
OwnedDatatype join(const std::vector<MPI_Datatype>& datatypes, const std::vector<MPI_Aint>& offsets) {
  const std::vector<int> ones(datatypes.size(), 1);
  OwnedDatatype joined;
  check_mpi(MPI_Type_create_struct(static_cast<int>(ones.size()), ones.data(), offsets.data(),
                                   datatypes.data(), joined.address()));
  return joined;
}

// MPI-3 counts in ints, so a longer run is made of whole chunks and a rest.
OwnedDatatype repeat(MPI_Datatype element, int64_t count, int64_t stride) {
  if (count <= INT_MAX) {
    OwnedDatatype run;
    check_mpi(MPI_Type_create_hvector(static_cast<int>(count), 1, stride, element, run.address()));
    return run;
  }
  constexpr int64_t chunk = 1 << 30;
  const int64_t chunks = (count - 1) / chunk;
  const OwnedDatatype whole = repeat(repeat(element, chunk, stride).get(), chunks, chunk * stride);
  const OwnedDatatype rest = repeat(element, count - chunks * chunk, stride);
  return join({whole.get(), rest.get()}, {0, chunks * chunk * stride});
}

}  // namespace

Type::~Type() { retire_datatypes(*this); }

MPI_Datatype Type::make_datatype() const {
  require_mpi();
  if (native)
    fail(MPIMGR_ERR_STATE, "type is ", name, ", a copy of an MPI datatype that mpimgr_finalize has freed");
  std::vector<OwnedDatatype> runs;
  std::vector<MPI_Datatype> datatypes;
  std::vector<MPI_Aint> offsets;
  for (const Part& part : parts) {
    MPI_Datatype element = part.type->datatype();
    if (part.count > 1) element = runs.emplace_back(repeat(element, part.count, part.stride)).get();
    datatypes.push_back(element);
    offsets.push_back(part.offset);
  }
  OwnedDatatype resized;
  check_mpi(MPI_Type_create_resized(join(datatypes, offsets).get(), 0, extent, resized.address()));
  return adopt_datatype(*this, std::move(resized));
}

}  // namespace mpimgr::core
