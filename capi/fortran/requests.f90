! Nonblocking operations. c/request.h has the contracts.
!
! Each is the blocking call of that name, as a function that gives a request. Its arrays are used where they
! lie, so they must be contiguous. Even those that it only reads are intent(inout): that makes the compiler
! refuse an expression, whose value would be gone before it was sent.
module mpimgr_f_requests
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_collectives
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_varying
  implicit none
  private
  public :: mpimgr_wait_all, mpimgr_wait_any

  ! It becomes null when it completes.
  type, public, extends(handled) :: mpimgr_request
  contains
    procedure :: wait => request_wait, test => request_test, free => request_free
  end type

  type, public, extends(comm_varying) :: comm_requests
  contains
    procedure :: isend, irecv, ibarrier, ibcast, ireduce, iallreduce, igather, iscatter, iallgather, ialltoall
  end type

contains

  type(mpimgr_request) function isend(comm, data, destination, tag, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target :: data(..)
    integer(int32), intent(in) :: destination
    integer(int32), intent(in), optional :: tag
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: d
    it = attempt('mpimgr_isend')
    d = it%borrows(data, 'data', type)
    if (it%ready()) then
      it%status = c_isend(comm%handle, d%address, d%count, d%type, destination, or_else(tag, 0), request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function irecv(comm, data, source, tag, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target :: data(..)
    integer(int32), intent(in), optional :: source, tag
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: d
    it = attempt('mpimgr_irecv')
    d = it%borrows(data, 'data', type)
    if (it%ready()) then
      it%status = c_irecv(comm%handle, d%address, d%count, d%type, or_else(source, MPIMGR_ANY_SOURCE), &
                          or_else(tag, MPIMGR_ANY_TAG), request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function ibarrier(comm, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_ibarrier(comm%handle, request%handle), stat, errmsg)
  end function

  type(mpimgr_request) function ibcast(comm, data, root, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target :: data(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: d
    it = attempt('mpimgr_ibcast')
    d = it%borrows(data, 'data', type)
    if (it%ready_to_start(comm%handle)) then
      it%status = c_ibcast(comm%handle, d%address, d%count, d%type, or_else(root, 0), request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function ireduce(comm, data, op, root, from, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target :: data(..)
    type(mpimgr_op), intent(in) :: op
    integer(int32), intent(in), optional :: root
    class(*), intent(inout), asynchronous, target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, d
    it = attempt('mpimgr_ireduce')
    d = it%borrows(data, 'data', type, op)
    s = it%borrows(from, 'from', type, op)
    call match_from(it, s, d)
    if (it%ready_to_start(comm%handle)) then
      it%status = c_ireduce(comm%handle, s%address, d%address, d%count, d%type, op%id, or_else(root, 0), &
                            request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function iallreduce(comm, data, op, from, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target :: data(..)
    type(mpimgr_op), intent(in) :: op
    class(*), intent(inout), asynchronous, target, optional :: from(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, d
    it = attempt('mpimgr_iallreduce')
    d = it%borrows(data, 'data', type, op)
    s = it%borrows(from, 'from', type, op)
    call match_from(it, s, d)
    if (it%ready_to_start(comm%handle)) then
      it%status = c_iallreduce(comm%handle, s%address, d%address, d%count, d%type, op%id, request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function igather(comm, send, recv, root, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target, optional :: send(..), recv(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_igather')
    s = it%borrows(send, 'send', type)
    r = it%borrows(recv, 'recv', type)
    call match_rooted(it, comm, s, r, or_else(root, 0))
    if (it%ready_to_start(comm%handle)) then
      it%status = c_igather(comm%handle, s%address, r%address, s%count, s%type, or_else(root, 0), request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function iscatter(comm, send, recv, root, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target, optional :: send(..), recv(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_iscatter')
    s = it%borrows(send, 'send', type)
    r = it%borrows(recv, 'recv', type)
    call match_rooted(it, comm, r, s, or_else(root, 0))
    if (it%ready_to_start(comm%handle)) then
      it%status = c_iscatter(comm%handle, s%address, r%address, r%count, r%type, or_else(root, 0), request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function iallgather(comm, send, recv, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target, optional :: send(..)
    class(*), intent(inout), asynchronous, target :: recv(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_iallgather')
    s = it%borrows(send, 'send', type)
    r = it%borrows(recv, 'recv', type)
    call match_all(it, comm, s, r, each=.false.)
    if (it%ready_to_start(comm%handle)) then
      it%status = c_iallgather(comm%handle, s%address, r%address, s%count, s%type, request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  type(mpimgr_request) function ialltoall(comm, send, recv, type, stat, errmsg) result(request)
    class(comm_requests), intent(in) :: comm
    class(*), intent(inout), asynchronous, target, optional :: send(..)
    class(*), intent(inout), asynchronous, target :: recv(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_ialltoall')
    s = it%borrows(send, 'send', type)
    r = it%borrows(recv, 'recv', type)
    call match_all(it, comm, s, r, each=.true.)
    if (it%ready_to_start(comm%handle)) then
      it%status = c_ialltoall(comm%handle, s%address, r%address, s%count, s%type, request%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  subroutine request_wait(request, envelope, stat, errmsg)
    class(mpimgr_request), intent(inout) :: request
    type(c_envelope), intent(out), optional :: envelope
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_wait(request%handle, envelope), stat, errmsg)
  end subroutine

  ! Local. Whether the request has completed.
  logical function request_test(request, envelope, stat, errmsg)
    class(mpimgr_request), intent(inout) :: request
    type(c_envelope), intent(out), optional :: envelope
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: done
    done = 0
    call report(c_test(request%handle, done, envelope), stat, errmsg)
    request_test = done /= 0
  end function

  ! Local. Gives up on the request.
  subroutine request_free(request, stat, errmsg)
    class(mpimgr_request), intent(inout) :: request
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_request_free(request%handle), stat, errmsg)
  end subroutine

  ! Waits until all complete, even if some fail, and reports the first failure.
  subroutine mpimgr_wait_all(requests, envelopes, stat, errmsg)
    type(mpimgr_request), intent(inout) :: requests(:)
    type(c_envelope), intent(out), optional :: envelopes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_ptr), allocatable :: handles(:)
    integer(int64) :: n
    it = attempt('mpimgr_wait_all')
    n = size(requests, kind=int64)
    if (present(envelopes)) call it%expect_length('envelopes', size(envelopes, kind=int64), n)
    allocate (handles(n))
    handles(:) = requests%handle
    if (it%ready()) it%status = c_wait_all(handles, n, envelopes)
    requests%handle = handles
    call it%finish(stat, errmsg)
  end subroutine

  ! Waits until one completes. `index` is its place, counted from 1, or 0 if all were null.
  subroutine mpimgr_wait_any(requests, index, envelope, stat, errmsg)
    type(mpimgr_request), intent(inout) :: requests(:)
    integer, intent(out) :: index
    type(c_envelope), intent(out), optional :: envelope
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handles(:)
    integer(int64) :: place
    allocate (handles(size(requests)))
    handles(:) = requests%handle
    place = -1
    call report(c_wait_any(handles, size(handles, kind=int64), place, envelope), stat, errmsg)
    requests%handle = handles
    index = int(place) + 1
  end subroutine

end module
