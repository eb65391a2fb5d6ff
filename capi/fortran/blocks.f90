! A matrix cut into a grid of blocks. c/blocks.h has the contracts.
!
! Block (i, j) has the rows of part i and the columns of part j, so i and j count from 0, as ranks do. The
! scatters and gathers are collective set-up calls, in which only the root's blocks are used: others may be null.
module mpimgr_f_blocks
  use, intrinsic :: iso_fortran_env, only: int32
  use mpimgr_f_c
  use mpimgr_f_comm
  use mpimgr_f_csr
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_partitions
  implicit none
  private
  public :: mpimgr_csr_split, mpimgr_blocks_create

  type, public, extends(handled) :: mpimgr_blocks
  contains
    procedure :: rows => block_rows, cols => block_cols, get, join, free
    procedure :: scatter_row, scatter_col, scatter_grid, gather_row, gather_col, gather_grid
  end type

contains

  ! Local. Copies the matrix's entries into blocks, which the caller frees.
  type(mpimgr_blocks) function mpimgr_csr_split(csr, rows, cols, stat, errmsg) result(made)
    type(mpimgr_csr), intent(in) :: csr
    type(mpimgr_partition), intent(in) :: rows, cols
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_csr_split(csr%handle, rows%handle, cols%handle, made%handle), stat, errmsg)
  end function

  ! Local. Empty blocks, to gather into.
  type(mpimgr_blocks) function mpimgr_blocks_create(rows, cols, index_type, value_type, index_base, stat, errmsg) &
      result(made)
    type(mpimgr_partition), intent(in) :: rows, cols
    type(mpimgr_type), intent(in), optional :: index_type, value_type
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_create(rows%handle, cols%handle, index_id(index_type), value_id(value_type), &
                                or_else(index_base, 1), made%handle), stat, errmsg)
  end function

  integer(int32) function block_rows(blocks, stat, errmsg) result(n)
    class(mpimgr_blocks), intent(in) :: blocks
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_blocks_shape(blocks%handle, rows=n), stat, errmsg)
  end function

  integer(int32) function block_cols(blocks, stat, errmsg) result(n)
    class(mpimgr_blocks), intent(in) :: blocks
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_blocks_shape(blocks%handle, cols=n), stat, errmsg)
  end function

  ! Local. `blocks` owns the result.
  type(mpimgr_csr) function get(blocks, i, j, stat, errmsg) result(block)
    class(mpimgr_blocks), intent(in) :: blocks
    integer(int32), intent(in) :: i, j
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_get(blocks%handle, i, j, block%handle), stat, errmsg)
  end function

  ! Local. The whole matrix, which the caller frees.
  type(mpimgr_csr) function join(blocks, stat, errmsg) result(made)
    class(mpimgr_blocks), intent(in) :: blocks
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_join(blocks%handle, made%handle), stat, errmsg)
  end function

  ! Rank j gets a copy of block (i, j), which it frees.
  type(mpimgr_csr) function scatter_row(blocks, comm, i, root, stat, errmsg) result(made)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in) :: i
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_scatter_row(comm%handle, blocks%handle, i, or_else(root, 0), made%handle), stat, errmsg)
  end function

  ! The reverse.
  subroutine gather_row(blocks, comm, block, i, root, stat, errmsg)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_csr), intent(in) :: block
    integer(int32), intent(in) :: i
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_gather_row(comm%handle, block%handle, i, or_else(root, 0), blocks%handle), stat, errmsg)
  end subroutine

  ! Rank i gets a copy of block (i, j), which it frees.
  type(mpimgr_csr) function scatter_col(blocks, comm, j, root, stat, errmsg) result(made)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in) :: j
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_scatter_col(comm%handle, blocks%handle, j, or_else(root, 0), made%handle), stat, errmsg)
  end function

  ! The reverse.
  subroutine gather_col(blocks, comm, block, j, root, stat, errmsg)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_csr), intent(in) :: block
    integer(int32), intent(in) :: j
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_gather_col(comm%handle, block%handle, j, or_else(root, 0), blocks%handle), stat, errmsg)
  end subroutine

  ! Rank i * blocks%cols() + j gets a copy of block (i, j), which it frees.
  type(mpimgr_csr) function scatter_grid(blocks, comm, root, stat, errmsg) result(made)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_scatter_grid(comm%handle, blocks%handle, or_else(root, 0), made%handle), stat, errmsg)
  end function

  ! The reverse.
  subroutine gather_grid(blocks, comm, block, root, stat, errmsg)
    class(mpimgr_blocks), intent(in) :: blocks
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_csr), intent(in) :: block
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_gather_grid(comm%handle, block%handle, or_else(root, 0), blocks%handle), stat, errmsg)
  end subroutine

  subroutine free(blocks, stat, errmsg)
    class(mpimgr_blocks), intent(inout) :: blocks
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_blocks_free(blocks%handle), stat, errmsg)
  end subroutine

end module
