! Which part owns each index. c/partition.h has the contracts; all of these are local.
!
! Parts count from 0, as ranks do, and indices from index_base, by default 1. The caller frees a partition.
module mpimgr_f_partitions
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_csr
  use mpimgr_f_errors
  implicit none
  private
  public :: mpimgr_partition_uniform, mpimgr_partition_from_sizes, mpimgr_partition_from_owners
  public :: mpimgr_partition_plan, mpimgr_partition_measure, handle_of, allocate_indices

  type, public, extends(handled) :: mpimgr_partition
  contains
    procedure :: size => partition_size, parts => partition_parts, is_contiguous => partition_is_contiguous
    procedure :: part_size, part_start, indices => part_indices, locate, free
  end type

contains

  ! NULL for a partition that is left out. One that is given but null must not pass for that.
  type(c_ptr) function handle_of(it, partition, name)
    type(attempt), intent(inout) :: it
    type(mpimgr_partition), intent(in), optional :: partition
    character(*), intent(in) :: name
    handle_of = c_null_ptr
    if (.not. present(partition)) return
    handle_of = partition%handle
    if (partition%is_null()) call it%fail(name // ' is null', MPIMGR_ERR_HANDLE)
  end function

  ! The array is empty after a fault.
  subroutine allocate_indices(it, indices, count)
    type(attempt), intent(inout) :: it
    integer(int64), allocatable, intent(out) :: indices(:)
    integer(int64), intent(in) :: count
    integer :: failed
    allocate (indices(merge(count, 0_int64, it%ready())), stat=failed)
    if (failed == 0) return
    call it%fail('there is no memory for ' // text_of(count) // ' indices', MPIMGR_ERR_MEMORY)
    allocate (indices(0))
  end subroutine

  ! Contiguous; the first mod(size, parts) parts hold one more.
  type(mpimgr_partition) function mpimgr_partition_uniform(size, parts, stat, errmsg) result(made)
    class(*), intent(in) :: size
    integer(int32), intent(in) :: parts
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64) :: n
    it = attempt('mpimgr_partition_uniform')
    n = it%number(size, 'size')
    if (it%ready()) it%status = c_partition_uniform(n, parts, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! Contiguous, with one size a part.
  type(mpimgr_partition) function mpimgr_partition_from_sizes(sizes, stat, errmsg) result(made)
    type(*), intent(in), target :: sizes(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64), allocatable :: wide(:)
    it = attempt('mpimgr_partition_from_sizes')
    call it%integers(sizes, 'sizes', wide)
    if (it%ready()) it%status = c_partition_from_sizes(wide, size(wide, kind=int32), made%handle)
    call it%finish(stat, errmsg)
  end function

  ! Index i belongs to part owners(i).
  type(mpimgr_partition) function mpimgr_partition_from_owners(owners, parts, stat, errmsg) result(made)
    integer(int32), intent(in) :: owners(:), parts
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_partition_from_owners(owners, size(owners, kind=int64), parts, made%handle), stat, errmsg)
  end function

  ! The owners that an MPIMGR_PARTITION_ strategy gives this matrix, and the columns in its grid of ranks.
  subroutine mpimgr_partition_plan(csr, parts, strategy, rows, cols, grid_cols, stat, errmsg)
    type(mpimgr_csr), intent(in) :: csr
    integer(int32), intent(in) :: parts, strategy
    type(mpimgr_partition), intent(out) :: rows
    type(mpimgr_partition), intent(out), optional :: cols
    integer(int32), intent(out), optional :: grid_cols
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(cols)) then
      call report(c_partition_plan(csr%handle, parts, strategy, rows%handle, cols%handle, grid_cols), stat, errmsg)
    else
      call report(c_partition_plan(csr%handle, parts, strategy, rows%handle, grid_cols=grid_cols), stat, errmsg)
    end if
  end subroutine

  ! What one multiply would cost with these owners. `loads` receives each part's entries.
  type(c_partition_quality) function mpimgr_partition_measure(csr, rows, cols, grid_cols, loads, stat, errmsg) &
      result(quality)
    type(mpimgr_csr), intent(in) :: csr
    type(mpimgr_partition), intent(in) :: rows
    type(mpimgr_partition), intent(in), optional :: cols
    integer(int32), intent(in), optional :: grid_cols
    integer(int64), allocatable, intent(out), optional :: loads(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_ptr) :: columns
    integer(int64), allocatable :: found(:)
    integer(int32) :: parts
    it = attempt('mpimgr_partition_measure')
    parts = 0
    call it%absorb(c_partition_shape(rows%handle, parts=parts))
    columns = handle_of(it, cols, 'cols')
    if (present(loads)) call allocate_indices(it, found, int(parts, int64))
    if (it%ready()) then
      it%status = c_partition_measure(csr%handle, rows%handle, columns, or_else(grid_cols, 1), quality, found)
    end if
    if (present(loads)) call move_alloc(found, loads)
    call it%finish(stat, errmsg)
  end function

  ! The number of indices.
  integer(int64) function partition_size(partition, stat, errmsg) result(n)
    class(mpimgr_partition), intent(in) :: partition
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_partition_shape(partition%handle, size=n), stat, errmsg)
  end function

  integer(int32) function partition_parts(partition, stat, errmsg) result(n)
    class(mpimgr_partition), intent(in) :: partition
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_partition_shape(partition%handle, parts=n), stat, errmsg)
  end function

  ! Whether each part's indices follow the previous part's.
  logical function partition_is_contiguous(partition, stat, errmsg)
    class(mpimgr_partition), intent(in) :: partition
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: answer
    answer = 0
    call report(c_partition_shape(partition%handle, contiguous=answer), stat, errmsg)
    partition_is_contiguous = answer /= 0
  end function

  integer(int64) function part_size(partition, part, stat, errmsg)
    class(mpimgr_partition), intent(in) :: partition
    integer(int32), intent(in) :: part
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    part_size = 0
    call report(c_partition_part(partition%handle, part, size=part_size), stat, errmsg)
  end function

  ! A part's first index if the partition is contiguous: index_base plus the sizes of the parts before it.
  integer(int64) function part_start(partition, part, index_base, stat, errmsg)
    class(mpimgr_partition), intent(in) :: partition
    integer(int32), intent(in) :: part
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    part_start = 0
    call report(c_partition_part(partition%handle, part, start=part_start), stat, errmsg)
    part_start = part_start + or_else(index_base, 1)
  end function

  ! A part's global indices, in rising order.
  function part_indices(partition, part, index_base, stat, errmsg) result(indices)
    class(mpimgr_partition), intent(in) :: partition
    integer(int32), intent(in) :: part
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: indices(:)
    type(attempt) :: it
    integer(int64) :: n
    it = attempt('mpimgr_partition_indices')
    n = 0
    call it%absorb(c_partition_part(partition%handle, part, size=n))
    call allocate_indices(it, indices, n)
    if (it%ready()) it%status = c_partition_indices(partition%handle, part, or_else(index_base, 1), indices)
    call it%finish(stat, errmsg)
  end function

  ! The owner and the local index of each global index.
  subroutine locate(partition, indices, owners, locals, index_base, stat, errmsg)
    class(mpimgr_partition), intent(in) :: partition
    type(*), intent(in), target :: indices(..)
    integer(int32), allocatable, intent(out) :: owners(:)
    integer(int64), allocatable, intent(out), optional :: locals(:)
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64), allocatable :: wide(:), found(:)
    integer :: failed
    it = attempt('mpimgr_partition_locate')
    call it%integers(indices, 'indices', wide)
    if (it%ready()) then
      allocate (owners(size(wide, kind=int64)), stat=failed)
      if (failed /= 0) call it%fail('there is no memory for the owners', MPIMGR_ERR_MEMORY)
      if (present(locals)) call allocate_indices(it, found, size(wide, kind=int64))
    end if
    if (it%ready()) it%status = c_partition_locate(partition%handle, wide, size(wide, kind=int64), &
                                                   or_else(index_base, 1), owners, found)
    if (present(locals)) call move_alloc(found, locals)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine free(partition, stat, errmsg)
    class(mpimgr_partition), intent(inout) :: partition
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_partition_free(partition%handle), stat, errmsg)
  end subroutine

end module
