module result_tests
  use checks
  implicit none
  private
  public :: test_results

contains

  subroutine test_results()
    call arrays_take_the_size_of_what_arrives()
    call derived_types_arrive_in_a_buffer()
    call one_ranks_fault_is_everyones()
  end subroutine

  subroutine arrays_take_the_size_of_what_arrives()
    integer, allocatable :: got(:), on_root(:), sources(:)
    integer(int64), allocatable :: counts(:)
    complex(real64), allocatable :: waves(:)
    logical, allocatable :: flags(:)
    call world%gatherv_alloc(spread(me, 1, me), got, last, counts)
    if (me == last) call check(same(got, staircase()) .and. same(int(counts), upto(0, last)), 'gatherv_alloc')
    if (me /= last) call check(size(got) == 0, 'the other ranks get an empty array')
    call world%allgatherv_alloc(spread(me, 1, me), got)
    call check(same(got, staircase()), 'allgatherv_alloc')
    if (me == last) on_root = upto(1, 2 * ranks)
    call world%scatter_alloc(on_root, got, last)
    call check(same(got, [2 * me + 1, 2 * me + 2]), 'scatter_alloc')
    call world%scatterv_alloc(staircase(), got, upto(0, last), root=last)
    call check(same(got, spread(me, 1, me)), 'scatterv_alloc')
    call world%alltoallv_alloc(staircase(), got, upto(0, last), counts)
    call check(same(got, spread(me, 1, me * ranks)) .and. all(counts == me), 'alltoallv_alloc')
    call world%sparse_exchange([me, 7, 8], got, [right, right], [1, 2], sources, counts)
    call check(same(got, [left, 7, 8]) .and. same(sources, [left, left]) .and. all(counts == [1, 2]), 'sparse')
    call world%sparse_exchange(upto(1, 0), got, upto(1, 0), upto(1, 0), sources)
    call check(size(got) == 0 .and. size(sources) == 0, 'an empty sparse exchange')
    if (me == last) waves = [(1, 2), (3, 4)]
    call world%bcast_alloc(waves, last)
    call check(size(waves) == 2 .and. waves(2) == (3, 4), 'bcast_alloc')
    call world%sendrecv_alloc(spread(.true., 1, me), flags, right, left)
    call check(size(flags) == left .and. all(flags), 'sendrecv_alloc')
  end subroutine

  subroutine derived_types_arrive_in_a_buffer()
    type(mpimgr_buffer), allocatable :: buffer
    type(particle), allocatable :: got(:)
    type(particle) :: p, too_many(ranks + 1)
    p = particle(me, [1, 2])
    call world%allgatherv_alloc(p, buffer)
    allocate (got(buffer%count))
    call buffer%copy_to(got)
    call check(same(got%id, upto(0, last)), 'a buffer of particles')
    call buffer%copy_to(too_many, stat, message)
    call refused('data has')
    call world%scatter_alloc(got, buffer, type=mpimgr_type_of(p))
    call buffer%copy_to(p)
    call check(p%id == me, 'scatter_alloc of particles')
    call world%recv_alloc(buffer, stat=stat, errmsg=message)
    call refused('type is needed')
  end subroutine

  subroutine one_ranks_fault_is_everyones()
    integer, allocatable :: got(:), never(:)
    allocate (got, source=[42])
    if (me == last) call world%allgatherv_alloc(1.0, got, stat=stat, errmsg=message)
    if (me /= last) call world%allgatherv_alloc(1, got, stat=stat, errmsg=message)
    call refused('recv is int32, but must be float32')
    call world%scatterv_alloc([1], got, spread(2, 1, ranks), root=last, stat=stat, errmsg=message)
    call refused('counts(1) is 2 at displacement 0, but send has 1 elements')
    call world%bcast_alloc(never, last, stat, message)
    call refused('data is missing, or is not allocated')
    call check(same(got, [42]), 'a failure leaves recv alone')
  end subroutine

end module
