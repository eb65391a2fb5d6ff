! Making types and ops. c/type.h and c/op.h have the contracts. All of these are local.
module mpimgr_f_registry
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_type_of, mpimgr_field_of, mpimgr_type_struct, mpimgr_type_strided, mpimgr_type_subarray
  public :: mpimgr_op_function, mpimgr_op_create, mpimgr_op_from_native

  ! A copy of a struct type whose fields have names in files, as in 'position,mass'.
  !wrap mpimgr_type_with_field_names(type, field_names) result(out)
  !wrap mpimgr_type_array(element, length, name?) result(out)
  ! A copy of MPI's datatype: an integer, or mpi_f08's type(MPI_Datatype).
  !wrap mpimgr_type_from_native(datatype, name?) result(out)
  ! Sets an integer, or a type(MPI_Datatype), to the type's MPI datatype. The library owns it.
  !wrap mpimgr_type_native(type, datatype)
  !wrap mpimgr_type_find(name) result(type)
  !wrap mpimgr_op_native(op, type, datatype, native_op)
  ! The result does not know its type, so calls on a registered type must name that.
  !wrap mpimgr_op_find(name) result(op)

  ! A component of a derived type.
  type, public :: mpimgr_field
    private
    type(array) :: place
    type(attempt) :: outcome
  end type

  abstract interface
    ! Sets inout(i) = in(i) op inout(i), on arrays reached by c_f_pointer; `in` comes from the lower ranks.
    subroutine mpimgr_op_function(in, inout, count)
      import
      type(c_ptr), intent(in) :: in, inout
      integer(int64), intent(in) :: count
    end subroutine
  end interface

  ! An op's context.
  type :: callback
    procedure(mpimgr_op_function), pointer, nopass :: combine => null()
  end type

contains

  ! The type that calls infer for x. It is not to be freed.
  type(mpimgr_type) function mpimgr_type_of(x, stat, errmsg) result(found)
    type(*), intent(in), target :: x(..)
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: a
    it = attempt('mpimgr_type_of')
    a = it%reads(x, 'x')
    found%id = a%type
    call it%finish(stat, errmsg)
  end function

  ! A component of the sample given to mpimgr_type_struct, which reports any fault in it.
  type(mpimgr_field) function mpimgr_field_of(component, type) result(field)
    class(*), intent(in), target :: component(..)
    type(mpimgr_type), intent(in), optional :: type
    field%outcome = attempt('mpimgr_type_struct')
    field%place = field%outcome%borrows(component, 'a field', type)
  end function

  ! The derived type of `sample`. Only the fields listed are sent, written and compared.
  type(mpimgr_type) function mpimgr_type_struct(sample, fields, name, stat, errmsg) result(made)
    class(*), intent(in), target :: sample(..)
    type(mpimgr_field), intent(in) :: fields(:)
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(array) :: whole
    integer(int64) :: offsets(size(fields)), lengths(size(fields))
    integer(int32) :: types(size(fields)), i
    character(kind=c_char), allocatable :: text(:)
    it = attempt('mpimgr_type_struct')
    whole = it%borrows(sample, 'sample')
    call it%expect(whole, 1_int64)
    do i = 1, size(fields)
      if (it%ready()) it = fields(i)%outcome
      offsets(i) = transfer(fields(i)%place%address, 0_c_intptr_t) - transfer(whole%address, 0_c_intptr_t)
      lengths(i) = fields(i)%place%count
      types(i) = fields(i)%place%type
    end do
    call optional_text(name, text)
    if (it%ready()) then
      it%status = c_type_struct(size(fields, kind=int32), offsets, lengths, types, whole%bytes, text, made%id)
    end if
    call it%finish(stat, errmsg)
  end function

  ! `blocks` runs of `length` elements, `stride` apart, in a layout of `extent` elements, by default blocks * stride.
  ! So the first row of a(m, n) is n runs of 1, m apart, and a nonblocking call can take it as a(:, :) with this type.
  ! With an extent of 1 the rows interleave, and a call takes rows i to j as their starts, a(i:j, 1).
  type(mpimgr_type) function mpimgr_type_strided(element, blocks, length, stride, name, stat, errmsg, extent) &
    result(made)
    type(mpimgr_type), intent(in) :: element
    class(*), intent(in) :: blocks, length, stride
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    class(*), intent(in), optional :: extent
    type(attempt) :: it
    integer(int64) :: runs, run, step, spacing
    character(kind=c_char), allocatable :: text(:)
    it = attempt('mpimgr_type_strided')
    runs = it%number(blocks, 'blocks')
    run = it%number(length, 'length')
    step = it%number(stride, 'stride')
    if (step < max(run, 1_int64)) call it%fail('stride is ' // text_of(step) // ', which is less than a run')
    if (it%ready()) then
      if (runs < 1 .or. runs > huge(runs) / step) call it%fail('blocks is ' // text_of(runs) // ', out of range')
    end if
    spacing = 0
    if (it%ready()) spacing = runs * step
    if (present(extent)) spacing = it%number(extent, 'extent')
    call optional_text(name, text)
    if (it%ready()) it%status = c_type_strided(element%id, runs, run, step, spacing, text, made%id)
    if (it%ready() .and. spacing > 0) then
      if (spacing < (runs - 1) * step + run) made%side_by_side = (step - run) / spacing + 1
    end if
    call it%finish(stat, errmsg)
  end function

  ! The box of count(d) elements from start(d), counted from 1, in an array of that shape. A call takes the whole array.
  type(mpimgr_type) function mpimgr_type_subarray(element, shape, start, count, name, stat, errmsg) result(made)
    type(mpimgr_type), intent(in) :: element
    type(*), intent(in), target :: shape(..), start(..), count(..)
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    integer(int64), allocatable :: extents(:), first(:), counts(:)
    character(kind=c_char), allocatable :: text(:)
    integer :: d
    it = attempt('mpimgr_type_subarray')
    call it%integers(shape, 'shape', extents)
    call it%integers(start, 'start', first, size(shape, kind=int64))
    call it%integers(count, 'count', counts, size(shape, kind=int64))
    do d = 1, size(shape)
      if (.not. it%ready()) exit
      if (first(d) < 1 .or. counts(d) < 1 .or. first(d) - 1 > extents(d) - counts(d)) then
        call it%fail(text_of(counts(d)) // ' elements from ' // text_of(first(d)) // ' are not a part of the ' // &
                     text_of(extents(d)) // ' along dimension ' // text_of(int(d, int64)))
      end if
    end do
    call optional_text(name, text)
    if (it%ready()) it%status = c_type_subarray(element%id, size(shape), extents, first - 1, counts, 1, text, made%id)
    call it%finish(stat, errmsg)
  end function

  subroutine run_callback(in, inout, count, type, context) bind(c, name='')
    type(c_ptr), value :: in, inout, context
    integer(c_int64_t), value :: count
    integer(c_int32_t), value :: type
    type(callback), pointer :: user
    call c_f_pointer(context, user)
    call user%combine(in, inout, count)
  end subroutine

  subroutine release_callback(context) bind(c, name='')
    type(c_ptr), value :: context
    type(callback), pointer :: user
    call c_f_pointer(context, user)
    deallocate (user)
  end subroutine

  subroutine fill_options(it, options, text, commutative, identity, name, type)
    type(attempt), intent(inout) :: it
    type(c_op_options), intent(out) :: options
    character(kind=c_char), allocatable, intent(out), target :: text(:)
    class(*), intent(in), optional :: commutative
    class(*), intent(in), target, optional :: identity(..)
    character(*), intent(in), optional :: name
    type(mpimgr_type), intent(in), optional :: type
    type(array) :: one
    one = it%borrows(identity, 'identity', type)
    if (present(identity)) call it%expect(one, 1_int64)
    call optional_text(name, text)
    if (allocated(text)) options%name = c_loc(text)
    options%identity = one%address
    options%type = one%type
    if (present(type)) options%type = type%id
    options%commutative = it%switch(commutative, 'commutative')
  end subroutine

  ! An associative op on elements of `type`. Exscan needs its identity. `combine` must outlive the op's use.
  type(mpimgr_op) function mpimgr_op_create(combine, type, commutative, identity, name, stat, errmsg) result(made)
    procedure(mpimgr_op_function) :: combine
    type(mpimgr_type), intent(in) :: type
    class(*), intent(in), optional :: commutative
    class(*), intent(in), target, optional :: identity(..)
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_op_options) :: options
    type(callback), pointer :: user
    character(kind=c_char), allocatable, target :: text(:)
    it = attempt('mpimgr_op_create')
    if (type%id == 0) call it%fail('type has not been made, or has been freed')
    call fill_options(it, options, text, commutative, identity, name, type)
    options%release = c_funloc(release_callback)
    allocate (user)
    user%combine => combine
    if (it%ready()) it%status = c_op_create(c_funloc(run_callback), c_loc(user), options, made%id)
    if (it%ready()) made%type = type
    if (.not. it%ready()) deallocate (user)
    call it%finish(stat, errmsg)
  end function

  ! An op that stands for MPI's, which the caller keeps alive: an integer, or mpi_f08's type(MPI_Op).
  type(mpimgr_op) function mpimgr_op_from_native(native_op, type, identity, name, stat, errmsg) result(made)
    type(*), intent(in), target :: native_op(..)
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(in), target, optional :: identity(..)
    character(*), intent(in), optional :: name
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_op_options) :: options
    integer(int32), pointer :: handle
    character(kind=c_char), allocatable, target :: text(:)
    it = attempt('mpimgr_op_from_native')
    handle => it%native_handle(native_op, 'native_op')
    call fill_options(it, options, text, identity=identity, name=name, type=type)
    if (it%ready()) it%status = c_op_from_native(handle, options, made%id)
    if (it%ready()) made%type%id = options%type
    call it%finish(stat, errmsg)
  end function

end module
