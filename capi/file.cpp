#include <mpimgr/c/file.h>

#include "comm/validate.hpp"
#include "io/files/output.hpp"
#include "io/formats.hpp"
#include "matrix.hpp"
#include "matrix/load.hpp"
#include "matrix/write.hpp"

using namespace mpimgr::core;

namespace {

const char* required_path(const char* path) { return &required(path, "path"); }

io::ReadOptions reading_of(const mpimgr_read_options* given) {
  const mpimgr_read_options options = read_options(given);
  return {{options.progress, options.progress_context}, options.file_type, options.object};
}

}  // namespace

mpimgr_status mpimgr_file_get_info(const char* path, mpimgr_file_info* info) {
  return guard(__func__, [&] {
    const io::FileInfo header = io::read_file_info(required_path(path));
    write_result(info,
                 {.size = 0,
                  .rows = header.rows,
                  .cols = header.cols,
                  .entries = header.entries,
                  .field = static_cast<int32_t>(header.field),
                  .symmetry = static_cast<int32_t>(header.symmetry),
                  .dense = header.dense ? 1 : 0,
                  .value_type = header.field == io::Field::complex ? MPIMGR_COMPLEX128 : MPIMGR_FLOAT64,
                  .format = static_cast<int32_t>(header.format),
                  .vectors = header.vectors},
                 "info");
  });
}

mpimgr_status mpimgr_file_write(const char* path, const void* bytes, int64_t count) {
  return guard(__func__, [&] {
    require_array(bytes, count, 1, {"bytes", "count"});
    io::OutputFile file(required_path(path));
    file.write({static_cast<const char*>(bytes), static_cast<size_t>(count)});
    file.commit();
  });
}

mpimgr_status mpimgr_file_convert(mpimgr_comm* comm, const char* from_path, const char* to_path,
                                  const mpimgr_read_options* read_options) {
  return guard(__func__, [&] {
    Comm& group = object(comm, "comm");
    const Call call(group, "file_convert");
    io::ReadOptions reading;
    together(group, [&] { reading = reading_of(read_options); });
    convert_file(group, from_path, to_path, reading);
  });
}

mpimgr_status mpimgr_csr_read(const char* path, mpimgr_type index_type, mpimgr_type value_type,
                              int32_t index_base, const mpimgr_read_options* read_options, mpimgr_csr** out) {
  return guard(__func__, [&] {
    mpimgr_csr*& result = output(out);
    result = make_csr(io::read_csr(path, {index_type, value_type, index_base}, reading_of(read_options)));
  });
}

mpimgr_status mpimgr_csr_write(const mpimgr_csr* csr, const char* path) {
  return guard(__func__, [&] {
    const Csr& matrix = object(csr, "csr");
    io::write_csr(matrix, required_path(path));
  });
}

mpimgr_status mpimgr_matrix_load(mpimgr_comm* comm, const char* path, mpimgr_type value_type,
                                 const mpimgr_matrix_options* options,
                                 const mpimgr_read_options* read_options, mpimgr_matrix** out) {
  return guard(__func__, [&] {
    set_if_wanted(out, nullptr);
    Comm& group = object(comm, "comm");
    const Call call(group, "matrix_load");
    MatrixOptions chosen;
    io::ReadOptions reading;
    together(group, [&] {
      output(out);
      chosen = read_matrix_options(options);
      reading = reading_of(read_options);
    });
    publish(group, make_matrix(group, load_rows(group, path, value_type, chosen, reading), chosen), out);
  });
}

mpimgr_status mpimgr_matrix_write(mpimgr_matrix* matrix, const char* path) {
  return guard(__func__, [&] {
    const StoredMatrix& a = stored_matrix(matrix);
    const Call call = matrix_call(a, "matrix_write");
    write_rows(a.comm(), a.owned_rows(), path);
  });
}

mpimgr_status mpimgr_matrix_read_vector(mpimgr_matrix* matrix, int32_t side, const char* path,
                                        const mpimgr_read_options* read_options, void* local) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_read_vector");
    io::ReadOptions reading;
    together(a.comm(), [&] { reading = reading_of(read_options); });
    load_vector(a.comm(), path, a.value_type(), whole_vector_owners(a, side), reading, local);
  });
}

mpimgr_status mpimgr_matrix_read_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                         const char* path, const mpimgr_read_options* read_options,
                                         void* local) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_read_vectors");
    io::ReadOptions reading;
    together(a.comm(), [&] { reading = reading_of(read_options); });
    load_vector(a.comm(), path, a.value_type(), whole_vector_owners(a, side), reading, local, vectors);
  });
}

mpimgr_status mpimgr_matrix_write_vector(mpimgr_matrix* matrix, int32_t side, const void* local,
                                         const char* path) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_write_vector");
    write_vector(a.comm(), whole_vector_owners(a, side), a.value_type(), local, path);
  });
}

mpimgr_status mpimgr_matrix_write_vectors(mpimgr_matrix* matrix, int32_t side, int64_t vectors,
                                          const void* local, const char* path) {
  return guard(__func__, [&] {
    const Operator& a = object(matrix, "matrix");
    const Call call = matrix_call(a, "matrix_write_vectors");
    write_vector(a.comm(), whole_vector_owners(a, side), a.value_type(), local, path, vectors);
  });
}
