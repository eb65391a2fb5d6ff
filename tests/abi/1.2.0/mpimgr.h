/* The C interface of a release. It never changes. */
#include <stdint.h>
#define MPIMGR_BINDING_NONE 0
#define MPIMGR_BINDING_PYTHON 1
#define MPIMGR_BINDING_CPP 2
#define MPIMGR_BYTE 1
#define MPIMGR_INT8 2
#define MPIMGR_INT16 3
#define MPIMGR_INT32 4
#define MPIMGR_INT64 5
#define MPIMGR_UINT8 6
#define MPIMGR_UINT16 7
#define MPIMGR_UINT32 8
#define MPIMGR_UINT64 9
#define MPIMGR_FLOAT32 10
#define MPIMGR_FLOAT64 11
#define MPIMGR_COMPLEX64 12
#define MPIMGR_COMPLEX128 13
#define MPIMGR_LONG_DOUBLE 14
#define MPIMGR_COMPLEX_LONG_DOUBLE 15
#define MPIMGR_CHAR 16
#define MPIMGR_WCHAR 17
#define MPIMGR_BOOL 18
#define MPIMGR_LOGICAL 19
#define MPIMGR_SIGNED_CHAR 2
#define MPIMGR_SHORT 3
#define MPIMGR_INT 4
#define MPIMGR_LONG 5
#define MPIMGR_LONG_LONG 5
#define MPIMGR_UNSIGNED_CHAR 6
#define MPIMGR_UNSIGNED_SHORT 7
#define MPIMGR_UNSIGNED 8
#define MPIMGR_UNSIGNED_LONG 9
#define MPIMGR_UNSIGNED_LONG_LONG 9
#define MPIMGR_SIZE_T 9
#define MPIMGR_FLOAT 10
#define MPIMGR_DOUBLE 11
#define MPIMGR_LOC 32
#define MPIMGR_INT8_LOC 34
#define MPIMGR_INT16_LOC 35
#define MPIMGR_INT32_LOC 36
#define MPIMGR_INT64_LOC 37
#define MPIMGR_UINT8_LOC 38
#define MPIMGR_UINT16_LOC 39
#define MPIMGR_UINT32_LOC 40
#define MPIMGR_UINT64_LOC 41
#define MPIMGR_FLOAT32_LOC 42
#define MPIMGR_FLOAT64_LOC 43
#define MPIMGR_LONG_DOUBLE_LOC 46
#define MPIMGR_CHAR_LOC 48
#define MPIMGR_WCHAR_LOC 49
#define MPIMGR_SUM 101
#define MPIMGR_PROD 102
#define MPIMGR_MIN 103
#define MPIMGR_MAX 104
#define MPIMGR_LAND 105
#define MPIMGR_LOR 106
#define MPIMGR_LXOR 107
#define MPIMGR_BAND 108
#define MPIMGR_BOR 109
#define MPIMGR_BXOR 110
#define MPIMGR_MINLOC 111
#define MPIMGR_MAXLOC 112
#define MPIMGR_REPLACE 113
#define MPIMGR_CELL_VERTEX 1
#define MPIMGR_CELL_LINE 3
#define MPIMGR_CELL_TRIANGLE 5
#define MPIMGR_CELL_QUADRILATERAL 9
#define MPIMGR_CELL_TETRAHEDRON 10
#define MPIMGR_CELL_HEXAHEDRON 12
#define MPIMGR_CELL_WEDGE 13
#define MPIMGR_CELL_PYRAMID 14
#define MPIMGR_NO_RANK (-2)
#define MPIMGR_NO_COLOR (-1)
#define MPIMGR_COMM_IDENTICAL 1
#define MPIMGR_COMM_CONGRUENT 2
#define MPIMGR_COMM_SIMILAR 3
#define MPIMGR_COMM_UNEQUAL 4
#define MPIMGR_MAX_DIMENSIONS 8
#define MPIMGR_FORMAT_MATRIX_MARKET 0
#define MPIMGR_FORMAT_PETSC 1
#define MPIMGR_FORMAT_NPZ 2
#define MPIMGR_FORMAT_NPY 3
#define MPIMGR_FORMAT_TABLE 4
#define MPIMGR_FIELD_REAL 0
#define MPIMGR_FIELD_COMPLEX 1
#define MPIMGR_FIELD_INTEGER 2
#define MPIMGR_FIELD_PATTERN 3
#define MPIMGR_SYMMETRY_GENERAL 0
#define MPIMGR_SYMMETRY_SYMMETRIC 1
#define MPIMGR_SYMMETRY_SKEW 2
#define MPIMGR_SYMMETRY_HERMITIAN 3
#define MPIMGR_THREAD_SINGLE 1
#define MPIMGR_THREAD_FUNNELED 2
#define MPIMGR_THREAD_SERIALIZED 3
#define MPIMGR_THREAD_MULTIPLE 4
#define MPIMGR_ABI_MPICH 1
#define MPIMGR_ABI_OPEN_MPI 2
#define MPIMGR_ABI_OTHER 3
#define MPIMGR_ABI_STANDARD 4
#define MPIMGR_PLAIN 0
#define MPIMGR_TRANSPOSE 1
#define MPIMGR_ADJOINT 2
#define MPIMGR_ROWS 0
#define MPIMGR_COLS 1
#define MPIMGR_ANY_SOURCE (-1)
#define MPIMGR_ANY_TAG (-1)
#define MPIMGR_MAX_PARTS 67108864
#define MPIMGR_PARTITION_ROWS 0
#define MPIMGR_PARTITION_ENTRIES 1
#define MPIMGR_PARTITION_GRAPH 2
#define MPIMGR_PARTITION_GRID 3
#define MPIMGR_PARTITION_PARALLEL_GRAPH 4
#define MPIMGR_METHOD_CG 1
#define MPIMGR_METHOD_MINRES 2
#define MPIMGR_METHOD_GMRES 3
#define MPIMGR_METHOD_BICGSTAB 4
#define MPIMGR_METHOD_DIRECT 5
#define MPIMGR_METHOD_COCG 6
#define MPIMGR_PRECONDITIONER_NONE 1
#define MPIMGR_PRECONDITIONER_JACOBI 2
#define MPIMGR_PRECONDITIONER_ILU 3
#define MPIMGR_PRECONDITIONER_FUNCTION 4
#define MPIMGR_PRECONDITIONER_MULTIGRID 5
#define MPIMGR_PRECONDITIONER_FACTORS 6
#define MPIMGR_NULL_SPACE_CONSTANT 1
#define MPIMGR_OK 0
#define MPIMGR_ERR_ARGUMENT 1
#define MPIMGR_ERR_HANDLE 2
#define MPIMGR_ERR_MISMATCH 3
#define MPIMGR_ERR_TIMEOUT 4
#define MPIMGR_ERR_MEMORY 5
#define MPIMGR_ERR_MPI 6
#define MPIMGR_ERR_STATE 7
#define MPIMGR_ERR_IO 8
#define MPIMGR_ERR_FORMAT 9
#define MPIMGR_ERR_TRUNCATED 10
#define MPIMGR_ERR_UNSUPPORTED 11
#define MPIMGR_ERR_INTERNAL 12
#define MPIMGR_ERR_CONVERGENCE 13
#define MPIMGR_ERR_CALLBACK 14
typedef struct mpimgr_blocks mpimgr_blocks;
typedef struct mpimgr_buffer mpimgr_buffer;
typedef int32_t mpimgr_type;
typedef int32_t mpimgr_op;
typedef struct mpimgr_state mpimgr_state;
typedef struct mpimgr_comm mpimgr_comm;
typedef struct mpimgr_csr mpimgr_csr;
typedef struct mpimgr_domain mpimgr_domain;
typedef struct mpimgr_exchange mpimgr_exchange;
typedef struct mpimgr_assembler mpimgr_assembler;
typedef struct mpimgr_matrix mpimgr_matrix;
typedef struct mpimgr_migration mpimgr_migration;
typedef struct mpimgr_partition mpimgr_partition;
typedef struct mpimgr_request mpimgr_request;
typedef struct mpimgr_solver mpimgr_solver;
typedef int32_t mpimgr_status;
typedef mpimgr_status (*mpimgr_allocate_function)(int64_t count, void** data, void* context);
typedef void (*mpimgr_progress_function)(int64_t done, int64_t total, void* context);
typedef mpimgr_status (*mpimgr_apply_function)(const void* x, void* y, void* context);
typedef void (*mpimgr_release_function)(void* context);
typedef void (*mpimgr_op_function)(const void* in, void* inout, int64_t count, mpimgr_type type,
                                   void* context);
typedef void (*mpimgr_op_release)(void* context);
typedef int32_t (*mpimgr_monitor_function)(int64_t iteration, double residual, void* context);
typedef struct mpimgr_allocator {
  int64_t size;
  mpimgr_allocate_function allocate;
  void* context;
} mpimgr_allocator;
typedef struct mpimgr_field_options {
  int64_t size;
  int64_t stride;
  const mpimgr_domain* domain;
  int32_t on_cells;
} mpimgr_field_options;
typedef struct mpimgr_domain_options {
  int64_t size;
  int32_t halo;
  const int32_t* periodic;
  int32_t corners;
  int32_t column_major;
  const int32_t* halos;
  const int32_t* ranks;
  const int64_t* slabs;
  const mpimgr_domain* like;
} mpimgr_domain_options;
typedef struct mpimgr_file_info {
  int64_t size;
  int64_t rows, cols;
  int64_t entries;
  int32_t field;
  int32_t symmetry;
  int32_t dense;
  mpimgr_type value_type;
  int32_t format;
  int32_t vectors;
} mpimgr_file_info;
typedef struct mpimgr_read_options {
  int64_t size;
  mpimgr_progress_function progress;
  void* progress_context;

  mpimgr_type file_type;

  int32_t object;
} mpimgr_read_options;
typedef struct mpimgr_function_options {
  int64_t size;
  const void* diagonal;
  mpimgr_release_function release;
  int32_t hermitian;
  int32_t reproducible;
} mpimgr_function_options;
typedef struct mpimgr_init_options {
  int64_t size;
  int* argc;
  char*** argv;
  const char* profile;
  double timeout;
  int32_t check;
  int32_t thread_level;
  int32_t warn_srun;
} mpimgr_init_options;
typedef struct mpimgr_library_info {
  int64_t size;
  const char* version;
  const char* mpi_vendor;
  const char* mpi_version;
  const char* mpi_standard;
  const char* simd;
  const char* features;
  int32_t threads;
  int32_t thread_level;
  int64_t memory;
} mpimgr_library_info;
typedef struct mpimgr_matrix_options {
  int64_t size;
  const mpimgr_partition* rows;
  const mpimgr_partition* cols;
  int32_t strategy;
  int32_t reproducible;
  int32_t block_size;
  int32_t refillable;
  const mpimgr_matrix* like;
} mpimgr_matrix_options;
typedef struct mpimgr_matrix_info {
  int64_t size;
  int64_t rows, cols;
  int64_t entries;
  int64_t local_rows, local_cols;
  int64_t local_entries;
  int64_t halo;
  int64_t volume;
  int64_t bytes;
  double imbalance;
  const char* format;
  int32_t neighbours;
  mpimgr_type value_type;
} mpimgr_matrix_info;
typedef struct mpimgr_convergence {
  int64_t size;
  int64_t iterations;
  double residual;
  int64_t multiplies;
  int32_t method;
  int32_t preconditioner;
  double removed;
} mpimgr_convergence;
typedef struct mpimgr_envelope {
  int64_t size;
  int64_t count;
  int32_t source;
  int32_t tag;
} mpimgr_envelope;
typedef struct mpimgr_op_options {
  int64_t size;
  const char* name;
  const void* identity;
  mpimgr_op_release release;
  mpimgr_type type;
  int32_t commutative;
} mpimgr_op_options;
typedef struct mpimgr_partition_quality {
  int64_t size;
  int64_t entries;
  int64_t volume;
  int64_t largest_halo;
  int64_t most_neighbours;
  double imbalance;
} mpimgr_partition_quality;
typedef struct mpimgr_solver_options {
  int64_t size;
  int32_t method;
  int32_t preconditioner;
  double tolerance;
  int64_t max_iterations;
  int64_t restart;
  mpimgr_apply_function precondition;
  void* precondition_context;
  mpimgr_monitor_function monitor;
  void* monitor_context;
  int32_t full_precision;
  double absolute_tolerance;
  double reduction;
  int32_t flexible;
  int32_t null_space;
  int64_t null_count;
  const void* null_vectors;
  int64_t fixed_iterations;
  mpimgr_matrix* preconditioner_matrix;
} mpimgr_solver_options;
typedef struct mpimgr_solver_info {
  int64_t size;
  const char* description;
  int64_t bytes;
  int32_t levels;
} mpimgr_solver_info;
typedef struct mpimgr_level_info {
  int64_t size;
  int64_t rows, entries;
  int32_t ranks;
  int32_t neighbours;
} mpimgr_level_info;
typedef struct mpimgr_eigen_options {
  int64_t size;
  int32_t highest;
  double tolerance;
  int64_t max_iterations;
  int64_t work_vectors;
  mpimgr_matrix* mass;
  const double* near;
  const void* start;
} mpimgr_eigen_options;
typedef struct mpimgr_exponential_options {
  int64_t size;
  double tolerance;
  int64_t max_iterations;
  int64_t work_vectors;
} mpimgr_exponential_options;
mpimgr_status mpimgr_matrix_product(mpimgr_matrix* a, mpimgr_matrix* b, const mpimgr_matrix_options* options,
                                    mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_sum(const void* alpha, mpimgr_matrix* a, const void* beta, mpimgr_matrix* b,
                                const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_set_product(mpimgr_matrix* matrix, mpimgr_matrix* a, mpimgr_matrix* b);
mpimgr_status mpimgr_matrix_set_sum(mpimgr_matrix* matrix, const void* alpha, mpimgr_matrix* a,
                                    const void* beta, mpimgr_matrix* b);
mpimgr_status mpimgr_matrix_transpose(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                      mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_adjoint(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                    mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_submatrix(mpimgr_matrix* matrix, const int32_t* row_mask, const int32_t* col_mask,
                                      const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_scale(mpimgr_matrix* matrix, const void* left, const void* right);
mpimgr_status mpimgr_matrix_add_diagonal(mpimgr_matrix* matrix, const void* diagonal);
mpimgr_status mpimgr_matrix_owners_key(const mpimgr_matrix* matrix, int32_t side, int64_t* key);
mpimgr_status mpimgr_recv_alloc(mpimgr_comm* comm, mpimgr_type type, int32_t source, int32_t tag,
                                mpimgr_envelope* envelope, const mpimgr_allocator* allocator,
                                mpimgr_buffer** out);
mpimgr_status mpimgr_sendrecv_alloc(mpimgr_comm* comm, const void* send, int64_t send_count, mpimgr_type type,
                                    int32_t destination, int32_t send_tag, int32_t source, int32_t recv_tag,
                                    mpimgr_envelope* envelope, const mpimgr_allocator* allocator,
                                    mpimgr_buffer** out);
mpimgr_status mpimgr_bcast_alloc(mpimgr_comm* comm, const void* send, int64_t count, mpimgr_type type,
                                 int32_t root, const mpimgr_allocator* allocator, mpimgr_buffer** out);
mpimgr_status mpimgr_scatter_alloc(mpimgr_comm* comm, const void* send, int64_t total, mpimgr_type type,
                                   int32_t root, const mpimgr_allocator* allocator, mpimgr_buffer** out);
mpimgr_status mpimgr_scatterv_alloc(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                                    const int64_t* send_displacements, mpimgr_type type, int32_t root,
                                    const mpimgr_allocator* allocator, mpimgr_buffer** out);
mpimgr_status mpimgr_scatter_pieces_alloc(mpimgr_comm* comm, const void* const* pieces, const int64_t* counts,
                                          mpimgr_type type, int32_t root, const mpimgr_allocator* allocator,
                                          mpimgr_buffer** out);
mpimgr_status mpimgr_gatherv_alloc(mpimgr_comm* comm, const void* send, int64_t send_count, mpimgr_type type,
                                   int32_t root, int64_t* recv_counts, const mpimgr_allocator* allocator,
                                   mpimgr_buffer** out);
mpimgr_status mpimgr_allgatherv_alloc(mpimgr_comm* comm, const void* send, int64_t send_count,
                                      mpimgr_type type, int64_t* recv_counts,
                                      const mpimgr_allocator* allocator, mpimgr_buffer** out);
mpimgr_status mpimgr_alltoallv_alloc(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                                     const int64_t* send_displacements, mpimgr_type type,
                                     int64_t* recv_counts, const mpimgr_allocator* allocator,
                                     mpimgr_buffer** out);
mpimgr_status mpimgr_sparse_exchange(mpimgr_comm* comm, int64_t messages, const int32_t* destinations,
                                     const void* const* pieces, const int64_t* counts, mpimgr_type type,
                                     mpimgr_buffer** sources, mpimgr_buffer** recv_counts,
                                     const mpimgr_allocator* allocator, mpimgr_buffer** out);
mpimgr_status mpimgr_concatenate(mpimgr_comm* comm, const void* bytes, int64_t length, mpimgr_buffer** out);
mpimgr_status mpimgr_array_write(mpimgr_comm* comm, const char* path, const void* local, int64_t count,
                                 mpimgr_type type, const char* field_names);
mpimgr_status mpimgr_array_count(mpimgr_comm* comm, const char* path, mpimgr_type type, int64_t* count);
mpimgr_status mpimgr_array_read(mpimgr_comm* comm, const char* path, void* local, int64_t count,
                                mpimgr_type type);
mpimgr_status mpimgr_set_binding(int32_t binding);
mpimgr_status mpimgr_comm_binding(const mpimgr_comm* comm, int32_t* binding);
mpimgr_status mpimgr_csr_split(const mpimgr_csr* csr, const mpimgr_partition* rows,
                               const mpimgr_partition* cols, mpimgr_blocks** out);
mpimgr_status mpimgr_blocks_create(const mpimgr_partition* rows, const mpimgr_partition* cols,
                                   mpimgr_type index_type, mpimgr_type value_type, int32_t index_base,
                                   mpimgr_blocks** out);
mpimgr_status mpimgr_blocks_free(mpimgr_blocks** blocks);
mpimgr_status mpimgr_blocks_shape(const mpimgr_blocks* blocks, int32_t* rows, int32_t* cols);
mpimgr_status mpimgr_blocks_get(const mpimgr_blocks* blocks, int32_t i, int32_t j, const mpimgr_csr** block);
mpimgr_status mpimgr_blocks_join(const mpimgr_blocks* blocks, mpimgr_csr** out);
mpimgr_status mpimgr_blocks_scatter_row(mpimgr_comm* comm, const mpimgr_blocks* blocks, int32_t i,
                                        int32_t root, mpimgr_csr** out);
mpimgr_status mpimgr_blocks_scatter_col(mpimgr_comm* comm, const mpimgr_blocks* blocks, int32_t j,
                                        int32_t root, mpimgr_csr** out);
mpimgr_status mpimgr_blocks_scatter_grid(mpimgr_comm* comm, const mpimgr_blocks* blocks, int32_t root,
                                         mpimgr_csr** out);
mpimgr_status mpimgr_blocks_gather_row(mpimgr_comm* comm, const mpimgr_csr* block, int32_t i, int32_t root,
                                       mpimgr_blocks* blocks);
mpimgr_status mpimgr_blocks_gather_col(mpimgr_comm* comm, const mpimgr_csr* block, int32_t j, int32_t root,
                                       mpimgr_blocks* blocks);
mpimgr_status mpimgr_blocks_gather_grid(mpimgr_comm* comm, const mpimgr_csr* block, int32_t root,
                                        mpimgr_blocks* blocks);
mpimgr_status mpimgr_buffer_data(const mpimgr_buffer* buffer, void** data, int64_t* count);
mpimgr_status mpimgr_buffer_free(mpimgr_buffer** buffer);
mpimgr_status mpimgr_state_create(mpimgr_state** out);
mpimgr_status mpimgr_state_add_field(mpimgr_state* state, const char* name, void* data, int64_t count,
                                     mpimgr_type type, const mpimgr_field_options* options);
mpimgr_status mpimgr_state_set_integer(mpimgr_state* state, const char* name, int64_t value);
mpimgr_status mpimgr_state_set_real(mpimgr_state* state, const char* name, double value);
mpimgr_status mpimgr_state_get_integer(const mpimgr_state* state, const char* name, int64_t* value);
mpimgr_status mpimgr_state_get_real(const mpimgr_state* state, const char* name, double* value);
mpimgr_status mpimgr_state_list_number(const mpimgr_state* state, int64_t index, const char** name,
                                       mpimgr_type* type);
mpimgr_status mpimgr_state_free(mpimgr_state** state);
mpimgr_status mpimgr_domain_save(mpimgr_domain* domain, const char* path, const mpimgr_state* state,
                                 const double* origin, const double* spacing);
mpimgr_status mpimgr_domain_load(mpimgr_domain* domain, const char* path, mpimgr_state* state);
mpimgr_status mpimgr_points_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                                 const double* coordinates, int64_t count, int64_t stride,
                                 const mpimgr_state* state);
mpimgr_status mpimgr_points_count(mpimgr_comm* comm, const char* path, int64_t* count, int32_t* dimensions);
mpimgr_status mpimgr_points_load(mpimgr_comm* comm, const char* path, int32_t dimensions, double* coordinates,
                                 int64_t count, int64_t stride, mpimgr_state* state);
mpimgr_status mpimgr_mesh_save(mpimgr_comm* comm, const char* path, int32_t dimensions,
                               const double* coordinates, int64_t count, int64_t stride,
                               const int32_t* cell_types, int64_t cells, const int64_t* corners,
                               int64_t corner_count, int32_t index_base, int32_t global_corners,
                               const mpimgr_state* state);
mpimgr_status mpimgr_barrier(mpimgr_comm* comm);
mpimgr_status mpimgr_bcast(mpimgr_comm* comm, void* data, int64_t count, mpimgr_type type, int32_t root);
mpimgr_status mpimgr_reduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                            mpimgr_op op, int32_t root);
mpimgr_status mpimgr_allreduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                               mpimgr_type type, mpimgr_op op);
mpimgr_status mpimgr_scan(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                          mpimgr_op op);
mpimgr_status mpimgr_exscan(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                            mpimgr_op op);
mpimgr_status mpimgr_reduce_scatter(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                                    mpimgr_type type, mpimgr_op op);
mpimgr_status mpimgr_reduce_scatterv(mpimgr_comm* comm, const void* send, void* recv, const int64_t* counts,
                                     mpimgr_type type, mpimgr_op op);
mpimgr_status mpimgr_gather(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                            int32_t root);
mpimgr_status mpimgr_scatter(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                             int32_t root);
mpimgr_status mpimgr_allgather(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                               mpimgr_type type);
mpimgr_status mpimgr_alltoall(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                              mpimgr_type type);
mpimgr_status mpimgr_gatherv(mpimgr_comm* comm, const void* send, int64_t send_count, void* recv,
                             const int64_t* recv_counts, const int64_t* recv_displacements, mpimgr_type type,
                             int32_t root);
mpimgr_status mpimgr_scatterv(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                              const int64_t* send_displacements, void* recv, int64_t recv_count,
                              mpimgr_type type, int32_t root);
mpimgr_status mpimgr_allgatherv(mpimgr_comm* comm, const void* send, int64_t send_count, void* recv,
                                const int64_t* recv_counts, const int64_t* recv_displacements,
                                mpimgr_type type);
mpimgr_status mpimgr_alltoallv(mpimgr_comm* comm, const void* send, const int64_t* send_counts,
                               const int64_t* send_displacements, void* recv, const int64_t* recv_counts,
                               const int64_t* recv_displacements, mpimgr_type type);
mpimgr_status mpimgr_agree(mpimgr_comm* comm, mpimgr_status status, const char* message);
mpimgr_status mpimgr_agree_for(mpimgr_comm* comm, const char* call, mpimgr_status status,
                               const char* message);
mpimgr_status mpimgr_refuse(mpimgr_comm* comm, int32_t blocking, mpimgr_status status, const char* message);
mpimgr_status mpimgr_same_on_all_ranks(mpimgr_comm* comm, const void* data, int64_t count, mpimgr_type type,
                                       int32_t* same);
mpimgr_status mpimgr_comm_world(mpimgr_comm** out);
mpimgr_status mpimgr_comm_self(mpimgr_comm** out);
mpimgr_status mpimgr_comm_from_native(int32_t native_comm, mpimgr_comm** out);
mpimgr_status mpimgr_comm_native(const mpimgr_comm* comm, int32_t* native_comm);
mpimgr_status mpimgr_comm_dup(mpimgr_comm* comm, mpimgr_comm** out);
mpimgr_status mpimgr_comm_split(mpimgr_comm* comm, int32_t color, int32_t key, mpimgr_comm** out);
mpimgr_status mpimgr_comm_split_by_node(mpimgr_comm* comm, mpimgr_comm** out);
mpimgr_status mpimgr_comm_subgroup(mpimgr_comm* comm, const int32_t* ranks, int32_t count, mpimgr_comm** out);
mpimgr_status mpimgr_comm_cartesian(mpimgr_comm* comm, int32_t dimensions, const int32_t* shape,
                                    const int32_t* periodic, mpimgr_comm** out);
mpimgr_status mpimgr_comm_grid_dimensions(const mpimgr_comm* comm, int32_t* dimensions);
mpimgr_status mpimgr_comm_grid_shape(const mpimgr_comm* comm, int32_t dimensions, int32_t* shape,
                                     int32_t* periodic);
mpimgr_status mpimgr_comm_grid_coordinates(const mpimgr_comm* comm, int32_t rank, int32_t dimensions,
                                           int32_t* coordinates);
mpimgr_status mpimgr_comm_grid_rank(const mpimgr_comm* comm, int32_t dimensions, const int32_t* coordinates,
                                    int32_t* rank);
mpimgr_status mpimgr_comm_grid_shift(const mpimgr_comm* comm, int32_t dimension, int32_t distance,
                                     int32_t* source, int32_t* destination);
mpimgr_status mpimgr_comm_compare(const mpimgr_comm* comm, const mpimgr_comm* other, int32_t* relation);
mpimgr_status mpimgr_comm_rank(const mpimgr_comm* comm, int32_t* rank);
mpimgr_status mpimgr_comm_size(const mpimgr_comm* comm, int32_t* size);
mpimgr_status mpimgr_comm_node_rank(const mpimgr_comm* comm, int32_t* rank);
mpimgr_status mpimgr_comm_node_size(const mpimgr_comm* comm, int32_t* size);
mpimgr_status mpimgr_comm_node_count(const mpimgr_comm* comm, int32_t* count);
mpimgr_status mpimgr_comm_is_power_of_two(const mpimgr_comm* comm, int32_t* answer);
mpimgr_status mpimgr_comm_set_name(mpimgr_comm* comm, const char* name);
mpimgr_status mpimgr_comm_name(const mpimgr_comm* comm, const char** name);
mpimgr_status mpimgr_abort(const mpimgr_comm* comm, int32_t exit_status);
mpimgr_status mpimgr_comm_free(mpimgr_comm** comm);
mpimgr_status mpimgr_csr_wrap(int64_t rows, int64_t cols, int64_t entries, const void* offsets,
                              const void* columns, const void* values, mpimgr_type index_type,
                              mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);
mpimgr_status mpimgr_csr_create(int64_t rows, int64_t cols, int64_t entries, mpimgr_type index_type,
                                mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);
mpimgr_status mpimgr_csr_copy(const mpimgr_csr* csr, mpimgr_type index_type, int32_t index_base,
                              mpimgr_csr** out);
mpimgr_status mpimgr_csr_from_triplets(int64_t rows, int64_t cols, int64_t count, const void* row_indices,
                                       const void* col_indices, const void* values, mpimgr_type index_type,
                                       mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);
mpimgr_status mpimgr_csr_generate(const char* kind, int64_t size, mpimgr_type index_type,
                                  mpimgr_type value_type, int32_t index_base, mpimgr_csr** out);
mpimgr_status mpimgr_csr_free(mpimgr_csr** csr);
mpimgr_status mpimgr_csr_shape(const mpimgr_csr* csr, int64_t* rows, int64_t* cols, int64_t* entries);
mpimgr_status mpimgr_csr_format(const mpimgr_csr* csr, mpimgr_type* index_type, mpimgr_type* value_type,
                                int32_t* index_base);
mpimgr_status mpimgr_csr_arrays(const mpimgr_csr* csr, const void** offsets, const void** columns,
                                const void** values);
mpimgr_status mpimgr_csr_writable_arrays(mpimgr_csr* csr, void** offsets, void** columns, void** values);
mpimgr_status mpimgr_csr_validate(const mpimgr_csr* csr);
mpimgr_status mpimgr_domain_create(mpimgr_comm* comm, int32_t dimensions, const int64_t* shape,
                                   const mpimgr_domain_options* options, mpimgr_domain** out);
mpimgr_status mpimgr_domain_comm(const mpimgr_domain* domain, mpimgr_comm** out);
mpimgr_status mpimgr_domain_box(const mpimgr_domain* domain, int32_t dimensions, int64_t* start,
                                int64_t* count);
mpimgr_status mpimgr_domain_shapes(const mpimgr_domain* domain, int32_t dimensions, int64_t* whole,
                                   int64_t* padded, int64_t* ranks);
mpimgr_status mpimgr_domain_begin_halo(mpimgr_domain* domain, int32_t fields, void* const* padded,
                                       mpimgr_type type);
mpimgr_status mpimgr_domain_begin_reduce(mpimgr_domain* domain, int32_t fields, void* const* padded,
                                         mpimgr_type type, mpimgr_op op);
mpimgr_status mpimgr_domain_end_halo(mpimgr_domain* domain);
mpimgr_status mpimgr_domain_cancel_halo(mpimgr_domain* domain);
mpimgr_status mpimgr_domain_gather(mpimgr_domain* domain, const void* padded, void* whole, mpimgr_type type,
                                   int32_t root);
mpimgr_status mpimgr_domain_scatter(mpimgr_domain* domain, const void* whole, void* padded, mpimgr_type type,
                                    int32_t root);
mpimgr_status mpimgr_domain_write(mpimgr_domain* domain, const void* padded, mpimgr_type type,
                                  const char* path);
mpimgr_status mpimgr_domain_read(mpimgr_domain* domain, void* padded, mpimgr_type type, const char* path);
mpimgr_status mpimgr_domain_free(mpimgr_domain** domain);
mpimgr_status mpimgr_exact_sum(mpimgr_comm* comm, const void* values, int64_t count, mpimgr_type type,
                               void* sum);
mpimgr_status mpimgr_exact_dot(mpimgr_comm* comm, const void* x, const void* y, int64_t count,
                               mpimgr_type type, void* dot);
mpimgr_status mpimgr_exact_allreduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                                     mpimgr_type type);
mpimgr_status mpimgr_exchange_create(mpimgr_comm* comm, const mpimgr_partition* owners, const int64_t* ghosts,
                                     int64_t count, int32_t index_base, mpimgr_exchange** out);
mpimgr_status mpimgr_exchange_from_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                          int64_t count, int64_t stride, double cutoff, const double* periods,
                                          mpimgr_exchange** out);
mpimgr_status mpimgr_exchange_copy_points(mpimgr_exchange* exchange, int32_t dimensions,
                                          const double* coordinates, int64_t stride, double* ghosts,
                                          int64_t ghost_stride);
mpimgr_status mpimgr_exchange_comm(const mpimgr_exchange* exchange, mpimgr_comm** out);
mpimgr_status mpimgr_exchange_sizes(const mpimgr_exchange* exchange, int64_t* owned, int64_t* ghosts);
mpimgr_status mpimgr_exchange_begin_copy(mpimgr_exchange* exchange, const void* owned, void* ghosts,
                                         mpimgr_type type);
mpimgr_status mpimgr_exchange_begin_reduce(mpimgr_exchange* exchange, const void* ghosts, void* owned,
                                           mpimgr_type type, mpimgr_op op);
mpimgr_status mpimgr_exchange_begin_exact_sum(mpimgr_exchange* exchange, const void* ghosts, void* owned,
                                              mpimgr_type type);
mpimgr_status mpimgr_exchange_end(mpimgr_exchange* exchange);
mpimgr_status mpimgr_exchange_cancel(mpimgr_exchange* exchange);
mpimgr_status mpimgr_exchange_free(mpimgr_exchange** exchange);
mpimgr_status mpimgr_file_get_info(const char* path, mpimgr_file_info* info);
mpimgr_status mpimgr_file_write(const char* path, const void* bytes, int64_t count);
mpimgr_status mpimgr_file_convert(mpimgr_comm* comm, const char* from_path, const char* to_path,
                                  const mpimgr_read_options* read_options);
mpimgr_status mpimgr_csr_read(const char* path, mpimgr_type index_type, mpimgr_type value_type,
                              int32_t index_base, const mpimgr_read_options* read_options, mpimgr_csr** out);
mpimgr_status mpimgr_csr_write(const mpimgr_csr* csr, const char* path);
mpimgr_status mpimgr_matrix_load(mpimgr_comm* comm, const char* path, mpimgr_type value_type,
                                 const mpimgr_matrix_options* options,
                                 const mpimgr_read_options* read_options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_write(mpimgr_matrix* matrix, const char* path);
mpimgr_status mpimgr_matrix_read_vector(mpimgr_matrix* matrix, int32_t side, const char* path,
                                        const mpimgr_read_options* read_options, void* local);
mpimgr_status mpimgr_matrix_read_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                         const char* path, const mpimgr_read_options* read_options,
                                         void* local);
mpimgr_status mpimgr_matrix_write_vector(mpimgr_matrix* matrix, int32_t side, const void* local,
                                         const char* path);
mpimgr_status mpimgr_matrix_write_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                          const void* local, const char* path);
mpimgr_status mpimgr_assembler_create(mpimgr_comm* comm, int64_t rows, int64_t cols, mpimgr_type value_type,
                                      const mpimgr_matrix_options* options, mpimgr_assembler** out);
mpimgr_status mpimgr_assembler_add(mpimgr_assembler* assembler, int64_t count, const void* row_indices,
                                   const void* col_indices, const void* values, mpimgr_type index_type,
                                   int32_t index_base);
mpimgr_status mpimgr_assembler_cancel(mpimgr_assembler* assembler, const char* reason);
mpimgr_status mpimgr_assembler_finish(mpimgr_assembler* assembler, mpimgr_matrix** out);
mpimgr_status mpimgr_assembler_comm(const mpimgr_assembler* assembler, mpimgr_comm** out);
mpimgr_status mpimgr_assembler_value_type(const mpimgr_assembler* assembler, mpimgr_type* type);
mpimgr_status mpimgr_assembler_free(mpimgr_assembler** assembler);
mpimgr_status mpimgr_matrix_refill(mpimgr_matrix* matrix, const void* values, int64_t count);
mpimgr_status mpimgr_matrix_constrain(mpimgr_matrix* matrix, int64_t count, const int64_t* rows,
                                      int32_t index_base, const void* values, void* b, void* x);
mpimgr_status mpimgr_matrix_from_function(mpimgr_comm* comm, int64_t local_rows, int64_t local_cols,
                                          mpimgr_type value_type, mpimgr_apply_function function,
                                          void* context, const mpimgr_function_options* options,
                                          mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_renew_diagonal(mpimgr_matrix* matrix, const void* diagonal);
mpimgr_status mpimgr_init(const mpimgr_init_options* options);
mpimgr_status mpimgr_finalize(void);
mpimgr_status mpimgr_abandon(void);
double mpimgr_wall_time(void);
mpimgr_status mpimgr_get_library_info(mpimgr_library_info* info);
mpimgr_status mpimgr_require_mpi_abi(int32_t abi);
mpimgr_status mpimgr_matrix_scatter(mpimgr_comm* comm, const mpimgr_csr* csr, int32_t root,
                                    const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_from_rows(mpimgr_comm* comm, const mpimgr_csr* csr,
                                      const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_assemble(mpimgr_comm* comm, int64_t rows, int64_t cols, int64_t count,
                                     const void* row_indices, const void* col_indices, const void* values,
                                     mpimgr_type index_type, mpimgr_type value_type, int32_t index_base,
                                     const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_repartition(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                        mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_free(mpimgr_matrix** matrix);
mpimgr_status mpimgr_matrix_get_info(const mpimgr_matrix* matrix, mpimgr_matrix_info* info);
mpimgr_status mpimgr_matrix_comm(const mpimgr_matrix* matrix, mpimgr_comm** out);
mpimgr_status mpimgr_matrix_partition(const mpimgr_matrix* matrix, int32_t side, mpimgr_partition** out);
mpimgr_status mpimgr_matrix_owned(const mpimgr_matrix* matrix, int32_t side, int32_t index_base,
                                  int64_t* indices);
mpimgr_status mpimgr_matrix_multiply(mpimgr_matrix* matrix, const void* x, void* y);
mpimgr_status mpimgr_matrix_apply(mpimgr_matrix* matrix, int32_t operation, int64_t vectors,
                                  const void* alpha, const void* x, const void* beta, void* y);
mpimgr_status mpimgr_matrix_apply_complex(mpimgr_matrix* matrix, int32_t operation, int64_t vectors,
                                          const void* alpha, const void* x, const void* beta, void* y);
mpimgr_status mpimgr_matrix_as_complex(mpimgr_matrix* matrix, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_update(mpimgr_matrix* matrix, const void* values, int64_t count);
mpimgr_status mpimgr_matrix_diagonal(mpimgr_matrix* matrix, void* diagonal);
mpimgr_status mpimgr_matrix_dot(mpimgr_matrix* matrix, int32_t side, const void* x, const void* y, void* dot);
mpimgr_status mpimgr_matrix_norm(mpimgr_matrix* matrix, int32_t side, const void* x, double* norm);
mpimgr_status mpimgr_matrix_expectation(mpimgr_matrix* matrix, const void* x, void* expectation);
mpimgr_status mpimgr_matrix_scatter_vector(mpimgr_matrix* matrix, int32_t side, const void* whole,
                                           void* local, int32_t root);
mpimgr_status mpimgr_matrix_gather_vector(mpimgr_matrix* matrix, int32_t side, const void* local, void* whole,
                                          int32_t root);
mpimgr_status mpimgr_matrix_gather(mpimgr_matrix* matrix, mpimgr_type index_type, int32_t index_base,
                                   int32_t root, mpimgr_csr** out);
mpimgr_status mpimgr_matrix_local_csr(const mpimgr_matrix* matrix, mpimgr_type index_type, int32_t index_base,
                                      mpimgr_csr** out);
mpimgr_status mpimgr_matrix_split_csr(const mpimgr_matrix* matrix, mpimgr_type index_type,
                                      mpimgr_csr** diagonal, mpimgr_csr** off_diagonal);
mpimgr_status mpimgr_send(mpimgr_comm* comm, const void* data, int64_t count, mpimgr_type type,
                          int32_t destination, int32_t tag);
mpimgr_status mpimgr_recv(mpimgr_comm* comm, void* data, int64_t capacity, mpimgr_type type, int32_t source,
                          int32_t tag, mpimgr_envelope* envelope);
mpimgr_status mpimgr_sendrecv(mpimgr_comm* comm, const void* send, int64_t send_count, void* recv,
                              int64_t capacity, mpimgr_type type, int32_t destination, int32_t send_tag,
                              int32_t source, int32_t recv_tag, mpimgr_envelope* envelope);
mpimgr_status mpimgr_swap(mpimgr_comm* comm, void* data, int64_t count, mpimgr_type type, int32_t partner);
mpimgr_status mpimgr_probe(mpimgr_comm* comm, mpimgr_type type, int32_t source, int32_t tag,
                           mpimgr_envelope* envelope);
mpimgr_status mpimgr_iprobe(mpimgr_comm* comm, mpimgr_type type, int32_t source, int32_t tag, int32_t* found,
                            mpimgr_envelope* envelope);
mpimgr_status mpimgr_balance_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                    const double* weights, int64_t count, int32_t* destinations);
mpimgr_status mpimgr_balance_strided_points(mpimgr_comm* comm, int32_t dimensions, const double* coordinates,
                                            int64_t count, int64_t stride, const double* weights,
                                            int32_t* destinations);
mpimgr_status mpimgr_migrate(mpimgr_comm* comm, const void* items, int64_t count, mpimgr_type type,
                             const int32_t* destinations, const mpimgr_allocator* allocator,
                             mpimgr_buffer** out);
mpimgr_status mpimgr_migration_create(mpimgr_comm* comm, const int32_t* destinations, int64_t count,
                                      mpimgr_migration** out);
mpimgr_status mpimgr_migration_comm(const mpimgr_migration* migration, mpimgr_comm** out);
mpimgr_status mpimgr_migration_sizes(const mpimgr_migration* migration, int64_t* items, int64_t* arrived);
mpimgr_status mpimgr_migration_forward(mpimgr_migration* migration, const void* items, void* arrived,
                                       int64_t width, mpimgr_type type);
mpimgr_status mpimgr_migration_in_place(mpimgr_migration* migration, void* items, int64_t room, int64_t width,
                                        mpimgr_type type);
mpimgr_status mpimgr_migration_back(mpimgr_migration* migration, const void* arrived, void* items,
                                    int64_t width, mpimgr_type type);
mpimgr_status mpimgr_migration_free(mpimgr_migration** migration);
mpimgr_status mpimgr_matrix_set_coordinates(mpimgr_matrix* matrix, int32_t dimensions,
                                            const double* coordinates);
mpimgr_status mpimgr_matrix_set_near_null_vectors(mpimgr_matrix* matrix, int32_t count, const void* vectors);
mpimgr_status mpimgr_matrix_block_size(const mpimgr_matrix* matrix, int32_t* block_size);
mpimgr_status mpimgr_op_create(mpimgr_op_function function, void* context, const mpimgr_op_options* options,
                               mpimgr_op* out);
mpimgr_status mpimgr_op_from_native(int32_t native_op, const mpimgr_op_options* options, mpimgr_op* out);
mpimgr_status mpimgr_op_native(mpimgr_op op, mpimgr_type type, int32_t* datatype, int32_t* native_op);
mpimgr_status mpimgr_op_find(const char* name, mpimgr_op* op);
mpimgr_status mpimgr_op_name(mpimgr_op op, const char** name);
mpimgr_status mpimgr_op_free(mpimgr_op* op);
mpimgr_status mpimgr_partition_from_indices(mpimgr_comm* comm, const int64_t* indices, int64_t count,
                                            int32_t index_base, mpimgr_partition** out);
mpimgr_status mpimgr_partition_from_coordinates(mpimgr_comm* comm, int32_t dimensions,
                                                const double* coordinates, const double* weights,
                                                const int64_t* indices, int64_t count, int32_t index_base,
                                                int32_t block_size, mpimgr_partition** out);
mpimgr_status mpimgr_partition_find(mpimgr_comm* comm, const mpimgr_partition* partition,
                                    const int64_t* indices, int64_t count, int32_t index_base,
                                    int32_t* owners, int64_t* locals);
mpimgr_status mpimgr_matrix_move_vector(mpimgr_matrix* matrix, int32_t side, const void* x,
                                        const mpimgr_matrix* target, void* y);
mpimgr_status mpimgr_partition_uniform(int64_t size, int32_t parts, mpimgr_partition** out);
mpimgr_status mpimgr_partition_from_sizes(const int64_t* sizes, int32_t parts, mpimgr_partition** out);
mpimgr_status mpimgr_partition_from_owners(const int32_t* owners, int64_t size, int32_t parts,
                                           mpimgr_partition** out);
mpimgr_status mpimgr_partition_plan(const mpimgr_csr* csr, int32_t parts, int32_t strategy,
                                    mpimgr_partition** rows, mpimgr_partition** cols, int32_t* grid_cols);
mpimgr_status mpimgr_partition_measure(const mpimgr_csr* csr, const mpimgr_partition* rows,
                                       const mpimgr_partition* cols, int32_t grid_cols,
                                       mpimgr_partition_quality* quality, int64_t* loads);
mpimgr_status mpimgr_partition_free(mpimgr_partition** partition);
mpimgr_status mpimgr_partition_shape(const mpimgr_partition* partition, int64_t* size, int32_t* parts,
                                     int32_t* contiguous);
mpimgr_status mpimgr_partition_part(const mpimgr_partition* partition, int32_t part, int64_t* start,
                                    int64_t* size);
mpimgr_status mpimgr_partition_indices(const mpimgr_partition* partition, int32_t part, int32_t index_base,
                                       int64_t* indices);
mpimgr_status mpimgr_partition_locate(const mpimgr_partition* partition, const int64_t* indices,
                                      int64_t count, int32_t index_base, int32_t* owners, int64_t* locals);
mpimgr_status mpimgr_matrix_from_paulis(mpimgr_comm* comm, int32_t qubits, int64_t terms,
                                        const char* const* words, const void* coefficients,
                                        mpimgr_type value_type, const mpimgr_matrix_options* options,
                                        mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_from_paulis_in_sector(mpimgr_comm* comm, int32_t qubits, int32_t ones,
                                                  int64_t terms, const char* const* words,
                                                  const void* coefficients, mpimgr_type value_type,
                                                  const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_set_coefficients(mpimgr_matrix* matrix, const void* coefficients, int64_t terms);
mpimgr_status mpimgr_matrix_states(const mpimgr_matrix* matrix, int64_t* states);
mpimgr_status mpimgr_matrix_stored(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                   mpimgr_matrix** out);
mpimgr_status mpimgr_matrix_expectations(mpimgr_matrix* matrix, int64_t count, const char* const* words,
                                         const void* x, double* expectations);
mpimgr_status mpimgr_matrix_reduced_density(mpimgr_matrix* matrix, const void* x, int32_t count,
                                            const int32_t* qubits, void* density);
mpimgr_status mpimgr_timer_start(const char* name);
mpimgr_status mpimgr_timer_stop(const char* name);
mpimgr_status mpimgr_isend(mpimgr_comm* comm, const void* data, int64_t count, mpimgr_type type,
                           int32_t destination, int32_t tag, mpimgr_request** out);
mpimgr_status mpimgr_irecv(mpimgr_comm* comm, void* data, int64_t capacity, mpimgr_type type, int32_t source,
                           int32_t tag, mpimgr_request** out);
mpimgr_status mpimgr_ibarrier(mpimgr_comm* comm, mpimgr_request** out);
mpimgr_status mpimgr_ibcast(mpimgr_comm* comm, void* data, int64_t count, mpimgr_type type, int32_t root,
                            mpimgr_request** out);
mpimgr_status mpimgr_ireduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                             mpimgr_op op, int32_t root, mpimgr_request** out);
mpimgr_status mpimgr_iallreduce(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                                mpimgr_type type, mpimgr_op op, mpimgr_request** out);
mpimgr_status mpimgr_igather(mpimgr_comm* comm, const void* send, void* recv, int64_t count, mpimgr_type type,
                             int32_t root, mpimgr_request** out);
mpimgr_status mpimgr_iscatter(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                              mpimgr_type type, int32_t root, mpimgr_request** out);
mpimgr_status mpimgr_iallgather(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                                mpimgr_type type, mpimgr_request** out);
mpimgr_status mpimgr_ialltoall(mpimgr_comm* comm, const void* send, void* recv, int64_t count,
                               mpimgr_type type, mpimgr_request** out);
mpimgr_status mpimgr_test(mpimgr_request** request, int32_t* done, mpimgr_envelope* envelope);
mpimgr_status mpimgr_test_any(mpimgr_request** requests, int64_t count, int64_t* index,
                              mpimgr_envelope* envelope);
mpimgr_status mpimgr_test_all(mpimgr_request** requests, int64_t count, int32_t* done,
                              mpimgr_envelope* envelopes);
mpimgr_status mpimgr_wait(mpimgr_request** request, mpimgr_envelope* envelope);
mpimgr_status mpimgr_wait_any(mpimgr_request** requests, int64_t count, int64_t* index,
                              mpimgr_envelope* envelope);
mpimgr_status mpimgr_wait_all(mpimgr_request** requests, int64_t count, mpimgr_envelope* envelopes);
mpimgr_status mpimgr_request_free(mpimgr_request** request);
mpimgr_status mpimgr_solver_create(mpimgr_matrix* matrix, const mpimgr_solver_options* options,
                                   mpimgr_solver** out);
mpimgr_status mpimgr_solver_comm(const mpimgr_solver* solver, mpimgr_comm** out);
mpimgr_status mpimgr_solver_vectors(const mpimgr_solver* solver, int64_t* length, mpimgr_type* type);
mpimgr_status mpimgr_solver_solve(mpimgr_solver* solver, const void* b, void* x,
                                  mpimgr_convergence* convergence);
mpimgr_status mpimgr_solver_solve_several(mpimgr_solver* solver, int64_t count, const void* b, void* x,
                                          mpimgr_convergence* convergence);
mpimgr_status mpimgr_solver_precondition(mpimgr_solver* solver, const void* r, void* z);
mpimgr_status mpimgr_solver_get_info(mpimgr_solver* solver, mpimgr_solver_info* info);
mpimgr_status mpimgr_solver_get_level(const mpimgr_solver* solver, int32_t level, mpimgr_level_info* info);
mpimgr_status mpimgr_solver_free(mpimgr_solver** solver);
mpimgr_status mpimgr_matrix_eigenpairs(mpimgr_matrix* matrix, int64_t count,
                                       const mpimgr_eigen_options* options, double* values, void* vectors,
                                       mpimgr_convergence* convergence);
mpimgr_status mpimgr_matrix_exponential(mpimgr_matrix* matrix, const void* t, const void* x, void* y,
                                        const mpimgr_exponential_options* options,
                                        mpimgr_convergence* convergence);
mpimgr_status mpimgr_matrix_variance(mpimgr_matrix* matrix, const void* x, double* variance);
const char* mpimgr_last_error(void);
const char* mpimgr_status_name(mpimgr_status status);
mpimgr_status mpimgr_domain_stencil_matrix(mpimgr_domain* domain, const int32_t* offsets, int32_t points,
                                           const void* coefficients, int64_t count, mpimgr_type value_type,
                                           const mpimgr_matrix_options* options, mpimgr_matrix** out);
mpimgr_status mpimgr_domain_solve(mpimgr_domain* domain, mpimgr_solver* solver, const void* b, void* x,
                                  mpimgr_convergence* convergence);
mpimgr_status mpimgr_type_struct(int32_t fields, const int64_t* offsets, const int64_t* lengths,
                                 const mpimgr_type* types, int64_t extent, const char* name,
                                 mpimgr_type* out);
mpimgr_status mpimgr_type_with_field_names(mpimgr_type type, const char* field_names, mpimgr_type* out);
mpimgr_status mpimgr_type_array(mpimgr_type element, int64_t length, const char* name, mpimgr_type* out);
mpimgr_status mpimgr_type_strided(mpimgr_type element, int64_t blocks, int64_t length, int64_t stride,
                                  int64_t extent, const char* name, mpimgr_type* out);
mpimgr_status mpimgr_type_subarray(mpimgr_type element, int32_t dimensions, const int64_t* shape,
                                   const int64_t* start, const int64_t* count, int32_t column_major,
                                   const char* name, mpimgr_type* out);
mpimgr_status mpimgr_type_from_native(int32_t datatype, const char* name, mpimgr_type* out);
mpimgr_status mpimgr_type_native(mpimgr_type type, int32_t* datatype);
mpimgr_status mpimgr_type_find(const char* name, mpimgr_type* type);
mpimgr_status mpimgr_type_size(mpimgr_type type, int64_t* size);
mpimgr_status mpimgr_type_extent(mpimgr_type type, int64_t* extent);
mpimgr_status mpimgr_type_bytes(mpimgr_type type, int64_t count, int64_t* bytes);
mpimgr_status mpimgr_type_name(mpimgr_type type, const char** name);
mpimgr_status mpimgr_type_free(mpimgr_type* type);
