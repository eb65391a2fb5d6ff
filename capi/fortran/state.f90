! Checkpoints: named fields and numbers in one VTKHDF file. c/checkpoint.h has the contracts, and a domain has the calls
! for grids. Points are real64, with a column for each; or they are of a derived type with `dimensions` coordinates,
! which lie `offset` bytes into it, by default first.
module mpimgr_f_state
  use mpimgr_f_comm
  use mpimgr_f_members
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_points_save, mpimgr_points_load, mpimgr_mesh_save

  !wrap mpimgr_state_create() result(out)
  ! How many points this rank gets if the file's are spread evenly.
  !wrap mpimgr_points_count(comm, path) result(count)

  type, public, extends(handled) :: mpimgr_state
  contains
    procedure :: add_field
    !wrap set_integer(state, name, value)
    !wrap set_real(state, name, value)
    !wrap get_integer(state, name) result(value)
    !wrap get_real(state, name) result(value)
    !wrap free(state)
  end type

contains

  ! Local. Lists a contiguous variable with the target attribute, which must stay where it is. An item is `components`
  ! numbers, as in v(components, :, :). Of a derived type, it is the member of that `type` at `offset` bytes.
  subroutine add_field(state, name, data, components, domain, on_cells, type, offset, stat, errmsg)
    class(mpimgr_state), intent(in) :: state
    character(*), intent(in) :: name
    class(*), intent(inout), target :: data(..)
    class(*), intent(in), optional :: components
    class(handled), intent(in), optional :: domain
    class(*), intent(in), optional :: on_cells
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(in), optional :: offset
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: items
    type(c_field_options) :: options
    integer(int64) :: width, bytes
    integer(int32) :: item
    it = attempt('mpimgr_state_add_field')
    width = it%small(components, 'components', 1)
    item = 0
    bytes = 0
    if (present(offset)) then
      a = it%borrows(data, 'data')
      if (.not. present(type)) call it%fail('offset is given, but type is not')
      if (it%ready()) call it%absorb(c_type_array(type%id, width, out=item))
      if (it%ready()) call it%absorb(c_type_size(item, bytes))
      items = member_of(it, a, bytes, offset)
    else
      a = it%borrows(data, 'data', type)
      if (it%ready()) call it%absorb(c_type_array(a%type, width, out=item))
      if (it%ready()) items = strided(a%address, a%count / width)
      call it%expect(a, items%count * width)
    end if
    options%stride = items%stride
    options%on_cells = it%switch(on_cells, 'on_cells')
    if (present(domain)) options%domain = it%given(domain%handle, 'domain')
    if (it%ready()) call it%absorb(c_state_add_field(state%handle, c_text(name), items%address, items%count, item, options))
    call it%absorb(c_type_free(item))
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. Writes each rank's particles after those of the rank before.
  subroutine mpimgr_points_save(comm, path, points, state, dimensions, offset, stat, errmsg)
    type(mpimgr_comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(*), intent(in), target :: points(..)
    type(mpimgr_state), intent(in) :: state
    class(*), intent(in), optional :: dimensions, offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    it = attempt('mpimgr_points_save')
    a = it%reads(points, 'points')
    p = points_in(it, points, a, dimensions, offset)
    if (it%agreed(comm%handle)) then
      it%status = c_points_save(comm%handle, c_text(path), p%dimensions, p%coordinates, p%count, p%stride, state%handle)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. Fills the points and the state, whose sizes add up to the file's.
  subroutine mpimgr_points_load(comm, path, points, state, dimensions, offset, stat, errmsg)
    type(mpimgr_comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(*), intent(inout), target :: points(..)
    type(mpimgr_state), intent(in) :: state
    class(*), intent(in), optional :: dimensions, offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    it = attempt('mpimgr_points_load')
    a = it%writes(points, 'points')
    p = points_in(it, points, a, dimensions, offset)
    if (it%agreed(comm%handle)) then
      it%status = c_points_load(comm%handle, c_text(path), p%dimensions, p%coordinates, p%count, p%stride, state%handle)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. As mpimgr_points_save, with a type for each cell, and the cells' corners counted from 1.
  subroutine mpimgr_mesh_save(comm, path, points, cell_types, corners, state, global_corners, dimensions, offset, &
                              stat, errmsg)
    type(mpimgr_comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(*), intent(in), target :: points(..), cell_types(..), corners(..)
    type(mpimgr_state), intent(in) :: state
    class(*), intent(in), optional :: global_corners, dimensions, offset
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    type(strided) :: p
    integer(int32), allocatable :: types(:)
    integer(int64), allocatable :: numbers(:)
    integer(int32) :: global
    it = attempt('mpimgr_mesh_save')
    a = it%reads(points, 'points')
    p = points_in(it, points, a, dimensions, offset)
    call it%integers(cell_types, 'cell_types', types)
    call it%integers(corners, 'corners', numbers)
    global = it%switch(global_corners, 'global_corners')
    if (it%agreed(comm%handle)) then
      it%status = c_mesh_save(comm%handle, c_text(path), p%dimensions, p%coordinates, p%count, p%stride, types, &
                              size(types, kind=int64), numbers, size(numbers, kind=int64), 1, global, state%handle)
    end if
    call it%finish(stat, errmsg)
  end subroutine

end module
