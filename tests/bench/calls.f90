! The families of calls.cpp, through Fortran.
module calls
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  use mpimgr
  implicit none

  type, bind(c) :: input
    type(c_ptr) :: comm, matrix, domain
    integer(c_int64_t) :: n, entries
    type(c_ptr) :: x, y, values, rows, cols, destinations, path
  end type

contains

  subroutine add(in, inout, count)
    type(c_ptr), intent(in) :: in, inout
    integer(int64), intent(in) :: count
    real(real64), pointer, contiguous :: a(:), b(:)
    integer(int64) :: k
    call c_f_pointer(in, a, [count])
    call c_f_pointer(inout, b, [count])
    do k = 1, count
      b(k) = a(k) + b(k)
    end do
  end subroutine

  function text(address, length)
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: length
    character(length) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [length])
    text = transfer(letters, text)
  end function

  subroutine run_fortran(in, family, family_length, path_length, repeats) bind(c)
    type(input), intent(in) :: in
    type(c_ptr), value :: family
    integer(c_int64_t), value :: family_length, path_length, repeats
    type(mpimgr_comm) :: comm
    type(mpimgr_matrix) :: a
    real(real64), pointer, contiguous :: x(:), y(:)
    comm%handle = in%comm
    a%handle = in%matrix
    call c_f_pointer(in%x, x, [3 * in%n])
    call c_f_pointer(in%y, y, [3 * in%n])
    if (in%entries == 0) then
      call communicate(in, text(family, family_length), repeats, comm, a, x, y)
    else
      call compute(in, text(family, family_length), text(in%path, path_length), repeats, comm, a, x(:in%n), y(:in%n))
    end if
  end subroutine

  subroutine communicate(in, family, repeats, comm, a, x, y)
    type(input), intent(in) :: in
    character(*), intent(in) :: family
    integer(int64), intent(in) :: repeats
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_matrix), intent(in) :: a
    real(real64), intent(inout), contiguous, asynchronous :: x(:), y(:)
    real(real64), pointer :: field(:, :)
    real(real64), allocatable :: arrived(:)
    integer(int32), pointer :: destinations(:)
    type(mpimgr_domain) :: domain
    type(mpimgr_request) :: request
    type(mpimgr_op) :: op
    integer(int64) :: k, n, all
    integer :: other
    n = in%n
    all = n * comm%size()
    other = comm%size() - 1 - comm%rank()
    select case (family)
    case ('allreduce', 'own reduction')
      op = MPIMGR_SUM
      if (family /= 'allreduce') op = mpimgr_op_create(add, MPIMGR_FLOAT64)
      do k = 1, repeats
        if (n == 1) call comm%allreduce(y(1), op, from=x(1))
        if (n > 1) call comm%allreduce(y(:n), op, from=x(:n))
      end do
      if (family /= 'allreduce') call op%free()
    case ('iallreduce')
      do k = 1, repeats
        request = comm%iallreduce(y(:n), MPIMGR_SUM, from=x(:n))
        call request%wait()
      end do
    case ('exact_sum')
      do k = 1, repeats
        call comm%exact_sum(x(:n), y(1))
      end do
    case ('bcast')
      do k = 1, repeats
        call comm%bcast(y(:n))
      end do
    case ('allgather')
      do k = 1, repeats
        call comm%allgather(x(:n), y(:all))
      end do
    case ('alltoall')
      do k = 1, repeats
        call comm%alltoall(x(:all), y(:all))
      end do
    case ('sendrecv')
      do k = 1, repeats
        call comm%sendrecv(x(:n), y(:n), other, other)
      end do
    case ('migrate')
      call c_f_pointer(in%destinations, destinations, [n])
      do k = 1, repeats
        call comm%migrate(x(:n), arrived, destinations)
      end do
    case ('halo')
      call c_f_pointer(in%y, field, [n, 3_int64])
      domain = mpimgr_domain_create(comm, [n, all / n], halos=[0, 1], ranks=[1, comm%size()])
      do k = 1, repeats
        call domain%halo(field)
      end do
      call domain%free()
    case ('gather_vector')
      do k = 1, repeats
        call a%gather_vector(x(:n), y(:all))
      end do
    case default
      error stop 'there is no such family'
    end select
  end subroutine

  subroutine compute(in, family, path, repeats, comm, a, x, y)
    type(input), intent(in) :: in
    character(*), intent(in) :: family, path
    integer(int64), intent(in) :: repeats
    type(mpimgr_comm), intent(in) :: comm
    type(mpimgr_matrix), intent(in) :: a
    real(real64), intent(inout), contiguous :: x(:), y(:)
    integer(int32), pointer :: rows(:), cols(:)
    real(real64), pointer :: values(:)
    real(real64), allocatable :: lowest(:)
    type(mpimgr_domain) :: grid
    integer(int64) :: k
    select case (family)
    case ('multiply')
      do k = 1, repeats
        call a%multiply(x, y)
      end do
      return
    case ('dot')
      do k = 1, repeats
        call a%dot(x, x, y(1))
      end do
      return
    case ('stencil_matrix')
      grid = mpimgr_domain_create(comm, [1, 1] * nint(sqrt(real(in%n))))
    end select
    call c_f_pointer(in%rows, rows, [in%entries])
    call c_f_pointer(in%cols, cols, [in%entries])
    call c_f_pointer(in%values, values, [in%entries])
    do k = 1, repeats
      select case (family)
      case ('assemble')
        call count_and_free(mpimgr_matrix_assemble(comm, in%n, in%n, rows, cols, values, index_base=0))
      case ('stencil_matrix')
        call count_and_free(grid%stencil_matrix(reshape([0, 0, -1, 0, 1, 0, 0, -1, 0, 1], [2, 5]), &
                                                real([4, -1, -1, -1, -1], real64)))
      case ('load')
        call count_and_free(mpimgr_matrix_load(comm, path))
      case ('product')
        call count_and_free(mpimgr_matrix_product(a, a))
      case ('sum')
        call count_and_free(mpimgr_matrix_sum(1.0_real64, a, 1.0_real64, a))
      case ('transpose')
        call count_and_free(a%transpose())
      case ('solve by CG')
        y = 0
        call a%solve(x, y, method=MPIMGR_METHOD_CG, preconditioner=MPIMGR_PRECONDITIONER_NONE)
      case ('solve by multigrid')
        y = 0
        call a%solve(x, y, method=MPIMGR_METHOD_CG, preconditioner=MPIMGR_PRECONDITIONER_MULTIGRID)
      case ('solve directly')
        y = 0
        call a%solve(x, y, method=MPIMGR_METHOD_DIRECT)
      case ('eigenpairs')
        call a%eigenpairs(1, lowest)
        y(1) = lowest(1)
      case ('exponential')
        call a%exponential(-1.0_real64, x, y)
      case ('write_array')
        call mpimgr_array_write(comm, path // '.npy', x)
      case default
        error stop 'there is no such family'
      end select
    end do
    call grid%free()
  contains
    subroutine count_and_free(made)
      type(mpimgr_matrix), intent(in) :: made
      type(mpimgr_matrix) :: copy
      type(mpimgr_matrix_info) :: info
      copy = made
      info = copy%info()
      y(1) = real(info%entries, real64)
      call copy%free()
    end subroutine
  end subroutine

end module
