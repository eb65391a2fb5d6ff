/* Matrices that are weighted sums of Pauli words, and store no entries. Calls that need entries refuse them
 * with MPIMGR_ERR_UNSUPPORTED; all others take them.
 *
 * A word is in full, with one letter of IXYZ for each qubit, or sparse, with letters and qubits' numbers:
 * "IXIZ" or "X1 Z3". Its matrix is the letters' Kronecker product, so qubit 0 is the highest bit of a state.
 */
#ifndef MPIMGR_C_PAULIS_H
#define MPIMGR_C_PAULIS_H

#include <mpimgr/c/matrix.h>

/* Collective set-up. The sum of coefficients[k] times words[k]; all ranks give the same. There are from 1 to
 * 58 qubits, and words may repeat. With a real value_type, each word needs an even number of Ys. Rows are
 * owned uniformly, on any number of ranks, so `options` may name no other owners. Beyond x and y, a multiply
 * uses up to one and a half times this rank's part of a vector. The caller frees the matrix.
 * @array words[terms]
 * @array coefficients[terms] of value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_from_paulis(mpimgr_comm* comm, int32_t qubits, int64_t terms,
                                                   const char* const* words, const void* coefficients,
                                                   mpimgr_type value_type,
                                                   const mpimgr_matrix_options* options, mpimgr_matrix** out);

/* Collective set-up. The same sum on a sector: the states that have `ones` bits set, in rising order. A sum
 * that leads out of the sector is MPIMGR_ERR_ARGUMENT, here and in mpimgr_matrix_set_coefficients; its single
 * words may. A rank keeps room for all the elements of x that its rows read.
 * @array words[terms]
 * @array coefficients[terms] of value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_from_paulis_in_sector(mpimgr_comm* comm, int32_t qubits, int32_t ones,
                                                             int64_t terms, const char* const* words,
                                                             const void* coefficients, mpimgr_type value_type,
                                                             const mpimgr_matrix_options* options,
                                                             mpimgr_matrix** out);

/* Collective set-up. New coefficients for the same words, in the same order; all ranks give the same. On
 * failure the matrix keeps its old ones. MPIMGR_ERR_UNSUPPORTED for any other kind of matrix.
 * @array coefficients[terms] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_set_coefficients(mpimgr_matrix* matrix, const void* coefficients,
                                                        int64_t terms);

/* Local. The basis state of each element of this rank's vectors, as the integer with those bits. This and the
 * calls below take a Pauli sum or its complex view, and no other matrix.
 * @array states[info.local_rows] */
MPIMGR_API mpimgr_status mpimgr_matrix_states(const mpimgr_matrix* matrix, int64_t* states);

/* Collective set-up. The same operator with its entries stored, except those that are zero. It has the same
 * owners unless `options` gives others, and does not follow new coefficients. The caller frees it. */
MPIMGR_API mpimgr_status mpimgr_matrix_stored(mpimgr_matrix* matrix, const mpimgr_matrix_options* options,
                                              mpimgr_matrix** out);

/* Collective set-up. <x|word|x> for each of `count` words, on every rank; all ranks give the same words. They
 * need not be the sum's, nor keep its sector. Words that flip the same qubits share their pass over x. The
 * bits of the results do not depend on the ranks or the threads.
 * @array words[count], expectations[count]
 * @array x[info.local_cols] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_expectations(mpimgr_matrix* matrix, int64_t count,
                                                    const char* const* words, const void* x,
                                                    double* expectations);

/* Collective set-up. The trace of |x><x| over all but `count` qubits, at most 16, on every rank. It has
 * 2^count rows and columns, and lies column after column. The first listed qubit is the highest bit of their
 * indices. x is not normalised first, and is not gathered. The last bits depend on the number of ranks.
 * @array qubits[count]
 * @array x[info.local_cols], density[] of info.value_type */
MPIMGR_API mpimgr_status mpimgr_matrix_reduced_density(mpimgr_matrix* matrix, const void* x, int32_t count,
                                                       const int32_t* qubits, void* density);

#endif
