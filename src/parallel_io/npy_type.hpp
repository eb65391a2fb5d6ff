// A registered type as NumPy describes it. The description is of the packed form, which has no padding.
#pragma once

#include <span>

#include "comm/comm.hpp"
#include "io/binary/npy.hpp"
#include "registry/type.hpp"

namespace mpimgr::core {

// float64[3] is {"'<f8'", {3}}, and struct{int32, float64} is {"[('f0', '<i4'), ('f1', '<f8')]", {}}.
struct NpyType {
  std::string descr;
  std::vector<int64_t> axes;

  // The same as a struct of one field, which needs no axes.
  NpyType as_struct() const;
};

// `field_names` are those of the outermost struct, or none for the type's own, or else f0, f1 and so on.
NpyType npy_type_of(const Type& type, std::span<const std::string> field_names = {});

// Whether the elements of a file, with these further axes, hold what one of `type` does: the same scalars, in
// arrays of the same shapes where both have several axes. Fields that both name are put in the type's order.
// `path` starts any message.
bool match_elements(const std::string& path, io::Dtype& found, const std::vector<int64_t>& axes,
                    const Type& type);

// For messages, with the fields' names and the axes in NumPy's order: "struct{x: float64[2, 3], id: int32}".
std::string describe_elements(const Type& type);

// Collective. MPIMGR_ERR_MISMATCH on all ranks, naming both, unless their types hold the same scalars.
void require_same_scalars(Comm& comm, const Type& type);

}  // namespace mpimgr::core
