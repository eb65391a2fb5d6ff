! Nonblocking operations. c/request.h has the contracts.
!
! Each is the blocking call of that name, as a function that gives a request. Its arrays are used where they
! lie, so they must be contiguous. Even those that it only reads are intent(inout): that makes the compiler
! refuse an expression, whose value would be gone before it was sent.
module mpimgr_f_requests
  use mpimgr_f_collectives
  use mpimgr_f_support
  use mpimgr_f_varying
  implicit none
  private
  public :: mpimgr_wait_all, mpimgr_wait_any, mpimgr_test_all, mpimgr_test_any

  ! It becomes null when it completes.
  type, public, extends(handled) :: mpimgr_request
  contains
    !wrap wait(request, envelope?)
    !wrap test(request, envelope?) result(done)
    !wrap free(request)
  end type

  type, public, extends(comm_varying) :: comm_requests
  contains
    !wrap isend(comm, data, destination, tag=0, type?) result(out) with strings
    !wrap irecv(comm, data, source=MPIMGR_ANY_SOURCE, tag=MPIMGR_ANY_TAG, type?) result(out) with strings
    !wrap ibarrier(comm) result(out)
    !wrap ibcast(comm, data, root=0, type?) result(out) with strings
    !wrap ireduce(comm, data:recv, op, root=0, from:send?, type?) result(out) checks match_from(it, from, data)
    !wrap iallreduce(comm, data:recv, op, from:send?, type?) result(out) checks match_from(it, from, data)
    !wrap igather(comm, send?, recv?, root=0, type?) result(out) &
    !     checks match_rooted(it, comm, send, recv, root) with strings
    !wrap iscatter(comm, send?, recv?, root=0, type?) result(out) &
    !     checks match_rooted(it, comm, recv, send, root) with strings
    !wrap iallgather(comm, send?, recv, type?) result(out) &
    !     checks match_all(it, comm, send, recv, each=.false.) with strings
    !wrap ialltoall(comm, send?, recv, type?) result(out) &
    !     checks match_all(it, comm, send, recv, each=.true.) with strings
  end type

contains

  ! Waits until all complete, even if some fail, and reports the first failure.
  subroutine mpimgr_wait_all(requests, envelopes, stat, errmsg)
    type(mpimgr_request), intent(inout) :: requests(:)
    type(c_envelope), intent(out), optional :: envelopes(:)
    class(*), intent(inout), optional :: stat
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
    class(*), intent(inout) :: index
    type(c_envelope), intent(out), optional :: envelope
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call complete_one(.true., requests, index, envelope, stat, errmsg)
  end subroutine

  ! Whether all have completed. Only then does it do what mpimgr_wait_all does.
  function mpimgr_test_all(requests, envelopes, stat, errmsg) result(done)
    type(mpimgr_request), intent(inout) :: requests(:)
    type(c_envelope), intent(out), optional :: envelopes(:)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical :: done
    type(attempt) :: it
    type(c_ptr), allocatable :: handles(:)
    integer(int64) :: n
    integer(int32) :: flag
    it = attempt('mpimgr_test_all')
    n = size(requests, kind=int64)
    if (present(envelopes)) call it%expect_length('envelopes', size(envelopes, kind=int64), n)
    allocate (handles(n))
    handles(:) = requests%handle
    flag = 0
    if (it%ready()) it%status = c_test_all(handles, n, flag, envelopes)
    requests%handle = handles
    done = flag /= 0
    call it%finish(stat, errmsg)
  end function

  ! mpimgr_wait_any without waiting: `index` is 0 if no request that is not null has completed.
  subroutine mpimgr_test_any(requests, index, envelope, stat, errmsg)
    type(mpimgr_request), intent(inout) :: requests(:)
    class(*), intent(inout) :: index
    type(c_envelope), intent(out), optional :: envelope
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call complete_one(.false., requests, index, envelope, stat, errmsg)
  end subroutine

  subroutine complete_one(waiting, requests, index, envelope, stat, errmsg)
    logical, intent(in) :: waiting
    type(mpimgr_request), intent(inout) :: requests(:)
    class(*), intent(inout) :: index
    type(c_envelope), intent(out), optional :: envelope
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handles(:)
    type(attempt) :: it
    integer(int64) :: place
    it = attempt(merge('mpimgr_wait_any', 'mpimgr_test_any', waiting))
    allocate (handles(size(requests)))
    handles(:) = requests%handle
    place = -1
    if (waiting) then
      it%status = c_wait_any(handles, size(handles, kind=int64), place, envelope)
    else
      it%status = c_test_any(handles, size(handles, kind=int64), place, envelope)
    end if
    requests%handle = handles
    call it%put(int(place + 1, int32), index, 'index')
    call it%finish(stat, errmsg)
  end subroutine

end module
