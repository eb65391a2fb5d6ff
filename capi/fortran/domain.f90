! A structured grid, cut into one box a rank. c/domain.h has the contracts. Cells count from 1, and the first index is
! the fastest. fields.f90 says which arrays are fields.
module mpimgr_f_domain
  use mpimgr_f_comm
  use mpimgr_f_fields
  use mpimgr_f_matrix
  use mpimgr_f_solver
  use mpimgr_f_state
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_domain_create

  type, public, extends(handled) :: mpimgr_domain
    integer(int32), private :: dimensions = 0
    integer(int64), private :: whole(MPIMGR_MAX_DIMENSIONS) = 0, padded(MPIMGR_MAX_DIMENSIONS) = 0
  contains
    !wrap comm(domain) result(out)
    procedure, private :: box_int32, box_int64
    ! Local. The first and last cell of this rank's box along each dimension, in 32 or 64 bits.
    generic :: box => box_int32, box_int64
    procedure :: ranks => ranks_along, halo => fill_halo, begin_halo, reduce, begin_reduce
    !wrap end_halo(domain)
    !wrap cancel_halo(domain)
    procedure :: gather, scatter, write => write_field, read => read_field
    ! One VTKHDF file of the state. `origin` is the first cell's lower corner.
    !wrap save(domain, path, state, origin?, spacing?) checks match_geometry(it, domain, origin, spacing)
    !wrap load(domain, path, state)
    procedure :: stencil_matrix, solve
    !wrap free(domain)
  end type

contains

  ! Collective set-up. `halo` is 1 by default, and may be 0. The other options are those of mpimgr_domain_options.
  type(mpimgr_domain) function mpimgr_domain_create(comm, shape, halo, periodic, corners, halos, ranks, slabs, &
                                                    stat, errmsg, like) result(made)
    type(mpimgr_comm), intent(in) :: comm
    type(*), intent(in), target :: shape(..)
    class(*), intent(in), optional :: halo, periodic(:), corners
    type(*), intent(in), target, optional :: halos(..), ranks(..), slabs(..)
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(mpimgr_domain), intent(in), optional :: like
    type(attempt) :: it
    type(c_domain_options) :: options
    integer(int64), allocatable, target :: cells(:), counts(:)
    integer(int32), allocatable, target :: wraps(:), widths(:), along(:)
    it = attempt('mpimgr_domain_create')
    call it%integers(shape, 'shape', cells)
    options%halo = it%small(halo, 'halo', 1)
    options%corners = it%switch(corners, 'corners')
    options%column_major = 1
    if (present(like)) options%like = it%given(like%handle, 'like')
    call it%switches(periodic, 'periodic', wraps)
    call it%integers(halos, 'halos', widths)
    call it%integers(ranks, 'ranks', along)
    if (.not. present(halos) .and. options%halo == 0) allocate (widths(size(shape)), source=0)
    if (allocated(wraps)) options%periodic = one_a_dimension(wraps, 'periodic')
    if (allocated(widths)) options%halos = one_a_dimension(widths, 'halos')
    if (allocated(along)) options%ranks = one_a_dimension(along, 'ranks')
    if (present(slabs) .and. .not. present(ranks)) call it%fail('slabs is given, but ranks is not')
    if (allocated(along)) call it%integers(slabs, 'slabs', counts, sum(int(along, int64)))
    if (allocated(counts)) options%slabs = c_loc(counts)
    if (it%agreed(comm%handle)) it%status = c_domain_create(comm%handle, size(shape), cells, options, made%handle)
    if (it%ready()) then
      made%dimensions = size(shape)
      it%status = c_domain_shapes(made%handle, made%dimensions, made%whole, made%padded)
    end if
    call it%finish(stat, errmsg)
  contains
    type(c_ptr) function one_a_dimension(list, name) result(address)
      integer(int32), allocatable, intent(in), target :: list(:)
      character(*), intent(in) :: name
      call it%expect_length(name, size(list, kind=int64), size(cells, kind=int64))
      address = c_null_ptr
      if (size(list) > 0) address = c_loc(list)
    end function
  end function

  subroutine box_int64(domain, lo, hi, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    integer(int64), intent(out) :: lo(:), hi(:)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    it = attempt('mpimgr_domain_box')
    call find_box(it, domain, lo, hi)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine box_int32(domain, lo, hi, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    integer(int32), intent(out) :: lo(:), hi(:)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64) :: first(size(lo)), last(size(hi))
    it = attempt('mpimgr_domain_box')
    call find_box(it, domain, first, last)
    if (any(domain%whole >= huge(lo))) call it%fail('the grid is too long for lo and hi of 32 bits')
    lo = int(merge(first, 1_int64, it%ready()), int32)
    hi = int(merge(last, 0_int64, it%ready()), int32)
    call it%finish(stat, errmsg)
  end subroutine

  subroutine find_box(it, domain, lo, hi)
    type(attempt), intent(inout) :: it
    class(mpimgr_domain), intent(in) :: domain
    integer(int64), intent(out) :: lo(:), hi(:)
    integer(int64) :: start(MPIMGR_MAX_DIMENSIONS), count(MPIMGR_MAX_DIMENSIONS)
    lo = 1
    hi = 0
    call it%absorb(c_domain_box(domain%handle, domain%dimensions, start, count))
    call it%expect_length('lo', size(lo, kind=int64), int(domain%dimensions, int64))
    call it%expect_length('hi', size(hi, kind=int64), int(domain%dimensions, int64))
    if (.not. it%ready()) return
    lo = start(:size(lo)) + 1
    hi = start(:size(hi)) + count(:size(hi))
  end subroutine

  ! Local. The number of ranks along each dimension.
  function ranks_along(domain, stat, errmsg) result(along)
    class(mpimgr_domain), intent(in) :: domain
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: along(domain%dimensions)
    integer(int64) :: wide(MPIMGR_MAX_DIMENSIONS)
    wide = 0
    call report(c_domain_shapes(domain%handle, domain%dimensions, ranks=wide), stat, errmsg)
    along = int(wide(:domain%dimensions), int32)
  end function

  ! Begins a reduction if there is an op, and otherwise the filling of the halos.
  subroutine begin(it, domain, fields, op)
    type(attempt), intent(inout) :: it
    class(mpimgr_domain), intent(in) :: domain
    type(field_list), intent(in) :: fields
    type(mpimgr_op), intent(in), optional :: op
    if (.not. it%ready_to_start(domain%handle, c_domain_comm)) return
    if (present(op)) then
      it%status = c_domain_begin_reduce(domain%handle, fields%count, fields%addresses, fields%type, op%id)
    else
      it%status = c_domain_begin_halo(domain%handle, fields%count, fields%addresses, fields%type)
    end if
  end subroutine

  ! Collective. Fills the halos of up to four arrays of one type, with one message a neighbour.
  subroutine fill_halo(domain, u, v, w, p, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(inout), target :: u(..)
    type(*), intent(inout), target, optional :: v(..), w(..), p(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    type(field_list) :: fields
    it = attempt('mpimgr_domain_halo')
    associate (padded => domain%padded(:domain%dimensions))
      a = it%writes(u, 'u', type)
      call fields%start(it, u, a, padded)
      a = it%writes(v, 'v', type)
      if (present(v)) call fields%add(it, v, a, padded)
      a = it%writes(w, 'w', type)
      if (present(w)) call fields%add(it, w, a, padded)
      a = it%writes(p, 'p', type)
      if (present(p)) call fields%add(it, p, a, padded)
    end associate
    call begin(it, domain, fields)
    if (it%ready()) it%status = c_domain_end_halo(domain%handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! Starts that, and end_halo completes it. The arrays are contiguous variables, as for nonblocking calls.
  subroutine begin_halo(domain, u, v, w, p, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(inout), asynchronous, target :: u(..)
    type(*), intent(inout), asynchronous, target, optional :: v(..), w(..), p(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    type(field_list) :: fields
    it = attempt('mpimgr_domain_begin_halo')
    associate (padded => domain%padded(:domain%dimensions))
      a = it%keeps(u, 'u', type)
      call fields%start(it, u, a, padded)
      a = it%keeps(v, 'v', type)
      if (present(v)) call fields%add(it, v, a, padded)
      a = it%keeps(w, 'w', type)
      if (present(w)) call fields%add(it, w, a, padded)
      a = it%keeps(p, 'p', type)
      if (present(p)) call fields%add(it, p, a, padded)
    end associate
    call begin(it, domain, fields)
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective. Combines each halo cell into its owner's cell.
  subroutine reduce(domain, u, op, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(inout), target :: u(..)
    type(mpimgr_op), intent(in) :: op
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    type(field_list) :: fields
    it = attempt('mpimgr_domain_reduce')
    a = it%writes(u, 'u', type, op)
    call fields%start(it, u, a, domain%padded(:domain%dimensions))
    call begin(it, domain, fields, op)
    if (it%ready()) it%status = c_domain_end_halo(domain%handle)
    call it%finish(stat, errmsg)
  end subroutine

  ! Starts that, and end_halo completes it.
  subroutine begin_reduce(domain, u, op, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(inout), asynchronous, target :: u(..)
    type(mpimgr_op), intent(in) :: op
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    type(field_list) :: fields
    it = attempt('mpimgr_domain_begin_reduce')
    a = it%keeps(u, 'u', type, op)
    call fields%start(it, u, a, domain%padded(:domain%dimensions))
    call begin(it, domain, fields, op)
    call it%finish(stat, errmsg)
  end subroutine

  ! On the root of a gather or a scatter. `all_cells` describes `whole`.
  subroutine expect_whole(it, domain, whole, all_cells, field)
    type(attempt), intent(inout) :: it
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(in), optional :: whole(..)
    type(array), intent(in) :: all_cells, field
    call it%expect(all_cells, type=field%type)
    if (present(whole)) call expect_one_field(it, whole, all_cells, domain%whole(:domain%dimensions))
  end subroutine

  ! Collective set-up. `whole` has the grid's shape on the root, which is rank 0 by default, and is not used elsewhere.
  subroutine gather(domain, u, whole, root, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(in), target :: u(..)
    type(*), intent(inout), target, optional :: whole(..)
    class(*), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: field, all_cells
    integer(int32) :: root_rank
    it = attempt('mpimgr_domain_gather')
    root_rank = it%small(root, 'root')
    field = it%reads(u, 'u', type)
    call expect_one_field(it, u, field, domain%padded(:domain%dimensions))
    if (it%is_root(root_rank, domain%handle, c_domain_comm)) then
      all_cells = it%writes(whole, 'whole', type)
      call expect_whole(it, domain, whole, all_cells, field)
    end if
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_gather(domain%handle, field%address, all_cells%address, field%type, root_rank)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The reverse, which leaves the halo alone.
  subroutine scatter(domain, whole, u, root, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(in), target, optional :: whole(..)
    type(*), intent(inout), target :: u(..)
    class(*), intent(in), optional :: root
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: field, all_cells
    integer(int32) :: root_rank
    it = attempt('mpimgr_domain_scatter')
    root_rank = it%small(root, 'root')
    field = it%writes(u, 'u', type)
    call expect_one_field(it, u, field, domain%padded(:domain%dimensions))
    if (it%is_root(root_rank, domain%handle, c_domain_comm)) then
      all_cells = it%reads(whole, 'whole', type)
      call expect_whole(it, domain, whole, all_cells, field)
    end if
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_scatter(domain%handle, all_cells%address, field%address, field%type, root_rank)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. One .npy file of the whole field.
  subroutine write_field(domain, u, path, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(in), target :: u(..)
    class(*), intent(in) :: path
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: field
    character(:), allocatable :: name
    it = attempt('mpimgr_domain_write')
    name = it%text(path, 'path')
    field = it%reads(u, 'u', type)
    call expect_one_field(it, u, field, domain%padded(:domain%dimensions))
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_write(domain%handle, field%address, field%type, name)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  ! Collective set-up. The reverse, which leaves the halo alone.
  subroutine read_field(domain, u, path, type, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(inout), target :: u(..)
    class(*), intent(in) :: path
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: field
    character(:), allocatable :: name
    it = attempt('mpimgr_domain_read')
    name = it%text(path, 'path')
    field = it%writes(u, 'u', type)
    call expect_one_field(it, u, field, domain%padded(:domain%dimensions))
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_read(domain%handle, field%address, field%type, name)
    end if
    call it%finish(stat, errmsg)
  end subroutine

  subroutine match_geometry(it, domain, origin, spacing)
    type(attempt), intent(inout) :: it
    class(mpimgr_domain), intent(in) :: domain
    real(real64), intent(in), optional :: origin(:), spacing(:)
    if (present(origin)) call it%expect_length('origin', size(origin, kind=int64), int(domain%dimensions, int64))
    if (present(spacing)) call it%expect_length('spacing', size(spacing, kind=int64), int(domain%dimensions, int64))
  end subroutine

  ! Collective set-up. Offset k is offsets(:, k). Its coefficient is coefficients(k), or for each cell of the box
  ! coefficients(k, i, j, ...). The matrix's `refill` takes the same.
  type(mpimgr_matrix) function stencil_matrix(domain, offsets, coefficients, reproducible, stat, errmsg) result(made)
    class(mpimgr_domain), intent(in) :: domain
    type(*), intent(in), target :: offsets(..), coefficients(..)
    class(*), intent(in), optional :: reproducible
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: values
    type(c_matrix_options) :: options
    integer(int32), allocatable :: steps(:)
    integer(int64) :: points, lo(domain%dimensions), hi(domain%dimensions)
    it = attempt('mpimgr_domain_stencil_matrix')
    call find_box(it, domain, lo, hi)
    call it%integers(offsets, 'offsets', steps)
    points = size(steps) / max(domain%dimensions, 1)
    call it%expect_length('offsets', size(steps, kind=int64), points * domain%dimensions)
    if (rank(offsets) > 1) call it%expect_length('an offset', size(offsets, 1, int64), int(domain%dimensions, int64))
    values = it%reads(coefficients, 'coefficients')
    if (rank(coefficients) > 1) call expect_one_field(it, coefficients, values, [points, hi - lo + 1])
    options%reproducible = it%switch(reproducible, 'reproducible')
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_stencil_matrix(domain%handle, steps, int(points, int32), values%address, values%count, &
                                          values%type, options, made%handle)
    end if
    call it%finish(stat, errmsg)
  end function

  ! Collective set-up. The solver's `solve` for fields. The box of x holds the first guess.
  subroutine solve(domain, solver, b, x, convergence, stat, errmsg)
    class(mpimgr_domain), intent(in) :: domain
    type(mpimgr_solver), intent(in) :: solver
    type(*), intent(in), target :: b(..)
    type(*), intent(inout), target :: x(..)
    type(c_convergence), intent(out), optional :: convergence
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: right, solution
    integer(int32) :: values
    it = attempt('mpimgr_domain_solve')
    values = 0
    call it%absorb(c_solver_vectors(solver%handle, type=values))
    right = it%reads(b, 'b')
    solution = it%writes(x, 'x')
    call it%expect(right, type=values)
    call it%expect(solution, type=values)
    call expect_one_field(it, b, right, domain%padded(:domain%dimensions))
    call expect_one_field(it, x, solution, domain%padded(:domain%dimensions))
    if (it%agreed(domain%handle, c_domain_comm)) then
      it%status = c_domain_solve(domain%handle, solver%handle, right%address, solution%address, convergence)
    end if
    call it%finish(stat, errmsg)
  end subroutine

end module
