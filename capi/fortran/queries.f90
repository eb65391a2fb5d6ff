! What a communicator knows of itself. c/comm.h has the contracts; all of these are local.
!
! mpimgr_comm is built in layers, one module a topic, each extending the one before: this, messages,
! collectives, varying, requests, results and comm.
module mpimgr_f_queries
  use mpimgr_f_attempts
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  implicit none
  private
  public :: locate

  type, public, extends(handled) :: comm_queries
  contains
    procedure :: rank => comm_rank, size => comm_size, node_rank, node_size, node_count, is_power_of_two
    procedure :: name => comm_name, set_name, compare, native
    procedure :: grid_dimensions, grid_shape, grid_periodic, grid_coordinates, grid_rank, grid_shift
    procedure :: free
  end type

contains

  ! This rank and the number of ranks, for a call that checks lengths against them.
  subroutine locate(it, comm, me, ranks)
    type(attempt), intent(inout) :: it
    class(comm_queries), intent(in) :: comm
    integer(int32), intent(out) :: me
    integer(int64), intent(out) :: ranks
    integer(int32) :: found
    me = 0
    found = 1
    call it%absorb(c_comm_rank(comm%handle, me))
    call it%absorb(c_comm_size(comm%handle, found))
    ranks = found
  end subroutine

  ! This rank, counted from 0.
  integer(int32) function comm_rank(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    comm_rank = 0
    call report(c_comm_rank(comm%handle, comm_rank), stat, errmsg)
  end function

  ! The number of ranks.
  integer(int32) function comm_size(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    comm_size = 0
    call report(c_comm_size(comm%handle, comm_size), stat, errmsg)
  end function

  ! This rank's place on its node, counted from 0.
  integer(int32) function node_rank(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    node_rank = 0
    call report(c_comm_node_rank(comm%handle, node_rank), stat, errmsg)
  end function

  ! The number of ranks on this rank's node.
  integer(int32) function node_size(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    node_size = 0
    call report(c_comm_node_size(comm%handle, node_size), stat, errmsg)
  end function

  ! The number of nodes.
  integer(int32) function node_count(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    node_count = 0
    call report(c_comm_node_count(comm%handle, node_count), stat, errmsg)
  end function

  ! The number of dimensions, or 0 if the communicator is not a grid.
  integer(int32) function grid_dimensions(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    grid_dimensions = 0
    call report(c_comm_grid_dimensions(comm%handle, grid_dimensions), stat, errmsg)
  end function

  ! Whether the size and every node's size are powers of two.
  logical function is_power_of_two(comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: answer
    answer = 0
    call report(c_comm_is_power_of_two(comm%handle, answer), stat, errmsg)
    is_power_of_two = answer /= 0
  end function

  function comm_name(comm, stat, errmsg) result(name)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name
    type(c_ptr) :: text
    text = c_null_ptr
    call report(c_comm_name(comm%handle, text), stat, errmsg)
    name = f_text(text)
  end function

  subroutine set_name(comm, name, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_set_name(comm%handle, c_text(name)), stat, errmsg)
  end subroutine

  ! One of the MPIMGR_COMM_ constants.
  integer(int32) function compare(comm, other, stat, errmsg) result(relation)
    class(comm_queries), intent(in) :: comm, other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    relation = 0
    call report(c_comm_compare(comm%handle, other%handle, relation), stat, errmsg)
  end function

  ! Sets an integer, or mpi_f08's type(MPI_Comm), to the MPI communicator inside. The library owns it.
  subroutine native(comm, native_comm, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    type(*), intent(inout), target :: native_comm(..)
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32), pointer :: handle
    it = attempt('mpimgr_comm_native')
    handle => it%native_handle(native_comm, 'native_comm')
    if (it%ready()) it%status = c_comm_native(comm%handle, handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! One zero a dimension; none if the handle is bad, which the call that follows reports.
  function per_dimension(comm) result(zeros)
    class(comm_queries), intent(in) :: comm
    integer(int32), allocatable :: zeros(:)
    integer :: ignored
    allocate (zeros(comm%grid_dimensions(ignored)), source=0_int32)
  end function

  function grid_shape(comm, stat, errmsg) result(extents)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32), allocatable :: extents(:)
    extents = per_dimension(comm)
    call report(c_comm_grid_shape(comm%handle, size(extents, kind=int32), shape=extents), stat, errmsg)
  end function

  ! Which dimensions wrap round.
  function grid_periodic(comm, stat, errmsg) result(periodic)
    class(comm_queries), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical, allocatable :: periodic(:)
    integer(int32), allocatable :: flags(:)
    allocate (flags, source=per_dimension(comm))
    call report(c_comm_grid_shape(comm%handle, size(flags, kind=int32), periodic=flags), stat, errmsg)
    periodic = flags /= 0
  end function

  ! Where a rank lies. Coordinates count from 0, as ranks do.
  function grid_coordinates(comm, rank, stat, errmsg) result(coordinates)
    class(comm_queries), intent(in) :: comm
    integer(int32), intent(in) :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32), allocatable :: coordinates(:)
    coordinates = per_dimension(comm)
    call report(c_comm_grid_coordinates(comm%handle, rank, size(coordinates, kind=int32), coordinates), &
                stat, errmsg)
  end function

  ! The rank at those coordinates, or MPIMGR_NO_RANK past an edge.
  integer(int32) function grid_rank(comm, coordinates, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer(int32), intent(in) :: coordinates(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    grid_rank = MPIMGR_NO_RANK
    call report(c_comm_grid_rank(comm%handle, size(coordinates, kind=int32), coordinates, grid_rank), &
                stat, errmsg)
  end function

  ! The ranks `distance` steps behind and ahead along a dimension, which counts from 1.
  subroutine grid_shift(comm, dimension, distance, source, destination, stat, errmsg)
    class(comm_queries), intent(in) :: comm
    integer(int32), intent(in) :: dimension, distance
    integer(int32), intent(out) :: source, destination
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int32) :: dimensions
    it = attempt('mpimgr_comm_grid_shift')
    dimensions = 0
    call it%absorb(c_comm_grid_dimensions(comm%handle, dimensions))
    if (dimension < 1 .or. dimension > dimensions) then
      call it%fail('dimension is ' // text_of(int(dimension, int64)) // ', but the grid has ' // &
                   text_of(int(dimensions, int64)) // ', counted from 1')
    end if
    if (it%ready()) it%status = c_comm_grid_shift(comm%handle, dimension - 1, distance, source, destination)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine free(comm, stat, errmsg)
    class(comm_queries), intent(inout) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_comm_free(comm%handle), stat, errmsg)
  end subroutine

end module
