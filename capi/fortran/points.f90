! A rank for each point, and moving items to their ranks. c/migration.h has the contracts.
module mpimgr_f_points
  use mpimgr_f_allocating
  use mpimgr_f_members
  use mpimgr_f_queries
  use mpimgr_f_receivers
  use mpimgr_f_rooms
  use mpimgr_f_support
  implicit none
  private

  type, public, extends(comm_allocating) :: comm_points
  contains
    procedure :: balance_points, balance_strided_points
    ! Sends send(k) to the rank destinations(k). The allocatable `recv` is replaced by what arrives.
    !wrap migrate by kind
  end type

contains

  ! Collective set-up. Point k lies at coordinates(:, k), and gets the rank destinations(k).
  subroutine balance_points(comm, coordinates, destinations, weights, stat, errmsg)
    class(comm_points), intent(in) :: comm
    real(real64), intent(in), target :: coordinates(:, :)
    integer(int32), allocatable, intent(out) :: destinations(:)
    real(real64), intent(in), target, optional :: weights(:)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: places, masses
    real(real64), pointer, contiguous :: packed_places(:), packed_masses(:)
    integer(int64) :: points
    it = attempt('mpimgr_balance_points')
    points = size(coordinates, 2, kind=int64)
    places = it%reads(coordinates, 'coordinates')
    if (present(weights)) then
      masses = it%reads(weights, 'weights')
      call it%expect(masses, points)
    end if
    call it%make(destinations, points, 'the destinations')
    nullify (packed_places, packed_masses)  ! A null pointer is an absent argument, which C sees as NULL.
    if (places%count > 0) call c_f_pointer(places%address, packed_places, [places%count])
    if (masses%count > 0) call c_f_pointer(masses%address, packed_masses, [masses%count])
    if (it%agreed(comm%handle)) then
      it%status = c_balance_points(comm%handle, size(coordinates, 1, kind=int32), packed_places, packed_masses, &
                                   points, destinations)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The same for items of a derived type, whose `dimensions` coordinates of kind real64 lie `offset`
  ! bytes into each, by default first.
  subroutine balance_strided_points(comm, items, dimensions, destinations, weights, offset, stat, errmsg)
    class(comm_points), intent(in) :: comm
    type(*), intent(in), target :: items(..)
    class(*), intent(in) :: dimensions
    integer(int32), allocatable, intent(out) :: destinations(:)
    real(real64), intent(in), optional, contiguous :: weights(:)
    class(*), intent(in), optional :: offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    it = attempt('mpimgr_balance_strided_points')
    a = it%reads(items, 'items')
    p = points_in(it, items, a, dimensions, offset)
    if (present(weights)) call it%expect_length('weights', size(weights, kind=int64), p%count)
    call it%make(destinations, p%count, 'the destinations')
    if (it%agreed(comm%handle)) then
      it%status = c_balance_strided_points(comm%handle, p%dimensions, p%coordinates, p%count, p%stride, weights, &
                                           destinations)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  logical function migrate_into(comm, send, room, destinations, type, stat, errmsg) result(done)
    class(comm_queries), intent(in) :: comm
    type(*), intent(in), target :: send(..)
    class(any_room), intent(inout), target :: room
    type(*), intent(in), target :: destinations(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(receiver), target :: to
    type(array) :: s
    integer(int32), allocatable :: ranks(:)
    it = attempt('mpimgr_migrate')
    call it%integers(destinations, 'destinations', ranks)
    s = it%reads(send, 'send', type)
    call it%expect(s, size(ranks, kind=int64))
    call prepare(it, to, room, s, type)
    if (it%agreed(comm%handle)) then
      it%status = c_migrate(comm%handle, s%address, s%count, s%type, ranks, to%allocator)
    end if
    done = delivered(it, to, stat, errmsg)
  end function

end module
