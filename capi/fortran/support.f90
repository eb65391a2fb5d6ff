! What a module of procedures needs, be they written by hand or asked for by !wrap lines (fortran_wrapper.py).
module mpimgr_f_support
  use mpimgr_f_attempts
  use mpimgr_f_builtins
  use mpimgr_f_c
  use mpimgr_f_constants
  use mpimgr_f_errors
  use mpimgr_f_ids
  use mpimgr_f_strings
  implicit none
end module
