! Blocking collectives in which every rank has an equal share, and exact sums. c/collective.h and c/exact.h
! have the contracts. A root is rank 0 by default. shapes.f90 has bcast and same_on_all_ranks.
module mpimgr_f_collectives
  use mpimgr_f_attempts
  use mpimgr_f_builtins
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_messages
  use mpimgr_f_queries
  implicit none
  private
  public :: match_from, match_rooted, match_all

  type, public, extends(comm_messages) :: comm_collectives
  contains
    procedure :: barrier, reduce, allreduce, allreduce_loc, scan => comm_scan, exscan, reduce_scatter
    procedure :: gather, scatter, allgather, alltoall, agree
    procedure :: exact_sum, exact_dot, exact_allreduce
  end type

contains

  ! A reduction's input is `from` if that is given, and otherwise its result.
  subroutine match_from(it, from, data)
    type(attempt), intent(inout) :: it
    type(array), intent(inout) :: from
    type(array), intent(in) :: data
    if (from%type == 0) then
      from = data
    else
      call it%expect(from, data%count, data%type)
      if (.not. c_associated(from%address, data%address)) call it%expect_apart(from, data)
    end if
  end subroutine

  ! Each rank has a part, and the root the whole. A root without a part works in place.
  subroutine match_rooted(it, comm, part, whole, root)
    type(attempt), intent(inout) :: it
    class(comm_queries), intent(in) :: comm
    type(array), intent(inout) :: part, whole
    integer(int32), intent(in) :: root
    integer(int32) :: me
    integer(int64) :: ranks
    call locate(it, comm, me, ranks)
    if (me == root) then
      call match_shares(it, part, whole, ranks)
    else
      call it%expect(part)
      whole = array()
    end if
  end subroutine

  ! Every rank has the whole; `send` is one share, or the whole too if `each`, and then becomes one share.
  subroutine match_all(it, comm, send, recv, each)
    type(attempt), intent(inout) :: it
    class(comm_queries), intent(in) :: comm
    type(array), intent(inout) :: send
    type(array), intent(in) :: recv
    logical, intent(in) :: each
    integer(int32) :: me
    integer(int64) :: ranks
    call locate(it, comm, me, ranks)
    if (each .and. send%type /= 0) then
      call it%expect(recv, send%count)
      call expect_shares(it, send, ranks)
      send%count = send%count / ranks
    end if
    call match_shares(it, send, recv, ranks)
  end subroutine

  subroutine match_shares(it, part, whole, ranks)
    type(attempt), intent(inout) :: it
    type(array), intent(inout) :: part
    type(array), intent(in) :: whole
    integer(int64), intent(in) :: ranks
    if (part%type == 0) then
      call expect_shares(it, whole, ranks)
      part = whole
      part%count = whole%count / ranks
    else
      call it%expect(whole, part%count * ranks, part%type)
      call it%expect_apart(part, whole)
    end if
  end subroutine

  subroutine expect_shares(it, whole, ranks)
    type(attempt), intent(inout) :: it
    type(array), intent(in) :: whole
    integer(int64), intent(in) :: ranks
    call it%expect(whole)
    if (mod(whole%count, ranks) == 0) return
    call it%fail(trim(whole%name) // ' has ' // text_of(whole%count) // ' elements, which ' // text_of(ranks) // &
                 ' ranks cannot share equally')
  end subroutine

  subroutine barrier(comm, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_barrier(comm%handle), stat, errmsg)
  end subroutine

  ! The root's `data` becomes the combination of all ranks' `from`, or else of their `data`.
  subroutine reduce(comm, data, op, root, from, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    integer(int32), intent(in), optional :: root
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, d
    it = attempt('mpimgr_reduce')
    d = it%writes(data, 'data', type, op)
    s = it%reads(from, 'from', type, op)
    call match_from(it, s, d)
    if (it%ready_for(comm%handle)) then
      it%status = c_reduce(comm%handle, s%address, d%address, d%count, d%type, op%id, or_else(root, 0))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  subroutine combine(name, c_call, comm, data, op, from, type, stat, errmsg)
    character(*), intent(in) :: name
    procedure(c_allreduce) :: c_call
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, d
    it%name = name
    d = it%writes(data, 'data', type, op)
    s = it%reads(from, 'from', type, op)
    call match_from(it, s, d)
    if (it%ready_for(comm%handle)) it%status = c_call(comm%handle, s%address, d%address, d%count, d%type, op%id)
    call it%finish(stat, errmsg)
  end subroutine

  ! As reduce, with the result on every rank.
  subroutine allreduce(comm, data, op, from, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    call combine('mpimgr_allreduce', c_allreduce, comm, data, op, from, type, stat, errmsg)
  end subroutine

  ! Rank r gets the combination of ranks 0 to r.
  subroutine comm_scan(comm, data, op, from, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    call combine('mpimgr_scan', c_scan, comm, data, op, from, type, stat, errmsg)
  end subroutine

  ! Rank r gets the combination of ranks 0 to r - 1, and rank 0 the op's identity.
  subroutine exscan(comm, data, op, from, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    call combine('mpimgr_exscan', c_exscan, comm, data, op, from, type, stat, errmsg)
  end subroutine

  ! The least (MPIMGR_MINLOC) or greatest (MPIMGR_MAXLOC) of one value a rank, with the index that goes with it.
  subroutine allreduce_loc(comm, value, index, op, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: value(..)
    class(*), intent(inout) :: index
    type(mpimgr_op), intent(in) :: op
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: v
    integer(int64), target :: pair(2)
    integer(int8), pointer :: own(:), paired(:)
    type(c_ptr) :: address
    it = attempt('mpimgr_allreduce')
    v = it%writes(value, 'value')
    call it%expect(v, 1_int64)
    if (v%type > MPIMGR_FLOAT64%id) call it%fail('value is not an integer or a real of at most 64 bits')
    pair = [0_int64, it%number(index, 'index')]
    if (it%ready_for(comm%handle)) then
      call c_f_pointer(v%address, own, [v%bytes])
      address = c_loc(pair)
      call c_f_pointer(address, paired, [v%bytes])
      paired = own
      it%status = c_allreduce(comm%handle, address, address, 1_int64, v%type + MPIMGR_LOC, op%id)
      own = paired
      select type (index)
      type is (integer(int32))
        index = int(pair(2), int32)
      type is (integer(int64))
        index = pair(2)
      end select
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Combines the ranks' `send`, and gives rank r the r-th share of the result.
  subroutine reduce_scatter(comm, send, recv, op, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    type(*), intent(inout), target :: recv(..)
    type(mpimgr_op), intent(in) :: op
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_reduce_scatter')
    s = it%reads(send, 'send', type, op)
    r = it%writes(recv, 'recv', type, op)
    call match_all(it, comm, r, s, each=.false.)
    if (it%ready_for(comm%handle)) then
      it%status = c_reduce_scatter(comm%handle, s%address, r%address, r%count, r%type, op%id)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! `recv` is used on the root only. A root without `send` has its share in place already.
  subroutine gather(comm, send, recv, root, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    type(*), intent(inout), target, optional :: recv(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_gather')
    s = it%reads(send, 'send', type)
    r = it%writes(recv, 'recv', type)
    call match_rooted(it, comm, s, r, or_else(root, 0))
    if (it%ready_for(comm%handle)) then
      it%status = c_gather(comm%handle, s%address, r%address, s%count, s%type, or_else(root, 0))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! `send` is used on the root only. A root without `recv` leaves its share where it is.
  subroutine scatter(comm, send, recv, root, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    type(*), intent(inout), target, optional :: recv(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_scatter')
    s = it%reads(send, 'send', type)
    r = it%writes(recv, 'recv', type)
    call match_rooted(it, comm, r, s, or_else(root, 0))
    if (it%ready_for(comm%handle)) then
      it%status = c_scatter(comm%handle, s%address, r%address, r%count, r%type, or_else(root, 0))
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! A gather to every rank. It is in place if all leave `send` out.
  subroutine allgather(comm, send, recv, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    type(*), intent(inout), target :: recv(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_allgather')
    s = it%reads(send, 'send', type)
    r = it%writes(recv, 'recv', type)
    call match_all(it, comm, s, r, each=.false.)
    if (it%ready_for(comm%handle)) it%status = c_allgather(comm%handle, s%address, r%address, s%count, s%type)
    call it%finish(stat, errmsg)
  end subroutine

  ! The j-th share of rank i becomes the i-th of rank j. It is in place if all leave `send` out.
  subroutine alltoall(comm, send, recv, type, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    type(*), intent(inout), target :: recv(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_alltoall')
    s = it%reads(send, 'send', type)
    r = it%writes(recv, 'recv', type)
    call match_all(it, comm, s, r, each=.true.)
    if (it%ready_for(comm%handle)) it%status = c_alltoall(comm%handle, s%address, r%address, s%count, s%type)
    call it%finish(stat, errmsg)
  end subroutine

  ! Makes one rank's failure everyone's: all get the status and message of the lowest rank whose status is not 0.
  subroutine agree(comm, status, message, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    integer, value :: status
    character(*), intent(in), optional :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable :: text(:)
    if (status /= MPIMGR_OK) call optional_text(message, text)
    call report(c_agree(comm%handle, int(status, int32), text), stat, errmsg)
  end subroutine

  ! The correctly rounded sum of every rank's values, in one value of their kind.
  subroutine exact_sum(comm, values, sum, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target :: values(..)
    type(*), intent(inout), target :: sum(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: v, s
    it = attempt('mpimgr_exact_sum')
    v = it%reads(values, 'values')
    s = it%writes(sum, 'sum')
    call it%expect(s, 1_int64, v%type)
    if (it%ready_for(comm%handle)) it%status = c_exact_sum(comm%handle, v%address, v%count, v%type, s%address)
    call it%finish(stat, errmsg)
  end subroutine

  ! The correctly rounded sum of conjg(x) * y over every rank's elements.
  subroutine exact_dot(comm, x, y, dot, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(in), target :: x(..), y(..)
    type(*), intent(inout), target :: dot(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a, b, d
    it = attempt('mpimgr_exact_dot')
    a = it%reads(x, 'x')
    b = it%reads(y, 'y')
    d = it%writes(dot, 'dot')
    call it%expect(b, a%count, a%type)
    call it%expect(d, 1_int64, a%type)
    if (it%ready_for(comm%handle)) then
      it%status = c_exact_dot(comm%handle, a%address, b%address, a%count, a%type, d%address)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! An allreduce whose sums are correctly rounded.
  subroutine exact_allreduce(comm, data, from, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(*), intent(in), target, optional :: from(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, d
    it = attempt('mpimgr_exact_allreduce')
    d = it%writes(data, 'data')
    s = it%reads(from, 'from')
    call match_from(it, s, d)
    if (it%ready_for(comm%handle)) it%status = c_exact_allreduce(comm%handle, s%address, d%address, d%count, d%type)
    call it%finish(stat, errmsg)
  end subroutine

end module
