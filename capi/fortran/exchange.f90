! A reusable plan that copies owned values to ghosts, or combines ghosts back. c/exchange.h has the contracts.
module mpimgr_f_exchange
  use mpimgr_f_comm
  use mpimgr_f_members
  use mpimgr_f_partitions
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_exchange_from_points

  !wrap mpimgr_exchange_create(comm, owners, ghosts, index_base=1) result(out)

  type, public, extends(handled) :: mpimgr_exchange
  contains
    !wrap comm(exchange) result(out)
    !wrap owned_size(exchange) result(owned) calls mpimgr_exchange_sizes
    !wrap ghost_size(exchange) result(ghosts) calls mpimgr_exchange_sizes
    procedure :: copy, copy_points, reduce, exact_sum
    ! Starts a copy, which `end` completes. The arrays are contiguous variables, as for nonblocking calls.
    !wrap begin_copy(exchange, owned, ghosts, type?) checks match_plan(it, exchange, owned, ghosts)
    ! Starts a reduce in the same way.
    !wrap begin_reduce(exchange, ghosts, owned, op, type?) checks match_plan(it, exchange, owned, ghosts)
    !wrap begin_exact_sum(exchange, ghosts, owned, type?) checks match_plan(it, exchange, owned, ghosts)
    !wrap end(exchange)
    !wrap cancel(exchange)
    !wrap free(exchange)
  end type

contains

  ! Collective set-up. The ghosts are the other ranks' points, and any periodic images, within `cutoff` of one of this
  ! rank's; ghosts(:, k) becomes the position of each. The points are real64, with a column for each, or are of a
  ! derived type with `dimensions` coordinates that lie `offset` bytes into it, by default first.
  type(mpimgr_exchange) function mpimgr_exchange_from_points(comm, points, cutoff, ghosts, periods, dimensions, offset, &
                                                             stat, errmsg) result(made)
    type(mpimgr_comm), intent(in) :: comm
    type(*), intent(in), target :: points(..)
    real(real64), intent(in) :: cutoff
    real(real64), allocatable, intent(out) :: ghosts(:, :)
    real(real64), intent(in), optional, contiguous :: periods(:)
    class(*), intent(in), optional :: dimensions, offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    integer(int64) :: count
    integer :: failed
    it = attempt('mpimgr_exchange_from_points')
    a = it%reads(points, 'points')
    p = points_in(it, points, a, dimensions, offset)
    if (present(periods)) call it%expect_length('periods', size(periods, kind=int64), int(p%dimensions, int64))
    if (it%agreed(comm%handle)) then
      call it%absorb(c_exchange_from_points(comm%handle, p%dimensions, p%coordinates, p%count, p%stride, cutoff, periods, &
                                            made%handle))
    end if
    if (it%ready()) then
      call it%absorb(c_exchange_sizes(made%handle, ghosts=count))
      allocate (ghosts(p%dimensions, count), stat=failed)
      if (failed /= 0) call it%fail('there is no memory for the ghosts', MPIMGR_ERR_MEMORY)
      if (it%agreed(comm%handle)) then
        call it%absorb(c_exchange_copy_points(made%handle, p%dimensions, p%coordinates, p%stride, ghosts, 0_int64))
      end if
      if (.not. it%ready()) failed = c_exchange_free(made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! Collective. For a plan from points: sets ghosts(:, k) to its owner's present position, shifted as its image is.
  subroutine copy_points(plan, points, ghosts, offset, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    type(*), intent(in), target :: points(..)
    real(real64), intent(inout), contiguous :: ghosts(:, :)
    class(*), intent(in), optional :: offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    integer(int64) :: owned_count, ghost_count
    it = attempt('mpimgr_exchange_copy_points')
    call it%absorb(c_exchange_sizes(plan%handle, owned_count, ghost_count))
    a = it%reads(points, 'points')
    p = points_in(it, points, a, size(ghosts, 1, int32), offset)
    call it%expect_length('points', p%count, owned_count)
    call it%expect_length('a row of ghosts', size(ghosts, 2, int64), ghost_count)
    if (it%ready_to_start(plan%handle, c_exchange_comm)) then
      it%status = c_exchange_copy_points(plan%handle, p%dimensions, p%coordinates, p%stride, ghosts, 0_int64)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  subroutine match_plan(it, plan, owned, ghosts)
    type(attempt), intent(inout) :: it
    class(mpimgr_exchange), intent(in) :: plan
    type(array), intent(in) :: owned, ghosts
    integer(int64) :: owned_count, ghost_count
    call it%absorb(c_exchange_sizes(plan%handle, owned_count, ghost_count))
    call it%expect(owned, owned_count)
    call it%expect(ghosts, ghost_count, owned%type)
    call it%expect_apart(owned, ghosts)
  end subroutine

  ! Collective. Sets ghosts(k) to the owner's value of the k-th ghost index.
  subroutine copy(plan, owned, ghosts, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    type(*), intent(in), target :: owned(..)
    type(*), intent(inout), target :: ghosts(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_copy')
    o = it%reads(owned, 'owned', type)
    g = it%writes(ghosts, 'ghosts', type)
    call match_plan(it, plan, o, g)
    if (it%ready_to_start(plan%handle, c_exchange_comm)) then
      it%status = c_exchange_begin_copy(plan%handle, o%address, g%address, o%type)
    end if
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
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_reduce')
    g = it%reads(ghosts, 'ghosts', type, op)
    o = it%writes(owned, 'owned', type, op)
    call match_plan(it, plan, o, g)
    if (it%ready_to_start(plan%handle, c_exchange_comm)) then
      it%status = c_exchange_begin_reduce(plan%handle, g%address, o%address, o%type, op%id)
    end if
    if (it%ready()) it%status = c_exchange_end(plan%handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective. Adds every ghost to its owner's value with one rounding, so that the order does not matter.
  subroutine exact_sum(plan, ghosts, owned, type, stat, errmsg)
    class(mpimgr_exchange), intent(in) :: plan
    type(*), intent(in), target :: ghosts(..)
    type(*), intent(inout), target :: owned(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: o, g
    it = attempt('mpimgr_exchange_exact_sum')
    g = it%reads(ghosts, 'ghosts', type)
    o = it%writes(owned, 'owned', type)
    call match_plan(it, plan, o, g)
    if (it%ready_to_start(plan%handle, c_exchange_comm)) then
      it%status = c_exchange_begin_exact_sum(plan%handle, g%address, o%address, o%type)
    end if
    if (it%ready()) it%status = c_exchange_end(plan%handle)
    call it%finish(stat, errmsg)
  end subroutine

end module
