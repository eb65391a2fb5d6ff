module message_tests
  use, intrinsic :: iso_fortran_env, only: compiler_version
  use checks
  implicit none
  private
  public :: test_messages

contains

  subroutine test_messages()
    call messages_carry_sections()
    call requests_use_arrays_where_they_lie()
    call requests_refuse_what_would_be_a_temporary()
    call nonblocking_collectives_match_blocking_ones()
  end subroutine

  subroutine messages_carry_sections()
    integer :: a(6, 2), got(8), x
    type(mpimgr_envelope) :: envelope
    a = reshape(upto(1, 12), [6, 2])
    got = 0
    call world%sendrecv(a(1:6:2, :), got, right, left, send_tag=4, envelope=envelope)
    call check(same(got, [1, 3, 5, 7, 9, 11, 0, 0]), 'a(1:6:2, :) sends the odd numbers')
    call check(envelope%count == 6 .and. envelope%source == left .and. envelope%tag == 4, 'the envelope')
    x = me
    call world%sendrecv(recv=x, destination=right, source=left)
    call check(x == left, 'sendrecv in place')
    got = me
    call world%swap(got(::2), last - me)
    call check(all(got(::2) == last - me) .and. all(got(2::2) == me), 'a section is swapped')
    if (ranks > 1 .and. me == last) then
      call world%send([7, 8], 0, tag=1)
      call world%send(got, 0, tag=2)
    else if (ranks > 1 .and. me == 0) then
      call world%probe(MPIMGR_INT32, envelope, tag=1)
      call check(envelope%count == 2, 'probe')
      call check(world%iprobe(MPIMGR_INT32, tag=1), 'iprobe finds it')
      call check(.not. world%iprobe(MPIMGR_INT32, tag=9), 'iprobe finds no other')
      call world%recv(a(1:6:2, 1), tag=1)
      call check(same(a(:, 1), [7, 2, 8, 4, 5, 6]), 'a short message leaves the rest of a section')
      call world%recv(a(1:6:2, 2), last, 2, stat=stat, errmsg=message)
      call refused('mpimgr_recv', MPIMGR_ERR_TRUNCATED)
    end if
    call world%barrier()
  end subroutine

  subroutine requests_use_arrays_where_they_lie()
    integer, asynchronous :: grid(3, 4)
    character(4), asynchronous :: words(2), word
    type(particle), asynchronous :: p(2), q(2)
    type(mpimgr_request) :: requests(4)
    type(mpimgr_envelope) :: envelopes(4)
    integer :: which
    grid = me; word = repeat(achar(65 + me), 4); words = '----'; p = particle(me, [1, 2])
    requests(1) = world%irecv(grid(:, 1), left, 1)
    requests(2) = world%irecv(words, left, 2)
    requests(3) = world%isend(grid(:, 4), right, 1)
    requests(4) = world%isend(word, right, 2)
    call mpimgr_wait_all(requests, envelopes)
    call check(all(grid(:, 1) == left) .and. all(grid(:, 2) == me), 'a column arrives')
    call check(words(1) == repeat(achar(65 + left), 4) .and. words(2) == '----', 'a string arrives')
    call check(all(requests%is_null()) .and. all(envelopes(1:2)%count == [3, 4]), 'wait_all')
    requests(3) = world%irecv(q, left, 3)
    call world%send(p, right, 3)
    call mpimgr_wait_any(requests, which)
    call check(which == 3 .and. all(q%id == left), 'wait_any counts from 1')
    call mpimgr_wait_any(requests, which)
    call check(which == 0, 'wait_any gives 0 for none')
    requests(1) = world%irecv(q, left, 99)
    call check(.not. requests(1)%test(), 'test does not wait')
    call mpimgr_test_any(requests, which)
    call check(which == 0, 'test_any gives 0 for none')
    call check(.not. mpimgr_test_all(requests), 'test_all does not wait')
    requests(2) = world%irecv(words, MPIMGR_NO_RANK)
    call mpimgr_test_any(requests, which)
    call check(which == 2, 'test_any counts from 1')
    call check(mpimgr_test_all(requests(2:)), 'null requests are complete')
    call requests(1)%free()
    call check(requests(1)%test(), 'a null request is complete')
  end subroutine

  subroutine requests_refuse_what_would_be_a_temporary()
    integer, asynchronous :: a(6, 2)
    type(particle), asynchronous, target :: p(3)
    type :: cell
      type(particle) :: first
      integer :: count
    end type
    type(cell), asynchronous, target :: cells(2)
    integer, asynchronous :: from_zero(0:2)
    type(particle), pointer :: firsts(:)
    integer, pointer :: ids(:)
    type(mpimgr_request) :: request
    ids => p%id
    request = world%isend(a(1:6:2, :), right, stat=stat, errmsg=message)
    call refused('mpimgr_isend: data is not contiguous')
    request = world%irecv(p(::2), left, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    request = world%irecv(p%id, left, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    request = world%irecv(cells%first, left, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    request = world%irecv(ids, left, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    firsts => cells%first
    request = world%isend(firsts, right, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    call refuse_a_pointer(firsts)
    associate (named => cells%first)
      request = world%isend(named, right, stat=stat, errmsg=message)
      call refused('data is not contiguous')
    end associate
    ! Bounds that start at 0 mark gfortran's temporaries, but not a variable.
    from_zero = me
    request = world%iallreduce(from_zero, MPIMGR_MAX)
    call request%wait()
    call check(all(from_zero == last), 'an array that is counted from 0')
    request = world%iallreduce(a(6:1:-1, 1), MPIMGR_SUM, stat=stat, errmsg=message)
    call refused('data is not contiguous')
    call check(request%is_null(), 'a refused call gives a null request')
  end subroutine

  ! Here the compiler cannot see what the pointer is aimed at.
  subroutine refuse_a_pointer(strided)
    type(particle), pointer, intent(in) :: strided(:)
    type(mpimgr_request) :: request
    request = world%isend(strided, right, stat=stat, errmsg=message)
    call refused('data is not contiguous')
  end subroutine

  subroutine nonblocking_collectives_match_blocking_ones()
    integer, asynchronous :: own, sent, total, most, share, everyone(ranks), outgoing(ranks), incoming(ranks)
    integer, allocatable, asynchronous :: gathered(:), dealt(:)
    logical, asynchronous :: flags(2)
    type(mpimgr_request) :: requests(9)
    own = me; sent = me; most = me; outgoing = 100 * me + upto(0, last); flags = [me == 0, .false.]
    if (me == last) allocate (gathered(ranks), dealt(ranks), source=upto(1, ranks))
    requests(1) = world%ibarrier()
    requests(2) = world%ibcast(sent, last)
    requests(3) = world%iallreduce(total, MPIMGR_SUM, from=own)
    requests(4) = world%ireduce(most, MPIMGR_MAX)
    requests(5) = world%igather(own, gathered, last)
    requests(6) = world%iscatter(dealt, share, last)
    requests(7) = world%iallgather(own, everyone)
    requests(8) = world%ialltoall(outgoing, incoming)
    requests(9) = world%iallreduce(flags, MPIMGR_LOR)
    call requests(1)%wait()
    call mpimgr_wait_all(requests)
    call check(same([sent, total, most, share], [last, ranks * last / 2, merge(last, me, me == 0), me + 1]), 'scalars')
    call check(same(everyone, upto(0, last)) .and. same(incoming, 100 * upto(0, last) + me), 'arrays')
    call check(all(flags .eqv. [.true., .false.]), 'logicals')
    if (me == last) call check(same(gathered, upto(0, last)), 'igather')
  end subroutine

end module
