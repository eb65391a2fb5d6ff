// What Fortran cannot do for itself: read the descriptor of an argument of any type and rank.
// It needs the ISO_Fortran_binding.h of the Fortran compiler in use. layouts.f90 has the interfaces.
#include <ISO_Fortran_binding.h>
#include <mpimgr/c/type.h>
#include <stdbool.h>  // CFI_type_Bool needs _Bool.

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>

namespace {

// Mirrors the type `layout`.
struct Layout {
  void* address;
  int64_t elements;       // Negative for an assumed-size array.
  int64_t element_bytes;  // Negative if it is not known.
  int64_t stated_bytes;   // What the descriptor says of that, rightly or not.
  mpimgr_type type;       // Zero if no built-in type fits.
  int32_t contiguous;
  int32_t strides_lost;       // They may be made up, so `contiguous` cannot be trusted.
  int32_t strings_are_right;  // Whether this compiler states the length and the kind of every string.
};

// As it has been since gfortran 8, up to its first dimension.
struct GfortranDescriptor {
  void* address;
  ptrdiff_t offset;
  size_t element_bytes;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span, first_stride, first_lower_bound;
};

// A contiguous copy of a section, whose elements follow it in memory.
struct alignas(std::max_align_t) Copy {
  Copy* next;
  char* origin;
  size_t element_bytes;
  int rank;
  bool written;
  CFI_dim_t dimensions[CFI_MAX_RANK];

  char* elements() { return reinterpret_cast<char*>(this + 1); }
};

// Not a switch, since compilers may give two of these one code. gfortran does not tell real(10) from
// real(16) here, so neither is inferred.
mpimgr_type builtin_type(CFI_type_t code) {
  if (code == CFI_type_double) return MPIMGR_FLOAT64;
  if (code == CFI_type_int32_t) return MPIMGR_INT32;
  if (code == CFI_type_int64_t) return MPIMGR_INT64;
  if (code == CFI_type_float) return MPIMGR_FLOAT32;
  if (code == CFI_type_double_Complex) return MPIMGR_COMPLEX128;
  if (code == CFI_type_float_Complex) return MPIMGR_COMPLEX64;
  if (code == CFI_type_int16_t) return MPIMGR_INT16;
  if (code == CFI_type_int8_t) return MPIMGR_INT8;
  if (code == CFI_type_char) return MPIMGR_CHAR;
  if (code == CFI_type_Bool) return MPIMGR_BOOL;
#ifdef CFI_type_Logical
  // The logical ops give integers 0 or 1, which are gfortran's .false. and .true.
  if (code == CFI_type_Logical + (2 << CFI_type_kind_shift)) return MPIMGR_INT16;
  if (code == CFI_type_Logical + (4 << CFI_type_kind_shift)) return MPIMGR_LOGICAL;
  if (code == CFI_type_Logical + (8 << CFI_type_kind_shift)) return MPIMGR_INT64;
#else
  // flang 22 describes logicals in this way.
  if (code == CFI_type_int_least16_t) return MPIMGR_INT16;
  if (code == CFI_type_int_least32_t) return MPIMGR_LOGICAL;
  if (code == CFI_type_int_least64_t) return MPIMGR_INT64;
#endif
  return 0;
}

// gfortran 12 to 16 give a literal, a substring or an expression the wrong length, unless it is in an array.
bool is_single_string(const CFI_cdesc_t& x) {
#ifdef CFI_type_ucs4_char
  if (x.type == CFI_type_ucs4_char) return x.rank == 0;
#elif defined(CFI_type_char32_t)
  // flang gives the right length, but a program should depend on the compiler as little as possible.
  if (x.type == CFI_type_char32_t) return x.rank == 0;
#endif
  return x.type == CFI_type_char && x.rank == 0;
}

#ifdef CFI_type_kind_shift  // Only gfortran has it.
constexpr int32_t strings_are_right = 0;
#else
constexpr int32_t strings_are_right = 1;
#endif

// Moves the section's first `rank` dimensions to or from `packed`, and returns where that ends.
char* move(const Copy& copy, int rank, char* section, char* packed, bool back) {
  const size_t size = copy.element_bytes;
  const bool run = rank == 1 && copy.dimensions[0].sm == static_cast<CFI_index_t>(size);
  if (rank == 0 || run) {
    const size_t bytes = run ? size * copy.dimensions[0].extent : size;
    std::memcpy(back ? section : packed, back ? packed : section, bytes);
    return packed + bytes;
  }
  const CFI_dim_t& dimension = copy.dimensions[rank - 1];
  for (CFI_index_t i = 0; i < dimension.extent; ++i) {
    packed = move(copy, rank - 1, section + i * dimension.sm, packed, back);
  }
  return packed;
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

void mpimgr_fortran_describe(const CFI_cdesc_t* x, Layout* out) {
  const auto stated_bytes = static_cast<int64_t>(x->elem_len);
  const int64_t element_bytes = is_single_string(*x) ? -1 : stated_bytes;
  *out = {x->base_addr, 1, element_bytes, stated_bytes, builtin_type(x->type), 1, 0, strings_are_right};
  constexpr int64_t longest_stride = int64_t{1} << 40;
  for (int d = 0; d < x->rank; ++d) {
    const CFI_dim_t& dimension = x->dim[d];
    if (dimension.extent > 1 && dimension.sm != out->elements * element_bytes) out->contiguous = 0;
    if (dimension.extent > 1 && (dimension.sm <= 0 || dimension.sm > longest_stride)) out->strides_lost = 1;
    // Only -1 in the last dimension means assumed size; gfortran gives a(5:2) a negative extent too.
    out->elements *=
        dimension.extent < 0 && (dimension.extent != -1 || d < x->rank - 1) ? 0 : dimension.extent;
  }
}

// Whether the compiler has made x as a copy for the length of a call. This one function is not bind(c), so it
// gets gfortran's own descriptor. For an assumed-rank argument that has lower bounds of 1, but those of such
// a copy are 0. flang describes the caller's memory, and makes no copy.
int32_t mpimgr_fortran_is_temporary_([[maybe_unused]] const GfortranDescriptor* x) {
#ifdef CFI_type_kind_shift
  return x->rank > 0 && x->first_lower_bound == 0 ? 1 : 0;
#else
  return 0;
#endif
}

// Adds a copy of `bytes` bytes to the list and returns its elements, or NULL if memory ran out.
void* mpimgr_fortran_copy(const CFI_cdesc_t* x, int64_t bytes, int32_t written, Copy** copies) {
  void* memory = std::malloc(sizeof(Copy) + bytes);
  if (memory == nullptr) return nullptr;
  auto* copy =
      new (memory) Copy{*copies, static_cast<char*>(x->base_addr), x->elem_len, x->rank, written != 0, {}};
  std::memcpy(copy->dimensions, x->dim, x->rank * sizeof(CFI_dim_t));
  move(*copy, copy->rank, copy->origin, copy->elements(), false);
  *copies = copy;
  return copy->elements();
}

// Frees the list, and first puts back what was written if the call succeeded.
void mpimgr_fortran_release(Copy* copy, int32_t succeeded) {
  while (copy != nullptr) {
    if (copy->written && succeeded != 0) move(*copy, copy->rank, copy->origin, copy->elements(), true);
    Copy* next = copy->next;
    std::free(copy);
    copy = next;
  }
}

// The type of opaque elements of that size, which is registered once and kept.
mpimgr_status mpimgr_fortran_opaque_type(int64_t bytes, mpimgr_type* type) {
  static std::mutex mutex;
  char name[48];
  std::snprintf(name, sizeof name, "fortran_%lld_bytes", static_cast<long long>(bytes));
  const std::lock_guard<std::mutex> lock(mutex);
  if (mpimgr_type_find(name, type) == MPIMGR_OK) return MPIMGR_OK;
  return mpimgr_type_array(MPIMGR_BYTE, bytes, name, type);
}

// Not a Fortran write, which would deadlock if the failed call stood in a write to the same unit.
void mpimgr_fortran_print_error(const char* message) { std::fprintf(stderr, "%s\n", message); }
}
#pragma GCC visibility pop
