! The caller's procedures that C calls during a multiply or a solve.
!
! A procedure must last as long as the object that it is given to. So must a context, which must also be a target.
module mpimgr_f_callbacks
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_apply_function, mpimgr_monitor_function, relay_apply, relay_monitor
  public :: relay_apply_context, relay_monitor_context

  ! A polymorphic pointer is more than the address that C keeps, so each context holds one to itself.
  type :: link
    class(*), pointer :: context => null()
  end type

  ! Extend it with your data, and give it in place of an mpimgr_apply_function.
  type, abstract, public :: mpimgr_apply_context
    type(link), private :: link
  contains
    procedure(apply_with_context), deferred :: apply
  end type

  ! The same for an mpimgr_monitor_function.
  type, abstract, public :: mpimgr_monitor_context
    type(link), private :: link
  contains
    procedure(monitor_with_context), deferred :: monitor
  end type

  abstract interface
    ! Sets y from x, which are arrays reached by c_f_pointer. `stat` is 0, and any other value reports a failure.
    subroutine mpimgr_apply_function(x, y, stat)
      import
      type(c_ptr), intent(in) :: x, y
      integer(int32), intent(inout) :: stat
    end subroutine

    ! Hears of each iteration. Setting `stop` on any rank stops the solve.
    subroutine mpimgr_monitor_function(iteration, residual, stop)
      import
      integer(int64), intent(in) :: iteration
      real(real64), intent(in) :: residual
      logical(int32), intent(inout) :: stop
    end subroutine

    subroutine apply_with_context(self, x, y, stat)
      import
      class(mpimgr_apply_context), intent(inout) :: self
      type(c_ptr), intent(in) :: x, y
      integer(int32), intent(inout) :: stat
    end subroutine

    subroutine monitor_with_context(self, iteration, residual, stop)
      import
      class(mpimgr_monitor_context), intent(inout) :: self
      integer(int64), intent(in) :: iteration
      real(real64), intent(in) :: residual
      logical(int32), intent(inout) :: stop
    end subroutine
  end interface

contains

  ! These two set what makes C call the procedure. The context is the procedure's address.
  subroutine relay_apply(apply, callback, context)
    procedure(mpimgr_apply_function), optional :: apply
    type(c_funptr), intent(inout) :: callback
    type(c_ptr), intent(inout) :: context
    if (.not. present(apply)) return
    callback = c_funloc(run_apply)
    context = transfer(c_funloc(apply), context)
  end subroutine

  subroutine relay_monitor(monitor, callback, context)
    procedure(mpimgr_monitor_function), optional :: monitor
    type(c_funptr), intent(inout) :: callback
    type(c_ptr), intent(inout) :: context
    if (.not. present(monitor)) return
    callback = c_funloc(run_monitor)
    context = transfer(c_funloc(monitor), context)
  end subroutine

  ! These two do the same for a context. The caller may not have given a procedure too.
  subroutine relay_apply_context(it, given, callback, context)
    type(attempt), intent(inout) :: it
    class(mpimgr_apply_context), intent(inout), target, optional :: given
    type(c_funptr), intent(inout) :: callback
    type(c_ptr), intent(inout) :: context
    if (.not. present(given)) return
    if (c_associated(callback)) call it%fail('a procedure and a context are both given; the context has its own')
    given%link%context => given
    callback = c_funloc(run_apply_context)
    context = c_loc(given%link)
  end subroutine

  subroutine relay_monitor_context(it, given, callback, context)
    type(attempt), intent(inout) :: it
    class(mpimgr_monitor_context), intent(inout), target, optional :: given
    type(c_funptr), intent(inout) :: callback
    type(c_ptr), intent(inout) :: context
    if (.not. present(given)) return
    if (c_associated(callback)) call it%fail('monitor and monitor_context are both given; the context has its own')
    given%link%context => given
    callback = c_funloc(run_monitor_context)
    context = c_loc(given%link)
  end subroutine

  ! It is recursive, since one such procedure may solve with another.
  recursive integer(c_int32_t) function run_apply(x, y, context) result(status) bind(c, name='')
    type(c_ptr), value :: x, y, context
    procedure(mpimgr_apply_function), pointer :: apply
    call c_f_procpointer(transfer(context, c_null_funptr), apply)
    status = 0
    call apply(x, y, status)
  end function

  integer(c_int32_t) function run_monitor(iteration, residual, context) bind(c, name='')
    integer(c_int64_t), value :: iteration
    real(c_double), value :: residual
    type(c_ptr), value :: context
    procedure(mpimgr_monitor_function), pointer :: monitor
    logical :: stop
    call c_f_procpointer(transfer(context, c_null_funptr), monitor)
    stop = .false.
    call monitor(iteration, residual, stop)
    run_monitor = flag(stop)
  end function

  recursive integer(c_int32_t) function run_apply_context(x, y, context) result(status) bind(c, name='')
    type(c_ptr), value :: x, y, context
    type(link), pointer :: found
    call c_f_pointer(context, found)
    status = 0
    select type (given => found%context)
    class is (mpimgr_apply_context)
      call given%apply(x, y, status)
    end select
  end function

  integer(c_int32_t) function run_monitor_context(iteration, residual, context) bind(c, name='')
    integer(c_int64_t), value :: iteration
    real(c_double), value :: residual
    type(c_ptr), value :: context
    type(link), pointer :: found
    logical :: stop
    call c_f_pointer(context, found)
    stop = .false.
    select type (given => found%context)
    class is (mpimgr_monitor_context)
      call given%monitor(iteration, residual, stop)
    end select
    run_monitor_context = flag(stop)
  end function

end module
