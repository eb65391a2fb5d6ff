// Types copied from MPI datatypes. MPI keeps their layout; only their sequence of scalars is read back.
#include <algorithm>

#include "registry/layouts.hpp"
#include "registry/mpi_objects.hpp"

namespace mpimgr::core {
namespace {

// The built-in type that a predefined datatype is, or zero.
mpimgr_type builtin_of(MPI_Datatype datatype, int64_t size) {
  const auto among = [&](std::initializer_list<MPI_Datatype> list) {
    return std::ranges::find(list, datatype) != list.end();
  };
  const auto sized = [&](mpimgr_type first, mpimgr_type last) {
    while (first <= last && builtin_types[first]->size != size) ++first;
    return first <= last ? first : 0;
  };
  for (mpimgr_type id = 1; id < MPIMGR_LOC; ++id) {
    if (builtin_types[id] != nullptr && builtin_types[id]->datatype() == datatype) return id;
  }
  if (among({MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_AINT, MPI_OFFSET, MPI_COUNT,
             MPI_INTEGER, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8})) {
    return sized(MPIMGR_INT8, MPIMGR_INT64);
  }
  if (among(
          {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG})) {
    return sized(MPIMGR_UINT8, MPIMGR_UINT64);
  }
  if (among({MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL4, MPI_REAL8}))
    return sized(MPIMGR_FLOAT32, MPIMGR_FLOAT64);
  if (among({MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16, MPI_CXX_FLOAT_COMPLEX,
             MPI_CXX_DOUBLE_COMPLEX})) {
    return sized(MPIMGR_COMPLEX64, MPIMGR_COMPLEX128);
  }
  if (among({MPI_LOGICAL, MPI_CXX_BOOL})) return sized(MPIMGR_BOOL, MPIMGR_LOGICAL);
  if (datatype == MPI_CXX_LONG_DOUBLE_COMPLEX) return MPIMGR_COMPLEX_LONG_DOUBLE;
  return datatype == MPI_CHARACTER ? MPIMGR_CHAR : 0;
}

int64_t size_of(MPI_Datatype datatype) {
  MPI_Count size = 0;
  check_mpi(MPI_Type_size_x(datatype, &size));
  return size;
}

// How a datatype was made. Only a struct has more than one child.
class Contents {
 public:
  explicit Contents(MPI_Datatype datatype) : envelope_(envelope(datatype)) {
    if (envelope_.children == 0) return;
    integers_.resize(envelope_.integers);
    counts_.resize(envelope_.counts);
    std::vector<MPI_Aint> addresses(envelope_.addresses);
    children_.resize(envelope_.children);
#if MPI_VERSION >= 4
    check_mpi(MPI_Type_get_contents_c(datatype, envelope_.integers, envelope_.addresses, envelope_.counts,
                                      envelope_.children, integers_.data(), addresses.data(), counts_.data(),
                                      children_.data()));
#else
    check_mpi(MPI_Type_get_contents(datatype, envelope_.integers, envelope_.addresses, envelope_.children,
                                    integers_.data(), addresses.data(), children_.data()));
#endif
  }
  Contents(const Contents&) = delete;
  ~Contents() {
    for (MPI_Datatype& child : children_) {
      if (envelope(child).children != 0) MPI_Type_free(&child);
    }
  }

  const std::vector<MPI_Datatype>& children() const { return children_; }
  int64_t block_length(std::size_t child) const {
    return counts_.empty() ? integers_[child + 1] : counts_[child + 1];
  }

 private:
  struct Envelope {
    std::conditional_t<MPI_VERSION >= 4, MPI_Count, int> integers = 0, addresses = 0, counts = 0,
                                                         children = 0;
  };
  static Envelope envelope(MPI_Datatype datatype) {
    Envelope sizes;
    int combiner = 0;
#if MPI_VERSION >= 4
    MPI_Type_get_envelope_c(datatype, &sizes.integers, &sizes.addresses, &sizes.counts, &sizes.children,
                            &combiner);
#else
    MPI_Type_get_envelope(datatype, &sizes.integers, &sizes.addresses, &sizes.children, &combiner);
#endif
    return sizes;
  }

  Envelope envelope_;
  std::vector<int> integers_;
  std::vector<MPI_Count> counts_;
  std::vector<MPI_Datatype> children_;
};

// The packed form of a datatype that holds some data.
TypeRef packed_form(MPI_Datatype datatype) {
  const int64_t size = size_of(datatype);
  if (const mpimgr_type builtin = builtin_of(datatype, size)) return find_type(builtin);
  std::vector<Type::Part> parts;
  int64_t end = 0;
  const auto append = [&](const TypeRef& type, int64_t count) {
    parts.push_back({type, end, count, type->size});
    end += count * type->size;
  };
  const std::array<std::pair<MPI_Datatype, MPI_Datatype>, 6> pairs{{{MPI_FLOAT_INT, MPI_FLOAT},
                                                                    {MPI_DOUBLE_INT, MPI_DOUBLE},
                                                                    {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE},
                                                                    {MPI_SHORT_INT, MPI_SHORT},
                                                                    {MPI_2INT, MPI_INT},
                                                                    {MPI_LONG_INT, MPI_LONG}}};
  for (const auto& [pair, value] : pairs) {
    if (pair != datatype) continue;
    append(packed_form(value), 1);
    append(find_type(MPIMGR_INT), 1);
  }
  const Contents contents(datatype);
  const auto& children = contents.children();
  for (std::size_t i = 0; i < children.size(); ++i) {
    const int64_t child_size = size_of(children[i]);
    if (child_size == 0) continue;
    const int64_t count = children.size() == 1 ? size / child_size : contents.block_length(i);
    if (count != 0) append(packed_form(children[i]), count);
  }
  if (parts.empty()) append(find_type(MPIMGR_BYTE), size);
  auto packed = std::make_shared<Type>();
  lay_out(*packed, std::move(parts), size);
  return packed;
}

}  // namespace

std::shared_ptr<Type> make_native(MPI_Datatype datatype) {
  const int64_t size = size_of(datatype);
  require(size > 0, "datatype holds no data");
  MPI_Count lower = 0, extent = 0, first = 0, span = 0;
  check_mpi(MPI_Type_get_extent_x(datatype, &lower, &extent));
  check_mpi(MPI_Type_get_true_extent_x(datatype, &first, &span));
  require(extent > 0, "datatype has the extent ", extent, ", but needs a positive one");
  require(first >= 0, "datatype has data at the offset ", first, ", before its origin");
  if (const mpimgr_type builtin = builtin_of(datatype, size)) {
    auto alias = make_array(find_type(builtin), 1);
    alias->name = builtin_types[builtin]->name;
    return alias;
  }
  auto type = std::make_shared<Type>();
  lay_out(*type, {{packed_form(datatype), 0, 1, size}}, extent);
  type->name = text("native(", size, " bytes)");
  type->reach = first + span;
  type->dense = false;
  type->native = type->has_native = true;
  adopt_datatype(*type, duplicate(datatype));
  return type;
}

}  // namespace mpimgr::core
