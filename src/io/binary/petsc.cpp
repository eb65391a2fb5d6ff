#include "io/binary/petsc.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <numeric>

#include "io/binary/petsc_scalars.hpp"

namespace mpimgr::core::io {
namespace {

constexpr std::array<int64_t, 4> scalar_sizes{4, 8, 16, 32};
constexpr std::string_view how_to_name =
    "name its type (file_type in the read options, or the program's --file-type)";

// Any of PETSc's classes, from a plain array of reals to a time stepper.
bool is_class_id(int64_t number) { return number >= 1211213 && number <= 1211225; }

int64_t big_endian(std::string_view bytes) {
  std::uint64_t number = !bytes.empty() && (bytes[0] & 0x80) != 0 ? ~std::uint64_t{0} : 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return static_cast<int64_t>(number);
}

// Describing a file refuses no type for being in doubt.
enum class Purpose { reading, describing };

// Stands at one object of a file, and moves to the next.
class PetscObjects {
 public:
  explicit PetscObjects(const std::string& path) : file_(path) {
    if (!is_class_id(integer_at(0))) index_.size = 8;
  }

  int32_t number() const { return number_; }
  int64_t class_id() const { return integer_at(at_); }

  // False, and without moving, if the object's end cannot be found or no other starts there.
  bool advance() {
    RowLayout layout;
    try {
      layout = read_sizes();
    } catch (const Error& error) {
      if (error.status() != MPIMGR_ERR_FORMAT) throw;
      return false;
    }
    const bool has_values = class_id() != petsc_index_set_id && layout.info.entries > 0;
    const int64_t size = has_values ? size_before_next(layout) : index_.size;
    if (size == 0 || !next_follows(layout, size)) return false;
    if (has_values && size != earlier_size_) first_values_ = {layout.values_at, layout.info.entries};
    if (has_values) earlier_size_ = size;
    at_ = layout.values_at + layout.info.entries * size;
    ++number_;
    return true;
  }

  RowLayout layout(const ReadOptions& options, Purpose purpose = Purpose::reading) const {
    if (class_id() == petsc_index_set_id) refuse("it is an index set; expected a matrix or a vector");
    RowLayout layout = read_sizes();
    layout.value = options.file_type != 0 ? confirm_type(layout, petsc_scalar_type(options.file_type))
                                          : deduce_type(layout, options.value_type, purpose);
    describe_values(layout.info, layout.value);
    return layout;
  }

  template <class... Pieces>
  [[noreturn]] void refuse(const Pieces&... cause) const {
    refuse_file(file_.path(), "PETSc object ", number_, ": ", cause...);
  }

 private:
  // Zero past the end of the file.
  int64_t integer_at(int64_t offset) const {
    std::array<char, 8> bytes{};
    if (offset <= file_.size() - index_.size) file_.read_at(offset, bytes.data(), index_.size);
    return big_endian({bytes.data(), static_cast<size_t>(index_.size)});
  }

  // Where `count` integers from `offset` end.
  int64_t pass_integers(int64_t offset, int64_t count, const char* what) const {
    if (count > (file_.size() - offset) / index_.size) {
      refuse("the file is cut off: it has ", file_.size() - offset, " bytes left for ", count, " ", what,
             " of ", index_.size, " bytes each");
    }
    return offset + count * index_.size;
  }

  // A 32-bit build writes its largest integer for any number of entries past it.
  int64_t add_up_lengths(const RowLayout& layout) const {
    PlainFile file(file_.path(), layout.lengths_at);
    NumberReader lengths(file, file.path(), "row_lengths", index_);
    int64_t sum = 0;
    for (Buffer<int64_t> some; file.position() < layout.columns_at;) {
      some.resize(std::min((layout.columns_at - file.position()) / index_.size, Batch::usual_count));
      lengths.read_indices(MPIMGR_INT64, some.data(), some.size(), {0, INT32_MAX});
      sum = std::accumulate(some.begin(), some.end(), sum);
    }
    return std::max<int64_t>(sum, INT32_MAX);
  }

  // All but the values' type.
  RowLayout read_sizes() const {
    const int64_t id = class_id();
    const bool matrix = id == petsc_matrix_id;
    if (!matrix && id != petsc_vector_id && id != petsc_index_set_id) {
      refuse("its class id is ", id, "; expected a matrix (", petsc_matrix_id, ") or a vector (",
             petsc_vector_id, ")");
    }
    RowLayout layout;
    FileInfo& info = layout.info;
    layout.index = index_;
    layout.values_at = pass_integers(at_, matrix ? 4 : 2, "header fields");
    info.format = Format::petsc;
    info.file_size = file_.size();
    info.object = number_;
    info.vector = !matrix;
    info.rows = integer_at(at_ + index_.size);
    info.cols = matrix ? integer_at(at_ + 2 * index_.size) : 1;
    info.entries = matrix ? integer_at(at_ + 3 * index_.size) : -1;
    info.dense = info.entries == -1;
    if (info.rows < 0 || info.cols < 0)
      refuse("its size is ", info.rows, " x ", info.cols, ", but may not be negative");
    if (info.entries < -1) refuse("it has ", info.entries, " entries, but their number may not be negative");
    if (info.dense) {
      if (__builtin_mul_overflow(info.rows, info.cols, &info.entries)) {
        refuse("a dense matrix of ", info.rows, " x ", info.cols, " values overflows the limit of ",
               INT64_MAX);
      }
      return layout;
    }
    if (info.entries > 0 && info.cols == 0) refuse("it has ", info.entries, " entries, but no columns");
    layout.lengths_at = layout.values_at;
    layout.columns_at = pass_integers(layout.lengths_at, info.rows, "row lengths");
    if (index_.size == 4 && info.entries == INT32_MAX) info.entries = add_up_lengths(layout);
    layout.values_at = pass_integers(layout.columns_at, info.entries, "column indices");
    return layout;
  }

  // The bytes that follow values of that size; negative if the file is too short for them.
  __int128 bytes_after(const RowLayout& layout, int64_t size) const {
    return file_.size() - layout.values_at - __int128{layout.info.entries} * size;
  }
  bool next_follows(const RowLayout& layout, int64_t size) const {
    return bytes_after(layout, size) > 0 &&
           is_class_id(integer_at(layout.values_at + layout.info.entries * size));
  }
  // The size of a value if another object follows the values, or else 0.
  int64_t size_before_next(const RowLayout& layout) const {
    for (const int64_t size : scalar_sizes) {
      if (next_follows(layout, size)) return size;
    }
    return 0;
  }
  // The size of a value, of `least` or more, if the file ends with the values, or else 0.
  int64_t size_before_end(const RowLayout& layout, int64_t least) const {
    for (const int64_t size : scalar_sizes) {
      if (size >= least && bytes_after(layout, size) == 0) return size;
    }
    return 0;
  }

  [[noreturn]] void refuse_length(const RowLayout& layout, int64_t size, std::string_view advice) const {
    refuse("the file is cut off", bytes_after(layout, size) < 0 ? "" : " or damaged", ": it has ",
           file_.size() - layout.values_at, " bytes left for ", layout.info.entries, " values of ", size,
           " bytes each", advice);
  }

  // The objects of a file have one type, so the first is evidence for the later ones.
  ScalarEvidence weigh_values(const RowLayout& layout, int64_t size) const {
    const std::array values{ValueRun{layout.values_at, layout.info.entries},
                            size == earlier_size_ ? first_values_ : ValueRun{}};
    return weigh_scalars(file_, values, size);
  }

  [[noreturn]] void refuse_doubt(ScalarEvidence evidence, NumberType usual, NumberType other) const {
    const bool leans = evidence == ScalarEvidence::other;
    refuse(leans ? "its values look like " : "its values are ordinary numbers both as ", other.name(),
           leans ? " rather than the usual " : " and as ", usual.name(),
           ", and the file does not say which they are; ", how_to_name);
  }

  // Where both readings are ordinary, the type that the file is read as decides, if it names one of them.
  NumberType float64_or_complex64(const RowLayout& layout, mpimgr_type asked, Purpose purpose) const {
    using enum ScalarEvidence;
    const NumberType real = petsc_scalar_type(MPIMGR_FLOAT64), complex = petsc_scalar_type(MPIMGR_COMPLEX64);
    const ScalarEvidence evidence = weigh_values(layout, real.size);
    const bool asks_real = asked == MPIMGR_FLOAT64 || asked == MPIMGR_FLOAT32;
    if (evidence == usual || (evidence == either && asks_real) ||
        (evidence == either_real && asked != MPIMGR_COMPLEX64))
      return real;
    if (purpose == Purpose::describing) return petsc_scalar_type(MPIMGR_COMPLEX128);
    if (asked == MPIMGR_COMPLEX64 && evidence != either_real) return complex;
    refuse_doubt(evidence, real, complex);
  }

  NumberType complex128_or_float128(const RowLayout& layout, Purpose purpose) const {
    const NumberType complex = petsc_scalar_type(MPIMGR_COMPLEX128),
                     real = petsc_scalar_type(MPIMGR_LONG_DOUBLE);
    const ScalarEvidence evidence = weigh_values(layout, complex.size);
    if (evidence == ScalarEvidence::usual || purpose == Purpose::describing) return complex;
    refuse_doubt(evidence, complex, real);
  }

  // A file that was cut off can end just where narrower values would. So its end is trusted only for values
  // as wide as an earlier object's, or as PETSc's default.
  NumberType deduce_type(const RowLayout& layout, mpimgr_type asked, Purpose purpose) const {
    const int64_t usual = earlier_size_ != 0 ? earlier_size_ : 8;
    int64_t size = layout.info.entries == 0 ? usual : size_before_next(layout);
    if (size == 0)
      size = size_before_end(layout, purpose == Purpose::describing && earlier_size_ == 0 ? 4 : usual);
    switch (size) {
      case 4: return petsc_scalar_type(MPIMGR_FLOAT32);
      case 8: return float64_or_complex64(layout, asked, purpose);
      case 16: return complex128_or_float128(layout, purpose);
      case 32: return petsc_scalar_type(MPIMGR_COMPLEX_LONG_DOUBLE);
      default: break;
    }
    if (bytes_after(layout, 4) == 0)
      refuse_length(layout, usual, text("; if it is whole and in single precision, ", how_to_name));
    refuse_length(layout, usual, bytes_after(layout, 8) < 0 ? "" : text("; if it is whole, ", how_to_name));
  }

  NumberType confirm_type(const RowLayout& layout, NumberType named) const {
    if (layout.info.entries == 0 || next_follows(layout, named.size)) return named;
    int64_t size = size_before_next(layout);
    if (size == 0) size = size_before_end(layout, named.size);
    if (size != 0 && size != named.size) {
      refuse("its values have ", size, " bytes each, but the type that was named, ", named.name(), ", has ",
             named.size);
    }
    if (bytes_after(layout, named.size) < 0) refuse_length(layout, named.size, "");
    return named;
  }

  PlainFile file_;
  NumberType index_{NumberType::Kind::integer, 4, std::endian::big};
  int64_t at_ = 0;
  int32_t number_ = 1;
  int64_t earlier_size_ = 0;  // Of a value of the last object that had any.
  ValueRun first_values_;     // Of the first object with values of that size.
};

// The object's number, as mpimgr_read_options describes it. A vector that follows the matrix comes before any
// that precedes it, because that is where PETSc's programs put the right-hand side.
int32_t choose_object(const std::string& path, const ReadOptions& options) {
  if (options.object != 0) return options.object;
  PetscObjects objects(path);
  int32_t first_vector = 0;
  bool past_a_matrix = false;
  do {
    const bool matrix = objects.class_id() == petsc_matrix_id, vector = objects.class_id() == petsc_vector_id;
    if (options.wants_vector ? vector && past_a_matrix : matrix) return objects.number();
    if (options.wants_vector && vector && first_vector == 0) first_vector = objects.number();
    past_a_matrix = past_a_matrix || matrix;
  } while (objects.advance());
  return std::max(first_vector, 1);
}

void move_to(PetscObjects& objects, int32_t number, const ReadOptions& options) {
  while (objects.number() < number) {
    if (objects.advance()) continue;
    objects.layout(options);  // Tells of any damage.
    objects.refuse("it is the file's last, but object ", number, " was asked for");
  }
}

}  // namespace

bool is_petsc(std::string_view start) {
  return start.size() >= 4 && (is_class_id(big_endian(start.substr(0, 4))) || is_class_id(big_endian(start)));
}

NumberType petsc_scalar_type(mpimgr_type file_type) {
  using enum NumberType::Kind;
  constexpr std::endian big = std::endian::big;
  switch (file_type) {
    case MPIMGR_FLOAT32: return {real, 4, big};
    case MPIMGR_FLOAT64: return {real, 8, big};
    case MPIMGR_LONG_DOUBLE: return {real, 16, big, true};
    case MPIMGR_COMPLEX64: return {complex, 8, big};
    case MPIMGR_COMPLEX128: return {complex, 16, big};
    case MPIMGR_COMPLEX_LONG_DOUBLE: return {complex, 32, big, true};
    default:
      fail(MPIMGR_ERR_ARGUMENT,
           "read_options->file_type must be 0, float32, float64, long_double or a complex form of one");
  }
}

RowLayout petsc_layout(const std::string& path, const ReadOptions& options) {
  PetscObjects objects(path);
  move_to(objects, choose_object(path, options), options);
  return objects.layout(options);
}

FileInfo petsc_info(const std::string& path, const ReadOptions& options) {
  PetscObjects objects(path);
  move_to(objects, choose_object(path, options), options);
  FileInfo info = objects.layout(options, Purpose::describing).info;
  // One that is cut off counts too, so that it is refused when it is read instead of being overlooked.
  while (objects.advance()) info.vectors += objects.class_id() == petsc_vector_id ? 1 : 0;
  return info;
}

void remove_petsc_options(const std::string& path) {
  const std::string options = path + ".info";
  if (unlink(options.c_str()) != 0 && errno != ENOENT && errno != ENAMETOOLONG)
    fail_with_errno(options, "remove PETSc's options for the file that was replaced");
}

}  // namespace mpimgr::core::io
