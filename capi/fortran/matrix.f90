! A sparse matrix spread over ranks: making one, and what it holds. c/matrix.h and c/file.h have the contracts.
!
! The calls that make one are collective set-up, and share C's options: `strategy`, `reproducible`, and the
! partitions `row_owners` and `col_owners`. Indices count from index_base, by default 1. The caller frees the
! matrices, partitions and communicators that these functions give.
module mpimgr_f_matrix
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_comm
  use mpimgr_f_constants
  use mpimgr_f_csr
  use mpimgr_f_errors
  use mpimgr_f_files
  use mpimgr_f_ids
  use mpimgr_f_partitions
  use mpimgr_f_vectors
  implicit none
  private
  public :: mpimgr_matrix_scatter, mpimgr_matrix_from_rows, mpimgr_matrix_assemble, mpimgr_matrix_load

  type, public, extends(matrix_vectors) :: mpimgr_matrix
  contains
    procedure :: info => matrix_info, rows => matrix_rows, cols => matrix_cols, local_rows, local_cols
    procedure :: comm => matrix_comm, partition, owned
    procedure :: repartition, update, gather, local_csr, split_csr, write => matrix_write, free
  end type

  type, public :: mpimgr_matrix_info
    integer(int64) :: rows = 0, cols = 0, entries = 0, local_rows = 0, local_cols = 0, local_entries = 0
    integer(int64) :: halo = 0, volume = 0, bytes = 0
    real(real64) :: imbalance = 0
    integer(int32) :: neighbours = 0
    type(mpimgr_type) :: value_type
    character(:), allocatable :: format
  end type

contains

  type(c_matrix_options) function options_of(it, strategy, reproducible, row_owners, col_owners) result(options)
    type(attempt), intent(inout) :: it
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    options%rows = handle_of(it, row_owners, 'row_owners')
    options%cols = handle_of(it, col_owners, 'col_owners')
    options%strategy = or_else(strategy, MPIMGR_PARTITION_ROWS)
    options%reproducible = flag(reproducible)
  end function

  ! Spreads the root's matrix; on the other ranks `csr` may be null.
  type(mpimgr_matrix) function mpimgr_matrix_scatter(comm, csr, root, strategy, reproducible, row_owners, col_owners, &
                                                     stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_csr), intent(in) :: csr
    integer(int32), intent(in), optional :: root
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    it = attempt('mpimgr_matrix_scatter')
    options = options_of(it, strategy, reproducible, row_owners, col_owners)
    if (it%agreed(comm%handle)) then
      it%status = c_matrix_scatter(comm%handle, csr%handle, or_else(root, 0), options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! From each rank's own rows, with global columns.
  type(mpimgr_matrix) function mpimgr_matrix_from_rows(comm, csr, strategy, reproducible, row_owners, col_owners, &
                                                       stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_csr), intent(in) :: csr
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    it = attempt('mpimgr_matrix_from_rows')
    options = options_of(it, strategy, reproducible, row_owners, col_owners)
    if (it%agreed(comm%handle)) it%status = c_matrix_from_rows(comm%handle, csr%handle, options, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! From triplets that any rank gives for any row; those at one position are summed.
  type(mpimgr_matrix) function mpimgr_matrix_assemble(comm, rows, cols, row_indices, col_indices, values, &
      index_base, strategy, reproducible, row_owners, col_owners, stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    class(*), intent(in) :: rows, cols
    type(*), intent(in), target :: row_indices(..), col_indices(..), values(..)
    integer(int32), intent(in), optional :: index_base
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    type(array) :: i, j, v
    integer(int64) :: m, n
    it = attempt('mpimgr_matrix_assemble')
    m = it%number(rows, 'rows')
    n = it%number(cols, 'cols')
    call read_triplets(it, row_indices, col_indices, values, i, j, v)
    options = options_of(it, strategy, reproducible, row_owners, col_owners)
    if (it%agreed(comm%handle)) then
      it%status = c_matrix_assemble(comm%handle, m, n, v%count, i%address, j%address, v%address, i%type, v%type, &
                                    or_else(index_base, 1), options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! From a Matrix Market file, of which each rank reads a part. Values are MPIMGR_FLOAT64 by default.
  type(mpimgr_matrix) function mpimgr_matrix_load(comm, path, value_type, &
      strategy, reproducible, row_owners, col_owners, progress, stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(mpimgr_type), intent(in), optional :: value_type
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    procedure(mpimgr_progress_function), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    type(reading), target :: how
    it = attempt('mpimgr_matrix_load')
    options = options_of(it, strategy, reproducible, row_owners, col_owners)
    call prepare_reading(how, progress)
    if (it%agreed(comm%handle)) then
      it%status = c_matrix_load(comm%handle, c_text(path), value_id(value_type), options, how%options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! The same matrix, spread in another way.
  type(mpimgr_matrix) function repartition(a, strategy, reproducible, row_owners, col_owners, stat, errmsg) &
      result(made)
    class(mpimgr_matrix), intent(in) :: a
    integer(int32), intent(in), optional :: strategy
    logical, intent(in), optional :: reproducible
    type(mpimgr_partition), intent(in), optional :: row_owners, col_owners
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    it = attempt('mpimgr_matrix_repartition')
    options = options_of(it, strategy, reproducible, row_owners, col_owners)
    if (agreed(it, a)) it%status = c_matrix_repartition(a%handle, options, made%handle)
    call it%finish(stat, errmsg)
  end function

  ! Local. Sizes, balance and storage.
  type(mpimgr_matrix_info) function matrix_info(a, stat, errmsg) result(info)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_info) :: c
    call report(c_matrix_get_info(a%handle, c), stat, errmsg)
    info = mpimgr_matrix_info(c%rows, c%cols, c%entries, c%local_rows, c%local_cols, c%local_entries, c%halo, &
                              c%volume, c%bytes, c%imbalance, c%neighbours, mpimgr_type(c%value_type))
    info%format = f_text(c%format)
  end function

  integer(int64) function matrix_rows(a, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_info) :: c
    call report(c_matrix_get_info(a%handle, c), stat, errmsg)
    matrix_rows = c%rows
  end function

  integer(int64) function matrix_cols(a, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_info) :: c
    call report(c_matrix_get_info(a%handle, c), stat, errmsg)
    matrix_cols = c%cols
  end function

  integer(int64) function local_rows(a, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_info) :: c
    call report(c_matrix_get_info(a%handle, c), stat, errmsg)
    local_rows = c%local_rows
  end function

  integer(int64) function local_cols(a, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_info) :: c
    call report(c_matrix_get_info(a%handle, c), stat, errmsg)
    local_cols = c%local_cols
  end function

  ! Local. Another handle to the matrix's communicator.
  type(mpimgr_comm) function matrix_comm(a, stat, errmsg) result(made)
    class(mpimgr_matrix), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_comm(a%handle, made%handle), stat, errmsg)
  end function

  ! Local. Who owns that side, by default MPIMGR_ROWS.
  type(mpimgr_partition) function partition(a, side, stat, errmsg) result(made)
    class(mpimgr_matrix), intent(in) :: a
    integer(int32), intent(in), optional :: side
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_partition(a%handle, side_of(side), made%handle), stat, errmsg)
  end function

  ! Local. The global index of each element of this rank's vector on that side.
  function owned(a, side, index_base, stat, errmsg) result(indices)
    class(mpimgr_matrix), intent(in) :: a
    integer(int32), intent(in), optional :: side, index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), allocatable :: indices(:)
    type(attempt) :: it
    type(c_matrix_info) :: info
    call start(it, 'mpimgr_matrix_owned', a, info)
    call allocate_indices(it, indices, merge(info%local_cols, info%local_rows, side_of(side) == MPIMGR_COLS))
    if (it%ready()) it%status = c_matrix_owned(a%handle, side_of(side), or_else(index_base, 1), indices)
    call it%finish(stat, errmsg)
  end function

  ! Collective set-up. New values for this rank's entries, in the order of local_csr.
  subroutine update(a, values, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    type(*), intent(in), target :: values(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_info) :: info
    type(array) :: v
    call start(it, 'mpimgr_matrix_update', a, info)
    v = it%reads(values, 'values')
    call it%expect(v, info%local_entries, info%value_type)
    if (agreed(it, a)) it%status = c_matrix_update(a%handle, v%address, v%count)
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The whole matrix on the root, and a null one elsewhere.
  type(mpimgr_csr) function gather(a, root, index_type, index_base, stat, errmsg) result(made)
    class(mpimgr_matrix), intent(in) :: a
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: index_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_gather(a%handle, index_id(index_type), or_else(index_base, 1), or_else(root, 0), &
                                made%handle), stat, errmsg)
  end function

  ! Local. A copy of this rank's entries, with global columns.
  type(mpimgr_csr) function local_csr(a, index_type, index_base, stat, errmsg) result(made)
    class(mpimgr_matrix), intent(in) :: a
    type(mpimgr_type), intent(in), optional :: index_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_local_csr(a%handle, index_id(index_type), or_else(index_base, 1), made%handle), stat, errmsg)
  end function

  ! Local. The owned rows as the pair that PETSc takes, which counts from 0 in Fortran too.
  subroutine split_csr(a, diagonal, off_diagonal, index_type, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    type(mpimgr_csr), intent(out) :: diagonal, off_diagonal
    type(mpimgr_type), intent(in), optional :: index_type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_split_csr(a%handle, index_id(index_type), diagonal%handle, off_diagonal%handle), &
                stat, errmsg)
  end subroutine

  ! Collective set-up. Writes a Matrix Market file.
  subroutine matrix_write(a, path, stat, errmsg)
    class(mpimgr_matrix), intent(in) :: a
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_write(a%handle, c_text(path)), stat, errmsg)
  end subroutine

  subroutine free(a, stat, errmsg)
    class(mpimgr_matrix), intent(inout) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_matrix_free(a%handle), stat, errmsg)
  end subroutine

end module
