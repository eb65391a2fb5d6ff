! A local sparse matrix in compressed rows. c/csr.h and c/file.h have the contracts; all of these are local.
!
! Indices count from index_base, by default 1. Where there is no array to tell, indices are MPIMGR_INT32 and
! values MPIMGR_FLOAT64 by default. The caller frees a matrix.
module mpimgr_f_csr
  use mpimgr_f_attempts
  use mpimgr_f_builtins
  use mpimgr_f_c
  use mpimgr_f_errors
  use mpimgr_f_files
  use mpimgr_f_ids
  implicit none
  private
  public :: mpimgr_csr_wrap, mpimgr_csr_create, mpimgr_csr_from_triplets, mpimgr_csr_generate, mpimgr_csr_read
  public :: index_id, value_id, read_triplets

  type, public, extends(handled) :: mpimgr_csr
  contains
    procedure :: rows => csr_rows, cols => csr_cols, entries => csr_entries, format => csr_format
    procedure :: copy => csr_copy, validate, write => csr_write, free
    procedure, private :: indices_int32, indices_int64
    procedure, private :: values_float32, values_float64, values_complex64, values_complex128
    generic :: indices => indices_int32, indices_int64
    generic :: values => values_float32, values_float64, values_complex64, values_complex128
  end type

  ! A matrix's arrays and their lengths.
  type :: storage
    type(c_ptr) :: offsets, columns, values
    integer(int64) :: rows, entries
  end type

contains

  pure integer(int32) function index_id(index_type)
    type(mpimgr_type), intent(in), optional :: index_type
    index_id = MPIMGR_INT32%id
    if (present(index_type)) index_id = index_type%id
  end function

  pure integer(int32) function value_id(value_type)
    type(mpimgr_type), intent(in), optional :: value_type
    value_id = MPIMGR_FLOAT64%id
    if (present(value_type)) value_id = value_type%id
  end function

  ! Borrows three contiguous variables, which must last as long as the matrix. It has size(offsets) - 1 rows.
  type(mpimgr_csr) function mpimgr_csr_wrap(cols, offsets, columns, values, index_base, stat, errmsg) result(made)
    class(*), intent(in) :: cols
    class(*), intent(in), target :: offsets(..), columns(..), values(..)
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, c, v
    integer(int64) :: n
    it = attempt('mpimgr_csr_wrap')
    n = it%number(cols, 'cols')
    o = it%borrows(offsets, 'offsets')
    c = it%borrows(columns, 'columns')
    v = it%borrows(values, 'values')
    if (o%count == 0) call it%fail('offsets is empty, but needs one element more than there are rows')
    call it%expect(c, type=o%type)
    call it%expect(v, c%count)
    if (it%ready()) it%status = c_csr_wrap(o%count - 1, n, c%count, o%address, c%address, v%address, o%type, &
                                           v%type, or_else(index_base, 1), made%handle)
    call it%finish(stat, errmsg)
  end function

  ! A matrix that owns its arrays, to fill through `indices` and `values`.
  type(mpimgr_csr) function mpimgr_csr_create(rows, cols, entries, index_type, value_type, index_base, &
                                              stat, errmsg) result(made)
    class(*), intent(in) :: rows, cols, entries
    type(mpimgr_type), intent(in), optional :: index_type, value_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64) :: m, n, count
    it = attempt('mpimgr_csr_create')
    m = it%number(rows, 'rows')
    n = it%number(cols, 'cols')
    count = it%number(entries, 'entries')
    if (it%ready()) it%status = c_csr_create(m, n, count, index_id(index_type), value_id(value_type), &
                                             or_else(index_base, 1), made%handle)
    call it%finish(stat, errmsg)
  end function

  subroutine read_triplets(it, row_indices, col_indices, values, i, j, v)
    type(attempt), intent(inout) :: it
    type(*), intent(in), target :: row_indices(..), col_indices(..), values(..)
    type(array), intent(out) :: i, j, v
    i = it%reads(row_indices, 'row_indices')
    j = it%reads(col_indices, 'col_indices')
    v = it%reads(values, 'values')
    call it%expect(i, v%count)
    call it%expect(j, v%count, i%type)
  end subroutine

  ! From triplets in any order; those at one position are summed.
  type(mpimgr_csr) function mpimgr_csr_from_triplets(rows, cols, row_indices, col_indices, values, index_base, &
                                                     stat, errmsg) result(made)
    class(*), intent(in) :: rows, cols
    type(*), intent(in), target :: row_indices(..), col_indices(..), values(..)
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: i, j, v
    integer(int64) :: m, n
    it = attempt('mpimgr_csr_from_triplets')
    m = it%number(rows, 'rows')
    n = it%number(cols, 'cols')
    call read_triplets(it, row_indices, col_indices, values, i, j, v)
    if (it%ready()) it%status = c_csr_from_triplets(m, n, v%count, i%address, j%address, v%address, i%type, &
                                                    v%type, or_else(index_base, 1), made%handle)
    call it%finish(stat, errmsg)
  end function

  ! A test matrix: 'stencil', 'fem', 'spin' or 'rmat'.
  type(mpimgr_csr) function mpimgr_csr_generate(kind, size, index_type, value_type, index_base, stat, errmsg) &
      result(made)
    character(*), intent(in) :: kind
    class(*), intent(in) :: size
    type(mpimgr_type), intent(in), optional :: index_type, value_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64) :: n
    it = attempt('mpimgr_csr_generate')
    n = it%number(size, 'size')
    if (it%ready()) it%status = c_csr_generate(c_text(kind), n, index_id(index_type), value_id(value_type), &
                                               or_else(index_base, 1), made%handle)
    call it%finish(stat, errmsg)
  end function

  ! A whole Matrix Market file.
  type(mpimgr_csr) function mpimgr_csr_read(path, index_type, value_type, index_base, progress, stat, errmsg) &
      result(made)
    character(*), intent(in) :: path
    type(mpimgr_type), intent(in), optional :: index_type, value_type
    integer(int32), intent(in), optional :: index_base
    procedure(mpimgr_progress_function), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(reading), target :: how
    call prepare_reading(how, progress)
    call report(c_csr_read(c_text(path), index_id(index_type), value_id(value_type), or_else(index_base, 1), &
                           how%options, made%handle), stat, errmsg)
  end function

  subroutine csr_write(csr, path, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_csr_write(csr%handle, c_text(path)), stat, errmsg)
  end subroutine

  ! A copy that owns its arrays. By default it has the original's index type and base.
  type(mpimgr_csr) function csr_copy(csr, index_type, index_base, stat, errmsg) result(made)
    class(mpimgr_csr), intent(in) :: csr
    type(mpimgr_type), intent(in), optional :: index_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32) :: indices, base
    it = attempt('mpimgr_csr_copy')
    call it%absorb(c_csr_format(csr%handle, index_type=indices, index_base=base))
    if (present(index_type)) indices = index_type%id
    if (it%ready()) it%status = c_csr_copy(csr%handle, indices, or_else(index_base, base), made%handle)
    call it%finish(stat, errmsg)
  end function

  integer(int64) function csr_rows(csr, stat, errmsg) result(n)
    class(mpimgr_csr), intent(in) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_csr_shape(csr%handle, rows=n), stat, errmsg)
  end function

  integer(int64) function csr_cols(csr, stat, errmsg) result(n)
    class(mpimgr_csr), intent(in) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_csr_shape(csr%handle, cols=n), stat, errmsg)
  end function

  integer(int64) function csr_entries(csr, stat, errmsg) result(n)
    class(mpimgr_csr), intent(in) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_csr_shape(csr%handle, entries=n), stat, errmsg)
  end function

  subroutine csr_format(csr, index_type, value_type, index_base, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    type(mpimgr_type), intent(out), optional :: index_type, value_type
    integer(int32), intent(out), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(mpimgr_type) :: indices, values
    call report(c_csr_format(csr%handle, indices%id, values%id, index_base), stat, errmsg)
    if (present(index_type)) index_type = indices
    if (present(value_type)) value_type = values
  end subroutine

  subroutine validate(csr, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_csr_validate(csr%handle), stat, errmsg)
  end subroutine

  subroutine free(csr, stat, errmsg)
    class(mpimgr_csr), intent(inout) :: csr
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_csr_free(csr%handle), stat, errmsg)
  end subroutine

  ! Whether the arrays were found, and those that are wanted have the type of the caller's pointers.
  logical function opened(csr, type, writable, found, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    type(mpimgr_type), intent(in) :: type
    logical, intent(in), optional :: writable
    type(storage), intent(out) :: found
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32) :: indices, values
    it = attempt('mpimgr_csr_arrays')
    call it%absorb(c_csr_format(csr%handle, indices, values))
    call it%absorb(c_csr_shape(csr%handle, rows=found%rows, entries=found%entries))
    if (it%ready()) then
      call it%expect(array(type=type%id, name='the pointer'), type=merge(indices, values, type%id <= MPIMGR_INT64%id))
    end if
    if (flag(writable) /= 0) then
      call it%absorb(c_csr_writable_arrays(csr%handle, found%offsets, found%columns, found%values))
    else
      call it%absorb(c_csr_arrays(csr%handle, found%offsets, found%columns, found%values))
    end if
    opened = it%ready()
    call it%finish(stat, errmsg)
  end function

  ! Points at the matrix's own arrays. Write through the pointers only with writable=.true., which a matrix
  ! that borrows its arrays refuses.
  subroutine indices_int32(csr, offsets, columns, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    integer(int32), pointer, intent(out) :: offsets(:), columns(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (offsets, columns)
    if (.not. opened(csr, MPIMGR_INT32, writable, found, stat, errmsg)) return
    call c_f_pointer(found%offsets, offsets, [found%rows + 1])
    call c_f_pointer(found%columns, columns, [found%entries])
  end subroutine

  subroutine indices_int64(csr, offsets, columns, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    integer(int64), pointer, intent(out) :: offsets(:), columns(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (offsets, columns)
    if (.not. opened(csr, MPIMGR_INT64, writable, found, stat, errmsg)) return
    call c_f_pointer(found%offsets, offsets, [found%rows + 1])
    call c_f_pointer(found%columns, columns, [found%entries])
  end subroutine

  subroutine values_float32(csr, values, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    real(real32), pointer, intent(out) :: values(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (values)
    if (opened(csr, MPIMGR_FLOAT32, writable, found, stat, errmsg)) then
      call c_f_pointer(found%values, values, [found%entries])
    end if
  end subroutine

  subroutine values_float64(csr, values, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    real(real64), pointer, intent(out) :: values(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (values)
    if (opened(csr, MPIMGR_FLOAT64, writable, found, stat, errmsg)) then
      call c_f_pointer(found%values, values, [found%entries])
    end if
  end subroutine

  subroutine values_complex64(csr, values, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    complex(real32), pointer, intent(out) :: values(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (values)
    if (opened(csr, MPIMGR_COMPLEX64, writable, found, stat, errmsg)) then
      call c_f_pointer(found%values, values, [found%entries])
    end if
  end subroutine

  subroutine values_complex128(csr, values, writable, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    complex(real64), pointer, intent(out) :: values(:)
    logical, intent(in), optional :: writable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (values)
    if (opened(csr, MPIMGR_COMPLEX128, writable, found, stat, errmsg)) then
      call c_f_pointer(found%values, values, [found%entries])
    end if
  end subroutine

end module
