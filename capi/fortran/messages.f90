! Messages between two ranks. c/message.h has the contracts, and shapes.f90 has send and recv.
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
    procedure :: sendrecv, probe, iprobe
  end type

contains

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
    class(*), intent(inout), optional :: errmsg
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
