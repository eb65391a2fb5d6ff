#include "io/binary/npy.hpp"

#include <charconv>

#include "io/binary/literal.hpp"

namespace mpimgr::core::io {
namespace {

constexpr int64_t longest_npy_header = 1 << 20;
constexpr int64_t most_runs = 1 << 16;
constexpr int64_t largest_element = int64_t{1} << 31;
constexpr size_t most_axes = 64;
// NumPy's letters, in the order of NumberType::Kind.
constexpr std::string_view kind_letters = "biufcSU";

// Nothing unless the literal is a tuple of counts whose product fits in 63 bits, whichever of them are 0.
std::optional<std::vector<int64_t>> shape_of(const Literal& literal) {
  if (literal.kind != Literal::Kind::tuple || literal.items.size() > most_axes) return std::nullopt;
  std::vector<int64_t> shape;
  int64_t product = 1;
  for (const Literal& item : literal.items) {
    if (item.kind != Literal::Kind::count) return std::nullopt;
    if (__builtin_mul_overflow(product, std::max<int64_t>(item.number, 1), &product)) return std::nullopt;
    shape.push_back(item.number);
  }
  return shape;
}

int64_t product_of(const std::vector<int64_t>& shape) {
  int64_t product = 1;
  for (const int64_t length : shape) product *= length;
  return product;
}

bool is_known_size(NumberType type) {
  if (type.kind == NumberType::Kind::boolean) return type.size == 1;
  if (type.is_whole()) return type.size <= 8 && std::has_single_bit<uint64_t>(type.size);
  const int64_t least = type.kind == NumberType::Kind::real ? 2 : 8;
  return type.size >= least && type.part_size() <= int64_t{sizeof(long double)} &&
         std::has_single_bit<uint64_t>(type.size);
}

// Such as "<f8" or "|S12". Raw bytes ("|V12") count as uint8.
Dtype scalar_dtype(const std::string& path, const std::string_view descr) {
  std::string_view rest = descr;
  NumberType type;
  if (rest.starts_with('<')) type.order = std::endian::little;
  if (rest.starts_with('>')) type.order = std::endian::big;
  if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
  if (rest.starts_with('O'))
    refuse_file(path, "the array holds Python objects (a pickle), which are never read");

  const bool raw = rest.starts_with('V');
  const size_t kind = rest.empty() ? std::string_view::npos : kind_letters.find(raw ? 'u' : rest[0]);
  int64_t number = -1;
  if (kind != std::string_view::npos &&
      std::from_chars(rest.begin() + 1, rest.end(), number).ptr == rest.end()) {
    type.kind = static_cast<NumberType::Kind>(kind);
    const bool is_string = raw || !type.is_number();
    type.size = !is_string ? number : type.kind == NumberType::Kind::code_point ? 4 : 1;
    const int64_t count = is_string ? number : 1;
    if (number >= 0 && number <= largest_element && (is_string || is_known_size(type))) {
      return {{},
              {{type, 0, count}},
              count * type.size,
              count == 1 ? type.name() : text(type.name(), "[", count, "]")};
    }
  }
  refuse_file(path, "the array's type ", quote(descr), " is not one of numbers, truth values or characters");
}

// Adds the runs of a field to those of its struct.
void append_runs(std::vector<Dtype::Run>& runs, const Dtype::Field& field) {
  const Dtype& type = field.type;
  const int64_t count = product_of(field.shape);
  if (type.size == 0 || count == 0 || type.runs.empty()) return;
  if (type.runs.size() == 1 && type.packed_size() == type.size) {
    runs.push_back({type.runs[0].type, field.offset, type.runs[0].count * count});
    return;
  }
  for (int64_t k = 0; k < count; ++k) {
    for (const Dtype::Run& run : type.runs)
      runs.push_back({run.type, field.offset + k * type.size + run.offset, run.count});
  }
}

void require_room_for(const std::string& path, const Dtype& whole, const Dtype& field, int64_t count) {
  if (field.size == 0) return;
  if (count > (largest_element - whole.size) / field.size) {
    refuse_file(path, "an element of the array is larger than the limit of ", largest_element, " bytes");
  }
  const bool is_one_run = field.runs.size() == 1 && field.packed_size() == field.size;
  if (!is_one_run && std::ssize(whole.runs) + count * std::ssize(field.runs) > most_runs) {
    refuse_file(path, "an element of the array has more fields than the limit of ", most_runs);
  }
}

std::string describe_field(const Dtype::Field& field, size_t place) {
  const std::string quoted = quote(field.name);
  std::string words = is_given_name(field.name, place) ? text(quoted.substr(1, quoted.size() - 2), ": ") : "";
  words += field.type.name;
  for (size_t axis = 0; axis < field.shape.size(); ++axis)
    words += text(axis == 0 ? "[" : ", ", field.shape[axis]);
  return field.shape.empty() ? words : words + "]";
}

// A struct is a list of (name, descr) or (name, descr, shape). Raw bytes without a name are padding.
Dtype dtype_of(const std::string& path, const Literal& descr) {
  if (descr.kind == Literal::Kind::string) return scalar_dtype(path, descr.string);
  const auto refuse = [&] { refuse_file(path, "the header's 'descr' is not a type or a list of fields"); };
  if (descr.kind != Literal::Kind::list) refuse();
  Dtype whole;
  for (const Literal& field : descr.items) {
    const std::vector<Literal>& items = field.items;
    if (items.size() != 2 && items.size() != 3) refuse();
    const auto shape = items.size() == 3 ? shape_of(items[2]) : std::vector<int64_t>();
    if (!shape) refuse();
    Dtype inner = dtype_of(path, items[1]);
    const int64_t count = product_of(*shape);
    require_room_for(path, whole, inner, count);
    const int64_t offset = std::exchange(whole.size, whole.size + count * inner.size);
    // A name that has a title is (title, name).
    const std::string_view name = (items[0].items.empty() ? items[0] : items[0].items.back()).string;
    if (name.empty() && items[1].string.starts_with("|V")) continue;
    whole.fields.push_back({std::string(name), offset, *shape, std::move(inner)});
    append_runs(whole.runs, whole.fields.back());
    whole.name +=
        text(whole.name.empty() ? "" : ", ", describe_field(whole.fields.back(), whole.fields.size() - 1));
  }
  constexpr size_t longest_name = 200;
  whole.name =
      text("struct{", whole.name.substr(0, longest_name), whole.name.size() > longest_name ? "...}" : "}");
  return whole;
}

// The dictionary's text, which follows the magic string, two bytes of version and a little-endian length.
std::string read_dictionary(const std::string& path, Source& source, int64_t& data_begin) {
  const auto take = [&](int64_t count) {
    std::string bytes(count, '\0');
    if (source.read(bytes) < count) refuse_file(path, "the file is cut off inside its .npy header");
    data_begin += count;
    return bytes;
  };
  if (const std::string start = take(std::ssize(npy_magic)); start != npy_magic) {
    refuse_file(path, "not a NumPy .npy file: it starts with ", quote(start));
  }
  const int version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) refuse_file(path, "the .npy version is ", version, "; expected 1, 2 or 3");
  int64_t length = 0;
  for (int shift = 0; const unsigned char byte : take(version == 1 ? 2 : 4)) {
    length += int64_t{byte} << std::exchange(shift, shift + 8);
  }
  if (length > longest_npy_header) {
    refuse_file(path, "the .npy header has ", length, " bytes, but the limit is ", longest_npy_header);
  }
  return take(length);
}

}  // namespace

const NumberType* Dtype::number() const {
  const bool is_one = runs.size() == 1 && runs[0].count == 1 && runs[0].type.size == size;
  return is_one && runs[0].type.is_number() ? &runs[0].type : nullptr;
}

int64_t Dtype::packed_size() const {
  int64_t bytes = 0;
  for (const Run& run : runs) bytes += run.count * run.type.size;
  return bytes;
}

void Dtype::list_runs() {
  runs.clear();
  for (const Field& field : fields) append_runs(runs, field);
}

bool is_given_name(std::string_view name, size_t place) { return name != text("f", place); }

Dtype parse_dtype(const std::string& path, std::string_view descr) {
  return dtype_of(path, parse_literal(descr).value_or(Literal()));
}

std::string descr_of(NumberType type, int64_t length) {
  const char* order = type.size == 1 ? "|" : type.order == std::endian::little ? "<" : ">";
  return text("'", order, kind_letters.substr(static_cast<size_t>(type.kind), 1),
              type.is_number() ? type.size : length, "'");
}

std::string NpyHeader::describe() const {
  return text("an array of ", dtype.name, " with the shape ", tuple_literal(shape));
}

NpyHeader read_npy_header(const std::string& path, Source& source, int64_t size) {
  NpyHeader header;
  const std::string dictionary = read_dictionary(path, source, header.data_begin);
  const Literal fields = parse_literal(dictionary).value_or(Literal());
  const Literal *descr = fields.find("descr"), *order = fields.find("fortran_order"),
                *shape = fields.find("shape");
  if (descr == nullptr || order == nullptr || order->kind != Literal::Kind::truth || shape == nullptr) {
    refuse_file(path,
                "expected a .npy header with 'descr', 'fortran_order' and a 'shape' of counts, but found ",
                quote(dictionary, 120));
  }
  const auto lengths = shape_of(*shape);
  if (!lengths) {
    refuse_file(path, "the shape is not a tuple of at most ", most_axes,
                " counts whose product is below 2^63, in ", quote(dictionary, 120));
  }
  header.dtype = dtype_of(path, *descr);
  header.fortran_order = order->number != 0;
  header.shape = *lengths;
  header.count = product_of(header.shape);
  if (const int64_t room = size - header.data_begin; __int128{header.count} * header.dtype.size > room) {
    int64_t needed = 0;
    const bool overflows = __builtin_mul_overflow(header.count, header.dtype.size, &needed);
    refuse_file(path, "the file is cut off: ", header.describe(), " takes ",
                overflows ? "over 2^63" : text(needed), " bytes, but only ", room, " follow the header");
  }
  return header;
}

std::string npy_header_bytes(const std::string& descr, const std::vector<int64_t>& shape,
                             bool fortran_order) {
  std::string dictionary = text("{'descr': ", descr, ", 'fortran_order': ", fortran_order ? "True" : "False",
                                ", 'shape': ", tuple_literal(shape), ", }");
  // The elements start at a multiple of 64 bytes. Version 1 has two bytes for the length, and version 2 four.
  constexpr int64_t alignment = 64;
  const char version = std::ssize(dictionary) + alignment < (1 << 16) ? 1 : 2;
  const int64_t length_bytes = 2 * version, before = std::ssize(npy_magic) + 2 + length_bytes;
  const int64_t length = divide_up(before + std::ssize(dictionary) + 1, alignment) * alignment - before;
  require(length <= longest_npy_header, "the .npy header would have ", length, " bytes, but the limit is ",
          longest_npy_header);
  dictionary.resize(length - 1, ' ');
  std::string bytes = std::string(npy_magic) + version + '\0';
  for (int64_t k = 0; k < length_bytes; ++k) bytes += static_cast<char>(length >> (8 * k));
  return bytes + dictionary + '\n';
}

}  // namespace mpimgr::core::io
