! Pauli sums, eigenpairs and the exponential.
module quantum_tests
  use checks
  implicit none
  private
  public :: test_quantum

contains

  subroutine test_quantum()
    call test_ground_state()
    call test_evolution()
    call test_sector()
  end subroutine

  ! Two spins with the Heisenberg coupling have a singlet at -3/4 and a triplet at 1/4.
  subroutine test_ground_state()
    character(8), parameter :: words(3) = [character(8) :: 'XX', 'YY', 'ZZ']
    type(mpimgr_matrix) :: h, mass
    type(mpimgr_convergence) :: convergence
    real(real64), allocatable :: values(:), vectors(:, :)
    h = mpimgr_matrix_from_paulis(world, 2, words, [0.25d0, 0.25d0, 0.25d0])
    allocate (vectors(h%local_rows(), 3))
    call h%eigenpairs(3, values, vectors, convergence=convergence)
    call check(all(abs(values - [-0.75d0, 0.25d0, 0.25d0]) < 1d-14), 'the lowest values come as often as they occur')
    call check(h%variance(vectors(:, 1)) < 1d-28 .and. convergence%multiplies > 0, 'an eigenvector has no variance')
    call h%write_vectors('absent/v.npy', 2, vectors(:, :2), stat=stat, errmsg=message)
    call refused('absent/v.npy', MPIMGR_ERR_IO)
    mass = mpimgr_matrix_from_paulis(world, 2, ['II'], [2d0])
    call h%eigenpairs(1, values, mass=mass, start=vectors(:, 1))
    call check(abs(values(1) + 0.375d0) < 1d-14, 'twice the mass halves a value')
    call h%eigenpairs(1, values, near=0d0)
    call check(abs(values(1) - 0.25d0) < 1d-14, 'the value nearest to zero is the triplet')
    call h%eigenpairs(2, values, start=vectors(:, 1), stat=stat, errmsg=message)
    call refused('start', MPIMGR_ERR_ARGUMENT)
    call mass%free()
    call h%set_coefficients([-1d0, -1d0, -1d0])
    call h%eigenpairs(1, values, highest=.true.)
    call check(size(values) == 1 .and. abs(values(1) - 3) < 1d-14, 'new coefficients give new eigenvalues')
    call h%set_coefficients([1, 1, 1], stat, message)
    call refused('coefficients is int32', MPIMGR_ERR_ARGUMENT)
    call h%free()
    h = mpimgr_matrix_from_paulis(world, 2, ['ZZ', merge('XY', 'II', me == last)], [1.0, 2.0], stat=stat, errmsg=message)
    call refused("'XY', whose odd number of Ys", MPIMGR_ERR_ARGUMENT)
  end subroutine

  ! exp(-i t Y) turns the state (1, 0) into (cos t, sin t).
  subroutine test_evolution()
    type(mpimgr_matrix) :: h
    complex(real32), allocatable :: x(:), y(:)
    integer(int64), allocatable :: rows(:)
    h = mpimgr_matrix_from_paulis(world, 1, ['Y'], [(1.0, 0.0)], reproducible=.true.)
    rows = h%owned()
    x = merge(1, 0, rows == 1)
    y = x
    call h%exponential((0.0, -0.5), x, y, tolerance=1d-6)
    call check(all(abs(y - merge(cos(0.5), sin(0.5), rows == 1)) < 1e-6), 'a spin turns')
    call h%free()
  end subroutine

  ! The state (|01> + i |10>) / sqrt(2), through the complex view of a real sum.
  subroutine test_sector()
    type(mpimgr_matrix) :: h, view, stored
    complex(real64), allocatable :: x(:)
    complex(real64) :: density(4, 4)
    type(mpimgr_matrix_info) :: info
    h = mpimgr_matrix_from_paulis(world, 2, ['X0 X1', 'YY   '], [1d0, 1d0], ones=1)
    view = h%as_complex()
    stored = h%stored()
    info = stored%info()
    call check(info%rows == 2 .and. info%entries == 2, 'a sector is stored')
    x = merge((1d0, 0d0), (0d0, 1d0), h%states() == 1) / sqrt(2d0)
    call check(all(abs(view%expectations(['ZZ   ', 'Y0 X1', 'X0   '], x) - [-1, 1, 0]) < 1d-15), 'expectations')
    call view%reduced_density(x, [0, 1], density)
    call check(abs(density(3, 2) - (0d0, 0.5d0)) < 1d-15, 'the density matrix is not transposed')
    call view%reduced_density(x, [0], density, stat, message)
    call refused('density', MPIMGR_ERR_ARGUMENT)
    call h%set_coefficients([1d0, 2d0])
    call stored%free()
    call view%free()
    call h%free()
  end subroutine

end module
