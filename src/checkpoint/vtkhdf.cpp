#include "checkpoint/vtkhdf.hpp"

#include <cstring>

#include "comm/typed.hpp"
#include "io/binary/literal.hpp"
#include "io/suffixes.hpp"
#include "registry/constant_size.hpp"

namespace mpimgr::core {
namespace {

constexpr const char* number_data = "VTKHDF/FieldData";
constexpr std::array field_groups{cell_data, point_data, other_fields};
// VTK has one axis of components, so this attribute keeps the shape of an item that has several.
constexpr const char* item_shape = "ItemShape";

// Calls copy(item in memory, item in the file's box, bytes) for each item. Where the orders differ, it
// follows a few lines of memory at a time, so that each side uses whole cache lines.
template <class Copy>
void for_each_item(const PlacedField& placed, Copy copy) {
  // A box of two axes has no middle one.
  std::array<int64_t, 3> count{1, 1, 1}, step{};
  for (size_t k = 0; k < placed.count.size(); ++k) {
    const size_t axis = k + 1 == placed.count.size() ? 2 : k;
    count[axis] = placed.count[k];
    step[axis] = placed.steps[k] * placed.field->stride;
  }
  const int64_t size = placed.field->item_bytes();
  std::byte* const origin = placed.field->data + placed.first * placed.field->stride;
  if (cells_in(count) == 0) return;
  if (step[2] == size) {
    for (int64_t line = 0; line < count[0] * count[1]; ++line)
      copy(origin + line / count[1] * step[0] + line % count[1] * step[1], line * count[2] * size,
           count[2] * size);
    return;
  }
  with_constant_size(size, [=](auto bytes) {
    constexpr int64_t lines = 16;
    for (int64_t j = 0; j < count[1]; ++j) {
      for (int64_t left = 0; left < count[2]; left += lines) {
        const int64_t right = std::min(left + lines, count[2]);
        for (int64_t i = 0; i < count[0]; ++i) {
          for (int64_t k = left; k < right; ++k)
            copy(origin + i * step[0] + j * step[1] + k * step[2],
                 ((i * count[1] + j) * count[2] + k) * bytes, bytes);
        }
      }
    }
  });
}

Hdf5Array array_of_field(const PlacedField& placed, const char* group) {
  const StateField& field = *placed.field;
  Hdf5Array array{text(group, "/", field.name), field.number, placed.shape, placed.start, placed.count};
  if (field.components > 1) {
    array.shape.push_back(field.components);
    array.start.push_back(0);
    array.count.push_back(field.components);
  }
  array.fill = [&placed](std::byte* box) {
    for_each_item(
        placed, [box](const std::byte* item, int64_t at, auto bytes) { std::memcpy(box + at, item, bytes); });
  };
  return array;
}

template <class T>
Hdf5Array array_of_one(int32_t rank, std::string name, T value) {
  return {std::move(name),
          io::NumberType::of(number_id<T>()),
          {1},
          {0},
          {rank == 0 ? 1 : 0},
          [value](std::byte* box) { std::memcpy(box, &value, sizeof value); }};
}

// In the caller's order of the axes: "float64 with the shape (32, 16) and items of the shape (3,)".
std::string describe_array(const Hdf5Array& array, size_t axes, std::vector<int64_t> item) {
  const auto end = array.shape.begin() + static_cast<int64_t>(std::min(axes, array.shape.size()));
  if (item.size() < 2) item.assign(end, array.shape.end());
  return text(array.number.name(), " with the shape ",
              io::tuple_literal({std::make_reverse_iterator(end), array.shape.rend()}),
              item.empty() ? "" : " and items of the shape " + io::tuple_literal(item));
}

// Which of the field_groups holds the field, once it is seen to fit.
int32_t find_field(const Hdf5Index& index, const std::string& path, const PlacedField& placed) {
  const StateField& field = *placed.field;
  std::string names;
  for (int32_t group = 0; group < std::ssize(field_groups); ++group) {
    const Hdf5Array wanted = array_of_field(placed, field_groups[group]);
    const std::optional<Hdf5Array> found = index.find(wanted.name);
    if (!found) continue;
    const std::vector<int64_t> item = index.integers(wanted.name, item_shape);
    if (found->number == wanted.number && found->shape == wanted.shape &&
        (item.size() < 2 || field.axes.size() < 2 || item == field.axes))
      return group;
    io::refuse_file(path, "expected the field ", io::quote(field.name), " to be ",
                    describe_array(wanted, placed.shape.size(), field.axes), ", but the file holds ",
                    describe_array(*found, placed.shape.size(), item));
  }
  for (const char* group : field_groups) {
    for (const std::string& name : index.list(group))
      names += text(names.empty() ? "" : ", ", io::quote(name));
  }
  io::refuse_file(path, "expected the field ", io::quote(field.name), ", but the file holds ",
                  names.empty() ? "none" : names);
}

// Plain data, so that one rank can send it to the others.
struct NamedNumber {
  std::array<char, State::longest_name + 1> name{};
  State::Number value;
};

std::vector<NamedNumber> read_numbers(const Hdf5Index& index) {
  std::vector<NamedNumber> numbers;
  for (const std::string& name : index.list(number_data)) {
    const std::optional<Hdf5Array> array = index.find(text(number_data, "/", name));
    if (!array || array->shape != std::vector<int64_t>{1} || name.size() > State::longest_name) continue;
    NamedNumber& number = numbers.emplace_back();
    std::ranges::copy(name, number.name.begin());
    if (!array->number.is_whole()) number.value = 0.0;
    std::visit(
        [&]<class T>(T& value) { index.read(array->name, io::NumberType::of(number_id<T>()), &value); },
        number.value);
  }
  return numbers;
}

}  // namespace

Hdf5Contents vtkhdf_contents(const char* type) {
  return {.groups = {"VTKHDF", point_data, cell_data, number_data},
          .arrays = {},
          .attributes = {{.owner = "VTKHDF", .name = "Version", .integers = {1, 0}},
                         {.owner = "VTKHDF", .name = "Type", .letters = type}}};
}

void add_integer(Hdf5Contents& contents, int32_t rank, std::string name, int64_t value) {
  contents.arrays.push_back(array_of_one(rank, std::move(name), value));
}

void save_vtkhdf(Comm& comm, const char* path, Hdf5Contents contents, std::span<const PlacedField> fields,
                 const State& state) {
  together(comm, [&] {
    if (comm.rank() == 0) {
      require(path != nullptr, "path is NULL");
      io::require_hdf5_suffix(path);
    }
    if (std::ranges::count(fields, other_fields, &PlacedField::group) > 0)
      contents.groups.emplace_back(other_fields);
    for (const PlacedField& placed : fields) {
      const Hdf5Array& array = contents.arrays.emplace_back(array_of_field(placed, placed.group));
      if (placed.field->axes.size() > 1)
        contents.attributes.push_back({array.name, item_shape, placed.field->axes});
    }
    for (const auto& number : state.numbers) {
      std::visit(
          [&](auto value) {
            contents.arrays.push_back(array_of_one(comm.rank(), text(number_data, "/", number.first), value));
          },
          number.second);
    }
  });
  write_hdf5(comm, path, contents);
}

std::vector<Bytes> load_vtkhdf(Comm& comm, Hdf5Reader& reader, const char* path,
                               std::span<const PlacedField> fields, State& state,
                               std::span<const Hdf5Array> others) {
  std::vector<int32_t> groups;
  std::vector<NamedNumber> numbers;
  reader.inspect([&](const Hdf5Index& index) {
    if (index.integers("VTKHDF", "Version").empty())
      io::refuse_file(path, "the file is HDF5, but has no VTKHDF group");
    for (const PlacedField& placed : fields) groups.push_back(find_field(index, path, placed));
    numbers = read_numbers(index);
  });
  const int64_t number_count = bcast(comm, std::ssize(numbers), 0);
  together(comm, [&] {
    groups.resize(fields.size());
    numbers.resize(number_count);
  });
  bcast(comm, groups.data(), std::ssize(groups), 0);
  bcast(comm, numbers.data(), number_count, 0);
  std::vector<Hdf5Array> arrays;
  std::map<std::string, State::Number> loaded;
  together(comm, [&] {
    arrays.assign(others.begin(), others.end());
    for (size_t k = 0; k < fields.size(); ++k)
      arrays.push_back(array_of_field(fields[k], field_groups[groups[k]]));
    for (const NamedNumber& number : numbers) loaded[number.name.data()] = number.value;
  });
  std::vector<Bytes> boxes = reader.read(arrays);
  for (size_t k = 0; k < fields.size(); ++k) {
    const std::byte* box = boxes[others.size() + k].data();
    for_each_item(fields[k],
                  [box](std::byte* item, int64_t at, auto bytes) { std::memcpy(item, box + at, bytes); });
  }
  state.numbers = std::move(loaded);
  boxes.resize(others.size());
  return boxes;
}

}  // namespace mpimgr::core
