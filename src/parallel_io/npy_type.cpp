#include "parallel_io/npy_type.hpp"

#include <cstdio>
#include <map>

#include "comm/typed.hpp"
#include "io/binary/literal.hpp"
#include "registry/layouts.hpp"

namespace mpimgr::core {
namespace {

io::NumberType number_type_of(const Type& scalar) {
  using enum io::NumberType::Kind;
  switch (scalar.id) {
    case MPIMGR_BOOL: return {boolean, scalar.size};
    case MPIMGR_CHAR: return {character, scalar.size};
    case MPIMGR_WCHAR: return {code_point, scalar.size};
    case MPIMGR_INT8:
    case MPIMGR_INT16:
    case MPIMGR_INT32:
    case MPIMGR_INT64:
    case MPIMGR_LOGICAL: return {integer, scalar.size};
    case MPIMGR_FLOAT32:
    case MPIMGR_FLOAT64:
    case MPIMGR_LONG_DOUBLE: return {real, scalar.size};
    case MPIMGR_COMPLEX64:
    case MPIMGR_COMPLEX128:
    case MPIMGR_COMPLEX_LONG_DOUBLE: return {complex, scalar.size};
    default: return {natural, scalar.size};
  }
}

NpyType npy_type_of_part(const Type::Part& part) {
  if (part.type->id == MPIMGR_CHAR || part.type->id == MPIMGR_WCHAR) {
    return {io::descr_of(number_type_of(*part.type), part.count), {}};
  }
  NpyType described = npy_type_of(*part.type);
  if (part.count > 1) described.axes.insert(described.axes.begin(), part.count);
  return described;
}

std::string field_literal(std::string_view name, const NpyType& type) {
  return text("(", io::string_literal(name), ", ", type.descr,
              type.axes.empty() ? "" : text(", ", io::tuple_literal(type.axes)), ")");
}

// Neighbours of one type are joined, and byte order is left out.
std::vector<std::pair<io::NumberType, int64_t>> scalars_of(const io::Dtype& dtype, int64_t count) {
  std::vector<std::pair<io::NumberType, int64_t>> scalars;
  const int64_t at_once = dtype.runs.size() == 1 ? count : 1;
  for (int64_t done = 0; done < count; done += at_once) {
    for (const io::Dtype::Run& run : dtype.runs) {
      const io::NumberType type{run.type.kind, run.type.size};
      if (scalars.empty() || scalars.back().first != type) scalars.emplace_back(type, 0);
      scalars.back().second += run.count * at_once;
    }
  }
  return scalars;
}

// An array without its axes of length 1, and without any structs of one field round its elements.
template <class Dtype>
struct BareArray {
  BareArray(Dtype& outer, std::vector<int64_t> outer_axes) : element(&outer), axes(std::move(outer_axes)) {
    for (; element->fields.size() == 1; element = &element->fields[0].type)
      axes.insert(axes.end(), element->fields[0].shape.begin(), element->fields[0].shape.end());
    std::erase(axes, 1);
  }

  Dtype* element;
  std::vector<int64_t> axes;
};

// Puts the found fields in the wanted order, if they have the same names. Otherwise they go by their places,
// and the result is false if that gives a name the values of another.
bool order_by_names(std::vector<io::Dtype::Field>& found, const std::vector<io::Dtype::Field>& wanted) {
  std::map<std::string_view, size_t> places;
  for (size_t k = 0; k < wanted.size(); ++k) {
    if (io::is_given_name(wanted[k].name, k)) places.emplace(wanted[k].name, k);
  }
  std::vector<size_t> sources(wanted.size(), found.size());
  bool any_moves = false;
  for (size_t k = 0; k < found.size(); ++k) {
    const auto place = places.find(found[k].name);
    if (place == places.end()) continue;
    sources[place->second] = k;
    any_moves = any_moves || place->second != k;
  }
  if (!any_moves) return true;
  if (found.size() != wanted.size() || std::ranges::count(sources, found.size()) > 0) return false;
  std::vector<io::Dtype::Field> ordered;
  ordered.reserve(sources.size());
  for (const size_t source : sources) ordered.push_back(std::move(found[source]));
  found = std::move(ordered);
  return true;
}

void relist_runs(io::Dtype& dtype) {
  for (io::Dtype::Field& field : dtype.fields) relist_runs(field.type);
  if (!dtype.fields.empty()) dtype.list_runs();
}

// An array of one axis may be a flattened one of any shape, and structs of other divisions go by their
// scalars.
bool match_arrays(const BareArray<io::Dtype>& found, const BareArray<const io::Dtype>& wanted) {
  if (found.axes.size() > 1 && wanted.axes.size() > 1 && found.axes != wanted.axes) return false;
  std::vector<io::Dtype::Field>& fields = found.element->fields;
  const std::vector<io::Dtype::Field>& others = wanted.element->fields;
  if (!order_by_names(fields, others)) return false;
  for (size_t k = 0; fields.size() == others.size() && k < fields.size(); ++k) {
    if (!match_arrays({fields[k].type, fields[k].shape}, {others[k].type, others[k].shape})) return false;
  }
  return true;
}

io::Dtype dtype_of_type(const std::string& path, const Type& type) {
  return io::parse_dtype(path, npy_type_of(type).as_struct().descr);
}

}  // namespace

NpyType NpyType::as_struct() const { return {text("[", field_literal("f0", *this), "]"), {}}; }

NpyType npy_type_of(const Type& type, std::span<const std::string> field_names) {
  if (field_names.empty()) field_names = type.field_names;
  if (field_names.empty()) {
    if (type.parts.empty()) return {io::descr_of(number_type_of(type)), {}};
    if (type.parts.size() == 1) return npy_type_of_part(type.parts[0]);
  } else if (field_names.size() > 1 && type.parts.size() == 1 && type.parts[0].count == 1) {
    return npy_type_of(*type.parts[0].type, field_names);
  } else {
    require_field_names(field_names, type);
  }
  std::string fields;
  for (size_t k = 0; k < type.parts.size(); ++k) {
    fields += k == 0 ? "" : ", ";
    fields +=
        field_literal(field_names.empty() ? text("f", k) : field_names[k], npy_type_of_part(type.parts[k]));
  }
  return {"[" + fields + "]", {}};
}

bool match_elements(const std::string& path, io::Dtype& found, const std::vector<int64_t>& axes,
                    const Type& type) {
  const io::Dtype wanted = dtype_of_type(path, type);
  int64_t count = 1;
  for (const int64_t length : axes) count *= length;
  if (__int128{found.packed_size()} * count != wanted.packed_size() ||
      !match_arrays({found, axes}, {wanted, {}}))
    return false;
  relist_runs(found);
  return scalars_of(found, count) == scalars_of(wanted, 1);
}

std::string describe_elements(const Type& type) {
  if (type.parts.empty()) return type.name;
  const std::string name = dtype_of_type(type.name, type).name;
  const size_t start = name.find('{') + 1;
  return name.substr(start, name.size() - start - 1);
}

void require_same_scalars(Comm& comm, const Type& type) {
  struct {
    int64_t size;
    std::uint64_t hash;
    std::array<char, 256> name;
  } first{type.size, type.signature.hash, {}};
  std::snprintf(first.name.data(), first.name.size(), "%s", type.name.c_str());
  bcast(comm, &first, 1, 0);
  together(comm, [&] {
    if (type.size == first.size && type.signature.hash == first.hash) return;
    fail(MPIMGR_ERR_MISMATCH, "the type differs between ranks: rank 0 has ", first.name.data(), ", and rank ",
         comm.rank(), " has ", type.name);
  });
}

}  // namespace mpimgr::core
