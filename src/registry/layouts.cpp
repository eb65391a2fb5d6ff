#include "registry/layouts.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "registry/scalars.hpp"

namespace mpimgr::core {
namespace {

constexpr const char* type_size = "the type's size";

int64_t end_of(const Type::Part& part) {
  const int64_t last =
      checked_add(part.offset, checked_multiply(part.count - 1, part.stride, type_size), type_size);
  return checked_add(last, part.type->reach, type_size);
}

// Descriptions nest, and would otherwise double in length with each level.
std::string shortened(std::string description) {
  constexpr std::size_t longest = 120;
  if (description.size() > longest) description.replace(longest, std::string::npos, "...");
  return description;
}

void require_disjoint(const std::vector<Type::Part>& fields) {
  std::vector<std::size_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return fields[a].offset < fields[b].offset; });
  for (std::size_t k = 1; k < order.size(); ++k) {
    const int64_t end = end_of(fields[order[k - 1]]);
    require(end <= fields[order[k]].offset, "offsets[", order[k], "] is ", fields[order[k]].offset,
            ", inside field ", order[k - 1], ", which ends at ", end);
  }
}

// The built-in (value, index) type that has exactly this layout, or null.
TypeRef located_twin(const std::vector<Type::Part>& fields, int64_t extent) {
  const Type& first = *fields[0].type;
  if (!is_builtin(first) || is_located(first.id)) return nullptr;
  const Type* twin = builtin_types[first.id + MPIMGR_LOC];
  const auto same = [](const Type::Part& a, const Type::Part& b) {
    return a.type == b.type && a.offset == b.offset && a.count == b.count;
  };
  if (twin == nullptr || twin->extent != extent || !std::ranges::equal(fields, twin->parts, same))
    return nullptr;
  return find_type(twin->id);
}

}  // namespace

void lay_out(Type& type, std::vector<Type::Part> parts, int64_t extent) {
  constexpr int deepest = 64;
  type.dense = true;
  for (const Type::Part& part : parts) {
    const Type& inner = *part.type;
    type.dense = type.dense && inner.dense && part.offset == type.size &&
                 (part.count == 1 || part.stride == inner.size);
    type.size = checked_add(type.size, checked_multiply(part.count, inner.size, type_size), type_size);
    type.reach = std::max(type.reach, end_of(part));
    type.signature = type.signature.then(inner.signature.repeated(part.count));
    type.depth = std::max(type.depth, inner.depth + 1);
    type.has_native = type.has_native || inner.has_native;
  }
  require(type.depth <= deepest, "types are nested more than ", deepest, " deep");
  type.dense = type.dense && type.size == extent;
  type.extent = extent;
  type.parts = std::move(parts);
}

std::shared_ptr<Type> make_struct(std::span<const mpimgr_type> types, const int64_t* offsets,
                                  const int64_t* lengths, int64_t extent) {
  std::vector<Type::Part> fields;
  std::string names;
  for (std::size_t i = 0; i < types.size(); ++i) {
    TypeRef field;
    try {
      field = find_type(types[i]);
    } catch (const Error& error) {
      fail(error.status(), "types[", i, "]: ", error.what());
    }
    const int64_t length = lengths != nullptr ? lengths[i] : 1;
    require(length > 0, "lengths[", i, "] is ", length, ", but must be positive");
    require(offsets[i] >= 0, "offsets[", i, "] is ", offsets[i], ", but may not be negative");
    fields.push_back({field, offsets[i], length, field->extent});
    const int64_t end = end_of(fields.back());
    require(end <= extent, "field ", i, " ends at byte ", end, ", but extent is ", extent);
    names += text(i == 0 ? "" : ", ", field->name, length == 1 ? "" : text("[", length, "]"));
  }
  require_disjoint(fields);
  auto type = std::make_shared<Type>();
  if (const TypeRef twin = located_twin(fields, extent)) {
    fields = {{twin, 0, 1, extent}};
    type->base = twin->id;
  }
  lay_out(*type, std::move(fields), extent);
  type->name = shortened(text("struct{", names, "}"));
  return type;
}

std::shared_ptr<Type> make_array(const TypeRef& element, int64_t length) {
  require(length > 0, "length is ", length, ", but must be positive");
  auto type = std::make_shared<Type>();
  lay_out(*type, {{element, 0, length, element->extent}},
          checked_multiply(length, element->extent, type_size));
  type->base = element->base;
  type->name = shortened(text(element->name, "[", length, "]"));
  return type;
}

std::shared_ptr<Type> make_strided(const TypeRef& element, int64_t blocks, int64_t length, int64_t stride,
                                   int64_t extent) {
  require(blocks > 0, "blocks is ", blocks, ", but must be positive");
  const TypeRef run = make_array(element, length);
  require(stride >= length, "stride is ", stride, ", but must be at least length (", length, ")");
  require(extent == 0 || extent >= length, "extent is ", extent, ", but must be zero or at least length (",
          length, ")");
  if (extent == 0) extent = checked_add(checked_multiply(blocks - 1, stride, type_size), length, type_size);
  auto type = std::make_shared<Type>();
  lay_out(*type, {{run, 0, blocks, checked_multiply(stride, element->extent, type_size)}},
          checked_multiply(extent, element->extent, type_size));
  type->base = element->base;
  type->name = shortened(text(element->name, "[", blocks, " x ", length, ", stride ", stride, "]"));
  return type;
}

std::shared_ptr<Type> make_subarray(const TypeRef& element, int32_t dimensions, const int64_t* shape,
                                    const int64_t* start, const int64_t* count, bool column_major) {
  std::shared_ptr<Type> type;
  std::string counts;
  for (int32_t k = 0; k < dimensions; ++k) {
    const int32_t d = column_major ? k : dimensions - 1 - k;
    require(count[d] > 0, "count[", d, "] is ", count[d], ", but must be positive");
    require(start[d] >= 0 && count[d] <= shape[d] && start[d] <= shape[d] - count[d], "start[", d, "] is ",
            start[d], " and count[", d, "] is ", count[d], ", but shape[", d, "] is ", shape[d]);
    const TypeRef inner = k == 0 ? element : type;
    const int64_t extent = checked_multiply(shape[d], inner->extent, type_size);
    type = std::make_shared<Type>();
    lay_out(*type, {{inner, start[d] * inner->extent, count[d], inner->extent}}, extent);
    type->base = element->base;
  }
  for (int32_t d = 0; d < dimensions; ++d) counts += text(d == 0 ? "" : ", ", count[d], " of ", shape[d]);
  type->name = shortened(text(element->name, "[", counts, "]"));
  return type;
}

std::vector<std::string> split_field_names(const char* list) {
  std::vector<std::string> names;
  std::istringstream rest(list != nullptr ? list : "");
  rest.exceptions(std::ios::badbit);
  for (std::string name; std::getline(rest >> std::ws, name, ',');) names.push_back(name);
  return names;
}

void require_field_names(std::span<const std::string> names, const Type& type) {
  require(names.size() == type.parts.size(), "there are ", names.size(), " field names, but the type ",
          type.name, " has ", type.parts.size(), " fields");
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    require(!name.empty(), "field name ", seen.size(), " is empty");
    require(seen.insert(name).second, "two fields have the name '", name, "'");
  }
}

std::shared_ptr<Type> make_with_field_names(const Type& type, const char* field_names) {
  require(!type.native && !type.parts.empty(), "the type ", type.name, " is not a struct");
  auto named = std::make_shared<Type>();
  named->field_names = split_field_names(field_names);
  // A struct with the layout of a built-in (value, index) type has that as its only part.
  const bool is_twin =
      type.parts.size() == 1 && type.parts[0].count == 1 && is_located(type.parts[0].type->id);
  require_field_names(named->field_names,
                      is_twin && named->field_names.size() > 1 ? *type.parts[0].type : type);
  lay_out(*named, type.parts, type.extent);
  named->base = type.base;
  named->name = type.name;
  return named;
}

}  // namespace mpimgr::core
