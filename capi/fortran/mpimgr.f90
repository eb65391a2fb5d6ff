! All that a program needs: `use mpimgr`.
module mpimgr
  use mpimgr_f_builtins
  use mpimgr_f_c, only: mpimgr_envelope => c_envelope, mpimgr_partition_quality => c_partition_quality
  use mpimgr_f_comm
  use mpimgr_f_constants
  use mpimgr_f_ids
  use mpimgr_f_lifetime
  implicit none
end module
