! The calls that find out how much a rank receives, for any kind of element. c/allocating.h has the contracts.
!
! results.f90 has their public forms. Each function here says whether it has put a result in the room.
module mpimgr_f_allocating
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_queries
  use mpimgr_f_varying
  implicit none
  private
  public :: recv_into, sendrecv_into, bcast_into, scatter_into, scatterv_into, gatherv_into, allgatherv_into
  public :: alltoallv_into, sparse_exchange_into, concatenate_text

  ! Holds an allocatable array while C fills it.
  type, public, abstract :: any_room
    type(mpimgr_type) :: type  ! Zero at first if any will do.
  contains
    procedure(make_room), deferred :: make
  end type

  abstract interface
    ! Allocates, and returns the stat. `address` stays null if there are no elements.
    integer function make_room(room, count, address)
      import
      class(any_room), intent(inout), target :: room
      integer(int64), intent(in) :: count
      type(c_ptr), intent(inout) :: address
    end function
  end interface

  ! The allocator's context.
  type :: receiver
    class(any_room), pointer :: room => null()
    type(c_allocator) :: allocator
    logical :: called = .false.
  end type

contains

  integer(c_int32_t) function allocate_room(count, data, context) bind(c, name='') result(status)
    integer(c_int64_t), value :: count
    type(c_ptr), intent(out) :: data
    type(c_ptr), value :: context
    type(receiver), pointer :: to
    call c_f_pointer(context, to)
    to%called = .true.
    data = c_null_ptr
    status = merge(MPIMGR_OK, MPIMGR_ERR_MEMORY, to%room%make(count, data) == 0)
  end function

  ! The type is the one named, or else the room's, or else that of what is sent; all three must agree.
  subroutine prepare(it, to, room, send, type)
    type(attempt), intent(inout) :: it
    type(receiver), intent(out), target :: to
    class(any_room), intent(inout), target :: room
    type(array), intent(in) :: send
    type(mpimgr_type), intent(in), optional :: type
    integer(int32) :: wanted
    to%room => room
    to%allocator%allocate = c_funloc(allocate_room)
    to%allocator%context = c_loc(to)
    wanted = send%type
    if (present(type)) wanted = type%id
    if (room%type%id == 0) room%type%id = wanted
    if (room%type%id == 0) call it%fail('type is needed to receive into a buffer')
    if (wanted /= 0) call it%expect(array(type=room%type%id, name='recv'), type=wanted)
  end subroutine

  ! A rank that receives nothing by the nature of the call gets an empty array.
  logical function delivered(it, to, stat, errmsg)
    type(attempt), intent(inout) :: it
    type(receiver), intent(inout), target :: to
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(c_ptr) :: unused
    if (it%ready() .and. .not. to%called) then
      if (allocate_room(0_int64, unused, c_loc(to)) /= MPIMGR_OK) call it%fail('out of memory', MPIMGR_ERR_MEMORY)
    end if
    delivered = it%ready()
    call it%finish(stat, errmsg)
  end function

  ! One zero a rank.
  subroutine make_counts(it, comm, counts)
    type(attempt), intent(inout) :: it
    class(comm_queries), intent(in) :: comm
    integer(int64), allocatable, intent(out) :: counts(:)
    integer(int32) :: me
    integer(int64) :: ranks
    call locate(it, comm, me, ranks)
    allocate (counts(ranks), source=0_int64)
  end subroutine

  logical function recv_into(comm, room, source, tag, envelope, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in), optional :: source, tag
    type(c_envelope), intent(out), optional :: envelope
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    it = attempt('mpimgr_recv_alloc')
    call prepare(it, to, room, array(), type)
    if (it%ready()) it%status = c_recv_alloc(comm%handle, room%type%id, or_else(source, MPIMGR_ANY_SOURCE), &
                                             or_else(tag, MPIMGR_ANY_TAG), envelope, to%allocator)
    done = delivered(it, to, stat, errmsg)
  end function

  logical function sendrecv_into(comm, send, room, destination, source, send_tag, recv_tag, envelope, &
                                 type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in) :: destination
    integer(int32), intent(in), optional :: source, send_tag, recv_tag
    type(c_envelope), intent(out), optional :: envelope
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    it = attempt('mpimgr_sendrecv_alloc')
    s = it%reads(send, 'send', type)
    call prepare(it, to, room, s, type)
    if (it%ready()) then
      it%status = c_sendrecv_alloc(comm%handle, s%address, s%count, s%type, destination, or_else(send_tag, 0), &
                                   or_else(source, MPIMGR_ANY_SOURCE), or_else(recv_tag, MPIMGR_ANY_TAG), &
                                   envelope, to%allocator)
    end if
    done = delivered(it, to, stat, errmsg)
  end function

  ! What the root sends; elsewhere, nothing.
  type(array) function on_root(it, comm, send, name, root, ranks, type) result(s)
    type(attempt), intent(inout) :: it
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    character(*), intent(in) :: name
    integer(int32), intent(in), optional :: root
    integer(int64), intent(out) :: ranks
    type(mpimgr_type), intent(in), optional :: type
    integer(int32) :: me
    call locate(it, comm, me, ranks)
    if (me /= or_else(root, 0)) return
    s = it%reads(send, name, type)
    call it%expect(s)
  end function

  logical function bcast_into(comm, data, room, root, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target, optional :: data(..)
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in), optional :: root
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    integer(int64) :: ranks
    it = attempt('mpimgr_bcast_alloc')
    s = on_root(it, comm, data, 'data', root, ranks)
    call prepare(it, to, room, s)
    if (it%agreed(comm%handle)) then
      it%status = c_bcast_alloc(comm%handle, s%address, s%count, room%type%id, or_else(root, 0), to%allocator)
    end if
    done = delivered(it, to, stat, errmsg)
    if (s%type /= 0) done = .false.
  end function

  logical function scatter_into(comm, send, room, root, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    integer(int64) :: ranks
    it = attempt('mpimgr_scatter_alloc')
    s = on_root(it, comm, send, 'send', root, ranks, type)
    call prepare(it, to, room, s, type)
    if (it%agreed(comm%handle)) then
      it%status = c_scatter_alloc(comm%handle, s%address, s%count, room%type%id, or_else(root, 0), to%allocator)
    end if
    done = delivered(it, to, stat, errmsg)
  end function

  logical function scatterv_into(comm, send, room, counts, displacements, root, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target, optional :: send(..)
    class(any_room), intent(inout), target :: room
    type(*), intent(in), target, optional :: counts(..), displacements(..)
    integer(int32), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    type(shares) :: from
    integer(int64) :: ranks
    it = attempt('mpimgr_scatterv_alloc')
    s = on_root(it, comm, send, 'send', root, ranks, type)
    if (s%type /= 0) call read_shares(it, s, ranks, '', counts, displacements, from)
    call prepare(it, to, room, s, type)
    if (it%agreed(comm%handle)) then
      it%status = c_scatterv_alloc(comm%handle, s%address, from%counts, from%displacements, room%type%id, &
                                   or_else(root, 0), to%allocator)
    end if
    done = delivered(it, to, stat, errmsg)
  end function

  logical function gatherv_into(comm, send, room, root, counts, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in), optional :: root
    integer(int64), allocatable, intent(out), optional :: counts(:)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    integer(int64), allocatable :: found(:)
    it = attempt('mpimgr_gatherv_alloc')
    s = it%reads(send, 'send', type)
    call prepare(it, to, room, s, type)
    if (present(counts)) call make_counts(it, comm, found)
    if (it%agreed(comm%handle)) then
      it%status = c_gatherv_alloc(comm%handle, s%address, s%count, s%type, or_else(root, 0), found, to%allocator)
    end if
    if (present(counts)) call move_alloc(found, counts)
    done = delivered(it, to, stat, errmsg)
  end function

  logical function allgatherv_into(comm, send, room, counts, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    integer(int64), allocatable, intent(out), optional :: counts(:)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    integer(int64), allocatable :: found(:)
    it = attempt('mpimgr_allgatherv_alloc')
    s = it%reads(send, 'send', type)
    call prepare(it, to, room, s, type)
    if (present(counts)) call make_counts(it, comm, found)
    if (it%agreed(comm%handle)) then
      it%status = c_allgatherv_alloc(comm%handle, s%address, s%count, s%type, found, to%allocator)
    end if
    if (present(counts)) call move_alloc(found, counts)
    done = delivered(it, to, stat, errmsg)
  end function

  logical function alltoallv_into(comm, send, room, send_counts, recv_counts, send_displacements, &
                                  type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    type(*), intent(in), target :: send_counts(..)
    integer(int64), allocatable, intent(out), optional :: recv_counts(:)
    type(*), intent(in), target, optional :: send_displacements(..)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    type(shares) :: from
    integer(int64), allocatable :: found(:)
    it = attempt('mpimgr_alltoallv_alloc')
    s = it%reads(send, 'send', type)
    call make_counts(it, comm, found)
    call read_shares(it, s, size(found, kind=int64), 'send_', send_counts, send_displacements, from)
    call prepare(it, to, room, s, type)
    if (it%agreed(comm%handle)) then
      it%status = c_alltoallv_alloc(comm%handle, s%address, from%counts, from%displacements, s%type, found, &
                                    to%allocator)
    end if
    if (present(recv_counts)) call move_alloc(found, recv_counts)
    done = delivered(it, to, stat, errmsg)
  end function

  logical function sparse_exchange_into(comm, send, room, destinations, send_counts, sources, recv_counts, &
                                        type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    integer(int32), intent(in) :: destinations(:)
    type(*), intent(in), target :: send_counts(..)
    integer(int32), allocatable, intent(out), optional :: sources(:)
    integer(int64), allocatable, intent(out), optional :: recv_counts(:)
    type(mpimgr_type), intent(in), optional :: type
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    type(shares) :: from
    type(c_ptr), allocatable :: pieces(:)
    type(c_ptr) :: senders, lengths, address
    integer(int32), pointer :: narrow(:)
    integer(int64), pointer :: wide(:)
    integer(int64) :: messages
    it = attempt('mpimgr_sparse_exchange')
    messages = size(destinations, kind=int64)
    s = it%reads(send, 'send', type)
    call read_shares(it, s, messages, 'send_', send_counts, found=from)
    call prepare(it, to, room, s, type)
    senders = c_null_ptr
    lengths = c_null_ptr
    if (it%agreed(comm%handle)) then
      pieces = starts(s, from%counts)
      it%status = c_sparse_exchange(comm%handle, messages, destinations, pieces, from%counts, s%type, senders, &
                                    lengths, to%allocator)
    end if
    if (it%ready()) then
      call it%absorb(c_buffer_data(senders, address, messages))
      call c_f_pointer(address, narrow, [messages])
      if (present(sources)) sources = narrow
      call it%absorb(c_buffer_data(lengths, address, messages))
      call c_f_pointer(address, wide, [messages])
      if (present(recv_counts)) recv_counts = wide
      call it%absorb(c_buffer_free(senders))
      call it%absorb(c_buffer_free(lengths))
    end if
    done = delivered(it, to, stat, errmsg)
  end function

  ! Where each of the pieces that lie end to end in `whole` starts.
  function starts(whole, counts)
    type(array), intent(in) :: whole
    integer(int64), intent(in) :: counts(:)
    type(c_ptr) :: starts(size(counts))
    integer(int8), pointer :: bytes(:)
    integer(int64) :: k, before
    starts = c_null_ptr
    if (whole%count == 0) return
    call c_f_pointer(whole%address, bytes, [whole%bytes])
    before = 0
    do k = 1, size(counts, kind=int64)
      if (counts(k) > 0) starts(k) = c_loc(bytes(before * (whole%bytes / whole%count) + 1))
      before = before + counts(k)
    end do
  end function

  function concatenate_text(comm, text, stat, errmsg) result(joined)
    class(comm_queries), intent(in) :: comm
    character(*), intent(in), target :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: joined
    type(attempt) :: it
    type(array) :: s
    type(c_ptr) :: buffer, address
    integer(int64) :: length
    it = attempt('mpimgr_concatenate')
    s = it%borrows(text, 'text')
    joined = ''
    it%status = c_concatenate(comm%handle, s%address, s%count, buffer)
    if (it%ready()) then
      call it%absorb(c_buffer_data(buffer, address, length))
      joined = f_text(address, length)
      call it%absorb(c_buffer_free(buffer))
    end if
    call it%finish(stat, errmsg)
  end function

end module
