! Messages between two ranks. c/message.h has the contracts.
!
! Tags are 0 by default when sending. A receive takes any source and any tag by default.
module mpimgr_f_messages
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_queries
  implicit none
  private

  type, public, extends(comm_queries) :: comm_messages
  contains
    procedure :: send => comm_send, recv => comm_recv, sendrecv, probe, iprobe
  end type

contains

  subroutine comm_send(comm, data, destination, tag, type, stat, errmsg)
    class(comm_messages), intent(in) :: comm
    type(*), intent(in), target :: data(..)
    integer(int32), intent(in) :: destination
    integer(int32), intent(in), optional :: tag
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: d
    it = attempt('mpimgr_send')
    d = it%reads(data, 'data', type)
    if (it%ready()) it%status = c_send(comm%handle, d%address, d%count, d%type, destination, or_else(tag, 0))
    call it%finish(stat, errmsg)
  end subroutine

  ! A shorter message leaves the rest of `data` as it was; envelope%count says how much came.
  subroutine comm_recv(comm, data, source, tag, envelope, type, stat, errmsg)
    class(comm_messages), intent(in) :: comm
    type(*), intent(inout), target :: data(..)
    integer(int32), intent(in), optional :: source, tag
    type(c_envelope), intent(out), optional :: envelope
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: d
    it = attempt('mpimgr_recv')
    d = it%writes(data, 'data', type)
    if (it%ready()) it%status = c_recv(comm%handle, d%address, d%count, d%type, &
                                       or_else(source, MPIMGR_ANY_SOURCE), or_else(tag, MPIMGR_ANY_TAG), envelope)
    call it%finish(stat, errmsg)
  end subroutine

  ! A send and a receive at once. Without `send`, recv is sent and then replaced.
  subroutine sendrecv(comm, send, recv, destination, source, send_tag, recv_tag, envelope, type, stat, errmsg)
    class(comm_messages), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    type(*), intent(inout), target :: recv(..)
    integer(int32), intent(in) :: destination
    integer(int32), intent(in), optional :: source, send_tag, recv_tag
    type(c_envelope), intent(out), optional :: envelope
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: s, r
    it = attempt('mpimgr_sendrecv')
    r = it%writes(recv, 'recv', type)
    s = r
    if (present(send)) then
      s = it%reads(send, 'send', type)
      call it%expect(r, type=s%type)
      call it%expect_apart(s, r)
    end if
    if (it%ready()) it%status = c_sendrecv(comm%handle, s%address, s%count, r%address, r%count, r%type, &
                                           destination, or_else(send_tag, 0), or_else(source, MPIMGR_ANY_SOURCE), &
                                           or_else(recv_tag, MPIMGR_ANY_TAG), envelope)
    call it%finish(stat, errmsg)
  end subroutine

  ! Waits for a message and describes it, counted in `type`, but leaves it to be received.
  subroutine probe(comm, type, envelope, source, tag, stat, errmsg)
    class(comm_messages), intent(in) :: comm
    type(mpimgr_type), intent(in) :: type
    type(c_envelope), intent(out) :: envelope
    integer(int32), intent(in), optional :: source, tag
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_probe(comm%handle, type%id, or_else(source, MPIMGR_ANY_SOURCE), or_else(tag, MPIMGR_ANY_TAG), &
                        envelope), stat, errmsg)
  end subroutine

  ! Local. Whether there is such a message now.
  logical function iprobe(comm, type, envelope, source, tag, stat, errmsg)
    class(comm_messages), intent(in) :: comm
    type(mpimgr_type), intent(in) :: type
    type(c_envelope), intent(out), optional :: envelope
    integer(int32), intent(in), optional :: source, tag
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: found
    found = 0
    call report(c_iprobe(comm%handle, type%id, or_else(source, MPIMGR_ANY_SOURCE), or_else(tag, MPIMGR_ANY_TAG), &
                         found, envelope), stat, errmsg)
    iprobe = found /= 0
  end function

end module
