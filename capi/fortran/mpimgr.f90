! All that a program needs: `use mpimgr`.
module mpimgr
  use mpimgr_f_blocks
  use mpimgr_f_builtins
  use mpimgr_f_c, only: mpimgr_envelope => c_envelope, mpimgr_partition_quality => c_partition_quality
  use mpimgr_f_comm
  use mpimgr_f_constants
  use mpimgr_f_csr, only: mpimgr_csr, mpimgr_csr_create, mpimgr_csr_from_triplets, mpimgr_csr_generate, &
                          mpimgr_csr_read, mpimgr_csr_wrap
  use mpimgr_f_exchange
  use mpimgr_f_files, only: mpimgr_file_get_info, mpimgr_file_info, mpimgr_progress_function
  use mpimgr_f_ids
  use mpimgr_f_lifetime
  use mpimgr_f_matrix
  use mpimgr_f_partitions, only: mpimgr_partition, mpimgr_partition_from_owners, mpimgr_partition_from_sizes, &
                                 mpimgr_partition_measure, mpimgr_partition_plan, mpimgr_partition_uniform
  use mpimgr_f_registry
  use mpimgr_f_requests, only: mpimgr_request, mpimgr_wait_all, mpimgr_wait_any
  use mpimgr_f_results, only: mpimgr_buffer
  implicit none
end module
