! Matrices that are sums of Pauli words. c/paulis.h has the contracts.
module mpimgr_f_paulis
  use mpimgr_f_comm
  use mpimgr_f_matrix
  use mpimgr_f_support
  implicit none
  private
  public :: mpimgr_matrix_from_paulis

contains

  ! Collective set-up. The sum of coefficients(k) times words(k), whose trailing blanks do not count. The matrix has
  ! the kind of the coefficients. With `ones`, it acts on the states that have so many bits set.
  ! Messages count the words from 0.
  type(mpimgr_matrix) function mpimgr_matrix_from_paulis(comm, qubits, words, coefficients, reproducible, &
                                                         stat, errmsg, ones) result(made)
    type(mpimgr_comm), intent(in) :: comm
    class(*), intent(in) :: qubits
    character(*), intent(in) :: words(:)
    type(*), intent(in), target :: coefficients(..)
    class(*), intent(in), optional :: reproducible, ones
    class(*), intent(inout), optional :: stat
    class(*), intent(inout), optional :: errmsg
    type(attempt) :: it
    type(c_matrix_options) :: options
    type(array) :: values
    character(kind=c_char), allocatable, target :: letters(:, :)
    type(c_ptr), allocatable :: texts(:)
    integer(int64) :: terms
    integer(int32) :: qubits_c, ones_c
    it = attempt('mpimgr_matrix_from_paulis')
    qubits_c = it%small(qubits, 'qubits')
    ones_c = it%small(ones, 'ones')
    terms = size(words, kind=int64)
    values = it%reads(coefficients, 'coefficients')
    call it%expect(values, terms)
    options%reproducible = it%switch(reproducible, 'reproducible')
    call copy_words(it, words, letters, texts)
    if (it%agreed(comm%handle)) then
      if (present(ones)) then
        it%status = c_matrix_from_paulis_in_sector(comm%handle, qubits_c, ones_c, terms, texts, values%address, &
                                                   values%type, options, made%handle)
      else
        it%status = c_matrix_from_paulis(comm%handle, qubits_c, terms, texts, values%address, values%type, options, &
                                         made%handle)
      end if
    end if
    call it%finish(stat, errmsg)
  end function

end module
