! A reusable plan that copies owned values to ghosts, or combines ghosts back. c/exchange.h has the contracts.
module mpimgr_f_exchange
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_comm
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_partitions
  implicit none
  private
  public :: mpimgr_exchange_create

  type, public, extends(handled) :: mpimgr_exchange
  contains
    procedure :: comm => exchange_comm, owned_size, ghost_size, copy, reduce, begin_copy, begin_reduce
    procedure :: end => exchange_end, free
  end type

contains

  ! Collective set-up. `ghosts` holds the global indices that this rank wants, counted from 1 by default.
  type(mpimgr_exchange) function mpimgr_exchange_create(comm, owners, ghosts, index_base, stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_partition), intent(in) :: owners
    type(*), intent(in), target :: ghosts(..)
    integer(int32), intent(in), optional :: index_base
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64), allocatable :: wide(:)
    it = attempt('mpimgr_exchange_create')
    call it%integers(ghosts, 'ghosts', wide)
    if (it%agreed(comm%handle)) then
      it%status = c_exchange_create(comm%handle, owners%handle, wide, size(wide, kind=int64), &
                                    or_else(index_base, 1), made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! Local. Another handle to the plan's communicator, which the caller frees.
  type(mpimgr_comm) function exchange_comm(plan, stat, errmsg) result(made)
    class(mpimgr_exchange), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_exchange_comm(plan%handle, made%handle), stat, errmsg)
  end function

  integer(int64) function owned_size(plan, stat, errmsg) result(n)
    class(mpimgr_exchange), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_exchange_sizes(plan%handle, owned=n), stat, errmsg)
  end function

  integer(int64) function ghost_size(plan, stat, errmsg) result(n)
    class(mpimgr_exchange), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    n = 0
    call report(c_exchange_sizes(plan%handle, ghosts=n), stat, errmsg)
  end function

  ! Begins a reduction if there is an op, and otherwise a copy.
  subroutine begin(it, plan, owned, ghosts, op)
    type(attempt), intent(inout) :: it
    class(mpimgr_exchange), intent(in) :: plan
    type(array), intent(in) :: owned, ghosts
    type(mpimgr_op), intent(in), optional :: op
    type(mpimgr_comm) :: comm
    integer(int64) :: owned_count, ghost_count
    integer :: ignored
    call it%absorb(c_exchange_sizes(plan%handle, owned_count, ghost_count))
    call it%expect(owned, owned_count)
    call it%expect(ghosts, ghost_count, owned%type)
    call it%expect_apart(owned, ghosts)
    if (.not. it%ready()) comm = plan%comm(ignored)
    if (.not. it%ready_to_start(comm%handle)) then
      call comm%free(ignored)
    else if (present(op)) then
      it%status = c_exchange_begin_reduce(plan%handle, ghosts%address, owned%address, owned%type, op%id)
    else
      it%status = c_exchange_begin_copy(plan%handle, owned%address, ghosts%address, owned%type)
    end if
  end subroutine

  ! Collective. Sets ghosts(k) to the owner's value of the k-th ghost index.
  subroutine copy(plan, owned, ghosts, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    type(*), intent(in), target :: owned(..)
    type(*), intent(inout), target :: ghosts(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_copy')
    o = it%reads(owned, 'owned', type)
    g = it%writes(ghosts, 'ghosts', type)
    call begin(it, plan, o, g)
    if (it%ready()) it%status = c_exchange_end(plan%handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective. Combines every ghost into its owner's value.
  subroutine reduce(plan, ghosts, owned, op, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    type(*), intent(in), target :: ghosts(..)
    type(*), intent(inout), target :: owned(..)
    type(mpimgr_op), intent(in) :: op
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_reduce')
    g = it%reads(ghosts, 'ghosts', type, op)
    o = it%writes(owned, 'owned', type, op)
    call begin(it, plan, o, g, op)
    if (it%ready()) it%status = c_exchange_end(plan%handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! Starts a copy, which `end` completes. The arrays are contiguous variables, as in requests.f90.
  subroutine begin_copy(plan, owned, ghosts, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    class(*), intent(inout), asynchronous, target :: owned(..), ghosts(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_begin_copy')
    o = it%borrows(owned, 'owned', type)
    g = it%borrows(ghosts, 'ghosts', type)
    call begin(it, plan, o, g)
    call it%finish(stat, errmsg)
  end subroutine

  ! Starts a reduce in the same way.
  subroutine begin_reduce(plan, ghosts, owned, op, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    class(*), intent(inout), asynchronous, target :: ghosts(..), owned(..)
    type(mpimgr_op), intent(in) :: op
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_begin_reduce')
    g = it%borrows(ghosts, 'ghosts', type, op)
    o = it%borrows(owned, 'owned', type, op)
    call begin(it, plan, o, g, op)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine exchange_end(plan, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_exchange_end(plan%handle), stat, errmsg)
  end subroutine

  subroutine free(plan, stat, errmsg)
    class(mpimgr_exchange), intent(inout) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_exchange_free(plan%handle), stat, errmsg)
  end subroutine

end module
