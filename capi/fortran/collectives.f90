! Blocking collectives in which every rank has an equal share, and exact sums. c/collective.h and c/exact.h
! have the contracts.
module mpimgr_f_collectives
  use mpimgr_f_layouts, only: describe, layout
  use mpimgr_f_messages
  use mpimgr_f_queries
  use mpimgr_f_support
  implicit none
  private
  public :: match_from, match_rooted, match_all

  type, public, extends(comm_messages) :: comm_collectives
  contains
    !wrap barrier(comm)
    !wrap bcast(comm, data, root=0, type?) by rank
    ! The root's `data` becomes the combination of all ranks' `from`, or else of their `data`.
    !wrap reduce(comm, data:recv, op, root=0, from:send?, type?) checks match_from(it, from, data)
    ! As reduce, with the result on every rank.
    !wrap allreduce(comm, data:recv, op, from:send?, type?) unless reduced_scalar checks match_from(it, from, data)
    !wrap scan(comm, data:recv, op, from:send?, type?) checks match_from(it, from, data)
    !wrap exscan(comm, data:recv, op, from:send?, type?) checks match_from(it, from, data)
    !wrap reduce_scatter(comm, send, recv, op, type?) checks match_all(it, comm, recv, send, each=.false.)
    ! `recv` is used on the root only. A root without `send` has its share in place already.
    !wrap gather(comm, send?, recv?, root=0, type?) checks match_rooted(it, comm, send, recv, root) with strings
    ! `send` is used on the root only. A root without `recv` leaves its share where it is.
    !wrap scatter(comm, send?, recv?, root=0, type?) checks match_rooted(it, comm, recv, send, root) with strings
    ! A gather to every rank. It is in place if all leave `send` out.
    !wrap allgather(comm, send?, recv, type?) checks match_all(it, comm, send, recv, each=.false.) with strings
    ! The j-th share of rank i becomes the i-th of rank j. It is in place if all leave `send` out.
    !wrap alltoall(comm, send?, recv, type?) checks match_all(it, comm, send, recv, each=.true.) with strings
    !wrap same_on_all_ranks(comm, data, type?) result(same) by rank
    !wrap exact_sum(comm, values, sum)
    !wrap exact_dot(comm, x, y, dot)
    !wrap exact_allreduce(comm, data:recv, from:send?) checks match_from(it, from, data)
    procedure :: allreduce_loc, agree
  end type

contains

  ! Makes the allreduce of one number, for which the general checks would cost several times as much as MPI.
  logical function reduced_scalar(comm, data, op, from, type, stat, errmsg) result(done)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    type(mpimgr_op), intent(in) :: op
    type(*), intent(in), target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat, errmsg
    type(layout) :: output, input
    type(c_ptr) :: send
    integer(int32) :: status
    done = .false.
    if (rank(data) /= 0 .or. present(type) .or. op%type%id /= 0) return
    call describe(data, output)
    if (output%type == 0 .or. output%element_bytes < 0) return
    send = output%address
    if (present(from)) then
      if (rank(from) /= 0) return
      call describe(from, input)
      if (input%type /= output%type) return
      send = input%address
    end if
    status = c_allreduce(comm%handle, send, output%address, 1_int64, output%type, op%id)
    if (status /= MPIMGR_OK .or. present(stat) .or. present(errmsg)) call report(status, stat, errmsg)
    done = .true.
  end function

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
    ! The size of an array has confirmed the other's.
    if (part%is_single_string .and. whole%is_single_string) call it%expect_plain_strings(part, whole)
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

  ! The least (MPIMGR_MINLOC) or greatest (MPIMGR_MAXLOC) of one value a rank, with the index that goes with it.
  subroutine allreduce_loc(comm, value, index, op, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    type(*), intent(inout), target :: value(..)
    class(*), intent(inout) :: index
    type(mpimgr_op), intent(in) :: op
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: v
    integer(int64), target :: pair(2)
    integer(int8), pointer :: own(:), paired(:)
    type(c_ptr) :: address
    it = attempt('mpimgr_allreduce_loc')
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

  ! Makes one rank's failure everyone's: all get the status and message of the lowest rank whose status is not 0.
  subroutine agree(comm, status, message, stat, errmsg)
    class(comm_collectives), intent(in) :: comm
    class(*), intent(in) :: status
    character(*), intent(in), optional :: message
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    character(kind=c_char), allocatable :: text(:)
    integer(int32) :: mine, agreed
    it = attempt('mpimgr_agree')
    mine = it%small(status, 'status')
    if (mine /= MPIMGR_OK) call optional_text(message, text)
    if (.not. it%ready()) then
      mine = it%status
      call optional_text(it%fault, text)
    end if
    agreed = c_agree(comm%handle, mine, text)
    if (agreed == MPIMGR_OK) then
      call report(agreed, stat)
    else
      ! Not `report`, which would rewrite positions in the caller's own text.
      call report_text(agreed, f_text(c_last_error()), stat, errmsg)
    end if
  end subroutine

end module
