! A plan that moves any number of arrays to their items' ranks, and back. c/migration.h has the contracts.
module mpimgr_f_migration
  use mpimgr_f_comm
  use mpimgr_f_support
  implicit none
  private

  !wrap mpimgr_migration_create(comm, destinations) result(out)

  type, public, extends(handled) :: mpimgr_migration
  contains
    !wrap comm(migration) result(out)
    !wrap item_count(migration) result(items) calls mpimgr_migration_sizes
    !wrap arrived_count(migration) result(arrived) calls mpimgr_migration_sizes
    ! An item is `width` elements, as in positions(width, :).
    !wrap forward(migration, items, arrived, width=1, type?)
    !wrap back(migration, arrived, items, width=1, type?)
    procedure :: in_place
    !wrap free(migration)
  end type

contains

  ! Collective set-up. Moves the items within their array, which has room for item_count() and for arrived_count().
  subroutine in_place(plan, items, width, type, stat, errmsg)
    class(mpimgr_migration), intent(in) :: plan
    type(*), intent(inout), target :: items(..)
    class(*), intent(in), optional :: width
    type(mpimgr_type), intent(in), optional :: type
    class(*), intent(inout), optional :: stat, errmsg
    type(attempt) :: it
    type(array) :: a
    integer(int64) :: each
    it = attempt('mpimgr_migration_in_place')
    each = it%small(width, 'width', 1)
    a = it%writes(items, 'items', type)
    call it%expect(a, a%count - mod(a%count, max(each, 1_int64)))
    if (it%agreed(plan%handle, c_migration_comm)) then
      it%status = c_migration_in_place(plan%handle, a%address, a%count / max(each, 1_int64), each, a%type)
    end if
    call it%finish(stat, errmsg)
  end subroutine

end module
