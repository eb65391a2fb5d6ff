/* Files of matrices and vectors: Matrix Market, plain tables, PETSc binary, SciPy's .npz and NumPy's .npy.
 *
 * Reading knows a format by its content. Matrix Market may have any format, field and symmetry, and in a
 * build with libarchive may be .gz, .bz2, .xz or the NAME/NAME.mtx of a tar file; .npz needs such a build
 * too. A text without a banner is a dense table of numbers. Symmetric kinds are written out in full,
 * duplicates are summed, and a vector is a matrix of one column. The result is the same on any number of
 * ranks and in any locale. A read fails with MPIMGR_ERR_IO if the file cannot be read, with MPIMGR_ERR_FORMAT
 * if its content is not valid or does not fit the value type, and with MPIMGR_ERR_MEMORY if its sizes are
 * more than memory holds. The message names the file, the place and the cause.
 *
 * Writing chooses by the path's suffix: .petsc and .npz; for vectors also .npy, and a table for .txt, .csv
 * and .tsv; and Matrix Market for .mtx or an unknown one. A further .gz, .bz2 or .xz compresses a text.
 * Another well-known suffix is MPIMGR_ERR_ARGUMENT. Entries are in global order, and read back exactly. A
 * write fails with MPIMGR_ERR_IO, and then leaves an existing file as it was.
 *
 * While it loads or writes, a rank holds at most three times its share of the matrix as plain CSR, plus
 * 64 MiB; duplicates count until they are summed. Under a strategy other than `rows`, or listed owners, the
 * rows are first read in even shares and then moved, so the bound is on that share too. Those shares have
 * equal numbers of entries for a PETSc file, and of rows otherwise, as they do when rows that are not
 * contiguous are written. Sizes are checked before anything large is allocated: a rank's even share must fit
 * in its part of the node's memory, at 16 bytes a row, and for each entry one index and one value in a PETSc
 * or .npy file, or three indices and two values in the others.
 *
 * Rows, columns and entries number at most 2^63 - 1, or 2^53 - 1 if printed as a real number. A line of
 * Matrix Market has at most 65,536 bytes unless it is a comment, and the banner is among the first 100 lines.
 * A .npy header has at most 1 MiB and 64 axes, and an element at most 2 GiB and 65,536 fields. Compressed
 * PETSc and .npy files are not read. */
#ifndef MPIMGR_C_FILE_H
#define MPIMGR_C_FILE_H

#include <mpimgr/c/matrix.h>

/* The formats of file. */
#define MPIMGR_FORMAT_MATRIX_MARKET 0
#define MPIMGR_FORMAT_PETSC 1
#define MPIMGR_FORMAT_NPZ 2
#define MPIMGR_FORMAT_NPY 3
#define MPIMGR_FORMAT_TABLE 4

/* What a file's values are. `double` counts as real, and `unsigned-integer` as integer. */
#define MPIMGR_FIELD_REAL 0
#define MPIMGR_FIELD_COMPLEX 1
#define MPIMGR_FIELD_INTEGER 2
#define MPIMGR_FIELD_PATTERN 3

/* Which entries a file leaves out. */
#define MPIMGR_SYMMETRY_GENERAL 0
#define MPIMGR_SYMMETRY_SYMMETRIC 1
#define MPIMGR_SYMMETRY_SKEW 2
#define MPIMGR_SYMMETRY_HERMITIAN 3

typedef struct mpimgr_file_info {
  int64_t size; /* sizeof(mpimgr_file_info), set by the caller */
  int64_t rows, cols;
  int64_t entries;        /* Those that the file lists, before any are mirrored or summed. */
  int32_t field;          /* An MPIMGR_FIELD_ constant. */
  int32_t symmetry;       /* An MPIMGR_SYMMETRY_ constant. */
  int32_t dense;          /* Non-zero if the file lists values without their indices. */
  mpimgr_type value_type; /* MPIMGR_COMPLEX128 for a complex file, else MPIMGR_FLOAT64. */
  int32_t format;         /* An MPIMGR_FORMAT_ constant. */
  int32_t vectors;        /* How many vectors follow in a PETSc file, such as b and a first guess. */
} mpimgr_file_info;

/* Hears that all ranks together have read `done` of the file's `total` bytes. It runs on the calling thread,
 * every few megabytes and last with done == total, and may make no collective call. */
typedef void (*mpimgr_progress_function)(int64_t done, int64_t total, void* context);

/* The progress function and its context may differ between ranks. */
typedef struct mpimgr_read_options {
  int64_t size;                      /* sizeof(mpimgr_read_options) */
  mpimgr_progress_function progress; /* Default: none. */
  void* progress_context;
  /* The type of a PETSc file's values, which it does not store; other formats ignore it. The long double
   * types stand for PETSc's __float128. Default: by their size, with 8 bytes real and 16 complex. Values that
   * could be complex64 are that if they are read as complex64. Other doubts are MPIMGR_ERR_FORMAT. */
  mpimgr_type file_type;
  /* Which of a PETSc file's objects to read, from 1. Default: the first matrix. If a vector is wanted, the
   * first that follows that matrix, or else the first of all. Failing that, the first object. */
  int32_t object;
} mpimgr_read_options;

/* Local, and works without MPI started. What the file's header says; the entries are not read, except that
 * those of a table are counted. */
MPIMGR_API mpimgr_status mpimgr_file_get_info(const char* path, mpimgr_file_info* info);

/* Local, and works without MPI started. Writes `count` bytes as the library writes its own files: whole, or
 * not at all.
 * @array bytes[count] */
MPIMGR_API mpimgr_status mpimgr_file_write(const char* path, const void* bytes, int64_t count);

/* Collective set-up. Reads one file and writes it in the format of the other's suffix. A dense file of one
 * column or one row is written as a vector, and any dense file can become a .npy. Binary files keep single
 * precision where their format allows. */
MPIMGR_API mpimgr_status mpimgr_file_convert(mpimgr_comm* comm, const char* from_path, const char* to_path,
                                             const mpimgr_read_options* read_options);

/* Local and threaded, and works without MPI started. The whole file, with sorted rows. The caller frees it.
 */
MPIMGR_API mpimgr_status mpimgr_csr_read(const char* path, mpimgr_type index_type, mpimgr_type value_type,
                                         int32_t index_base, const mpimgr_read_options* read_options,
                                         mpimgr_csr** out);

/* Local and threaded, and works without MPI started. Writes the entries in the order that they are stored,
 * except that a PETSc file needs its rows sorted and summed. */
MPIMGR_API mpimgr_status mpimgr_csr_write(const mpimgr_csr* csr, const char* path);

/* Collective set-up. Each rank reads its own part of the file, which all must be able to open; a compressed
 * file or an .npz is streamed by rank 0. No rank holds it all. Otherwise as mpimgr_matrix_scatter. */
MPIMGR_API mpimgr_status mpimgr_matrix_load(mpimgr_comm* comm, const char* path, mpimgr_type value_type,
                                            const mpimgr_matrix_options* options,
                                            const mpimgr_read_options* read_options, mpimgr_matrix** out);

/* Collective set-up. Writes the entries by row, then by column. `path` is read on rank 0 alone. All ranks
 * write a PETSc file at once, so all must see its folder; rank 0 alone opens the others. */
MPIMGR_API mpimgr_status mpimgr_matrix_write(mpimgr_matrix* matrix, const char* path);

/* Collective set-up. Fills `local`, this rank's vector on that side, from a file of one column or one row.
 * Elements that the file leaves out are 0. MPIMGR_ERR_FORMAT if its length is not the side's.
 * @array local[side ? info.local_cols : info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_read_vector(mpimgr_matrix* matrix, int32_t side, const char* path,
                                                   const mpimgr_read_options* read_options, void* local);

/* Collective set-up. The same for one or more vectors that lie one after another, such as right-hand sides.
 * They are the columns of the file's array; in a PETSc file they may also follow each other.
 * @array local[side ? vectors * info.local_cols : vectors * info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_read_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                                    const char* path, const mpimgr_read_options* read_options,
                                                    void* local);

/* Collective set-up. Writes a vector of that side as mpimgr_matrix_write does; all ranks write a .npy file at
 * once too. In Matrix Market and .npz it is one column.
 * @array local[side ? info.local_cols : info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_write_vector(mpimgr_matrix* matrix, int32_t side, const void* local,
                                                    const char* path);

/* Collective set-up. The same for one or more vectors that lie one after another, such as eigenvectors. They
 * are the columns of the file's array; in a PETSc file they follow each other.
 * @array local[side ? vectors * info.local_cols : vectors * info.local_rows] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_write_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                                     const void* local, const char* path);

#endif
