! A local sparse matrix in compressed rows. c/csr.h and c/file.h have the contracts; all of these are local.
!
! Indices count from index_base, by default 1. Where there is no array to tell, indices are MPIMGR_INT32 and
! values MPIMGR_FLOAT64 by default. The caller frees a matrix.
module mpimgr_f_csr
  use mpimgr_f_files
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_csr_wrap

  ! A matrix that owns its arrays, to fill through `indices` and `values`.
  !wrap mpimgr_csr_create(rows, cols, entries, index_type=MPIMGR_INT32, value_type=MPIMGR_FLOAT64, index_base=1) &
  !     result(out)
  !wrap mpimgr_csr_from_triplets(rows, cols, row_indices, col_indices, values, index_base=1) result(out)
  !wrap mpimgr_csr_generate(kind, size, index_type=MPIMGR_INT32, value_type=MPIMGR_FLOAT64, index_base=1) result(out)
  !wrap mpimgr_csr_read(path, index_type=MPIMGR_INT32, value_type=MPIMGR_FLOAT64, index_base=1, progress?) result(out)

  type, public, extends(handled) :: mpimgr_csr
  contains
    !wrap rows(csr) result(rows) calls mpimgr_csr_shape
    !wrap cols(csr) result(cols) calls mpimgr_csr_shape
    !wrap entries(csr) result(entries) calls mpimgr_csr_shape
    !wrap format(csr, index_type?, value_type?, index_base?)
    !wrap validate(csr)
    !wrap write(csr, path)
    !wrap free(csr)
    procedure :: copy => csr_copy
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

  ! Borrows three contiguous variables, which must last as long as the matrix. It has size(offsets) - 1 rows.
  type(mpimgr_csr) function mpimgr_csr_wrap(cols, offsets, columns, values, index_base, stat, errmsg) result(made)
    class(*), intent(in) :: cols
    type(*), intent(in), target :: offsets(..), columns(..), values(..)
    class(*), intent(in), optional :: index_base
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, c, v
    integer(int64) :: n
    integer(int32) :: index_base_c
    it = attempt('mpimgr_csr_wrap')
    index_base_c = it%small(index_base, 'index_base', 1)
    n = it%number(cols, 'cols')
    o = it%keeps(offsets, 'offsets')
    c = it%keeps(columns, 'columns')
    v = it%keeps(values, 'values')
    if (o%count == 0) call it%fail('offsets is empty, but needs one element more than there are rows')
    call it%expect(c, type=o%type)
    call it%expect(v, c%count)
    if (it%ready()) it%status = c_csr_wrap(o%count - 1, n, c%count, o%address, c%address, v%address, o%type, &
                                           v%type, index_base_c, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! A copy that owns its arrays. By default it has the original's index type and base.
  type(mpimgr_csr) function csr_copy(csr, index_type, index_base, stat, errmsg) result(made)
    class(mpimgr_csr), intent(in) :: csr
    type(mpimgr_type), intent(in), optional :: index_type
    class(*), intent(in), optional :: index_base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32) :: indices, base
    it = attempt('mpimgr_csr_copy')
    call it%absorb(c_csr_format(csr%handle, index_type=indices, index_base=base))
    if (present(index_type)) indices = index_type%id
    base = it%small(index_base, 'index_base', base)
    if (it%ready()) it%status = c_csr_copy(csr%handle, indices, base, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! Whether the arrays were found, and those that are wanted have the type of the caller's pointers.
  logical function opened(csr, type, writable, found, stat, errmsg)
    class(mpimgr_csr), intent(in) :: csr
    type(mpimgr_type), intent(in) :: type
    class(*), intent(in), optional :: writable
    type(storage), intent(out) :: found
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32) :: indices, values
    logical :: of_indices
    of_indices = type%id <= MPIMGR_INT64%id
    it = attempt(merge('mpimgr_csr_indices', 'mpimgr_csr_values ', of_indices))
    call it%absorb(c_csr_format(csr%handle, indices, values))
    call it%absorb(c_csr_shape(csr%handle, rows=found%rows, entries=found%entries))
    if (it%ready()) call it%expect(array(type=type%id, name='the pointer'), type=merge(indices, values, of_indices))
    if (it%switch(writable, 'writable') /= 0) then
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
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
    class(*), intent(in), optional :: writable
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(storage) :: found
    nullify (values)
    if (opened(csr, MPIMGR_COMPLEX128, writable, found, stat, errmsg)) then
      call c_f_pointer(found%values, values, [found%entries])
    end if
  end subroutine

end module
