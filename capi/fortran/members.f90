! The caller's arrays as points, and members of derived types, which C reaches by a stride.
module mpimgr_f_members
  use mpimgr_f_support
  implicit none
  private
  public :: member_of, points_in

  ! As C takes them.
  type, public :: strided
    type(c_ptr) :: address = c_null_ptr
    integer(int64) :: count = 0, stride = 0
    integer(int32) :: dimensions = 0
    real(real64), pointer, contiguous :: coordinates(:) => null()  ! Null, so absent, if there are no points.
  end type

contains

  ! The `bytes` that lie `offset` bytes into each element of the array that `a` describes.
  type(strided) function member_of(it, a, bytes, offset) result(member)
    type(attempt), intent(inout) :: it
    type(array), intent(in) :: a
    integer(int64), intent(in) :: bytes
    class(*), intent(in), optional :: offset
    integer(int64) :: skipped
    skipped = it%small(offset, 'offset')
    if (a%count == 0 .or. .not. it%ready()) return
    member%stride = a%bytes / a%count
    if (skipped < 0 .or. skipped + bytes > member%stride) then
      call it%fail('an element of ' // trim(a%name) // ' has ' // text_of(member%stride) // ' bytes, but the member has ' // &
                   text_of(bytes) // ' from the offset ' // text_of(skipped))
      return
    end if
    member%count = a%count
    member%address = transfer(transfer(a%address, 0_c_intptr_t) + skipped, c_null_ptr)
  end function

  ! `a` describes x. That is real64, with a column for each point; or it is of a derived type with `dimensions`
  ! coordinates, which lie `offset` bytes into it.
  type(strided) function points_in(it, x, a, dimensions, offset) result(points)
    type(attempt), intent(inout) :: it
    type(*), intent(in) :: x(..)
    type(array), intent(in) :: a
    class(*), intent(in), optional :: dimensions, offset
    integer(int32) :: width
    call it%expect(a)
    if (.not. it%ready()) return
    if (a%type == MPIMGR_FLOAT64%id .and. (rank(x) == 1 .or. rank(x) == 2) .and. .not. present(offset)) then
      width = 1
      if (rank(x) == 2) width = size(x, 1, int32)
      call it%expect_length('a point', int(width, int64), int(it%small(dimensions, 'dimensions', width), int64))
      points = strided(a%address, size(x, rank(x), int64))
    else if (index(type_text(a%type), 'fortran_') == 1 .and. present(dimensions)) then
      width = it%small(dimensions, 'dimensions')
      points = member_of(it, a, 8_int64 * width, offset)
    else
      call it%fail(trim(a%name) // ' must be real64 with a column for each point, or of a derived type with dimensions given')
      return
    end if
    points%dimensions = width
    if (c_associated(points%address)) call c_f_pointer(points%address, points%coordinates, [1])
  end function

end module
