#include "io/suffixes.hpp"

#include "io/market/fields.hpp"

namespace mpimgr::core::io {
namespace {

// Lists of suffixes have a blank after each.
constexpr std::string_view own_suffixes = ".mtx .mm .petsc .npz .npy .txt .csv .tsv .gz .bz2 .xz ";
constexpr std::string_view hdf5_suffixes = ".vtkhdf .hdf .h5 .hdf5 ";
constexpr std::string_view foreign_suffixes =
    ".vtk .vti .vtp .vtr .vts .vtu .pvti .pvtu .pvd .xdmf .xmf .exo .cgns .msh .nc .fits .zarr .mat .jld2 "
    ".rds "
    ".rb .hb .rua .rsa .json .xml .yaml .html .xls .xlsx .ods .parquet .feather .pkl .pickle .pt .zip .tar "
    ".tgz "
    ".7z .zst .lz4 .png .jpg .jpeg .tif .tiff .svg .pdf ";

bool is_among(std::string_view list, const std::string& suffix) {
  return !suffix.empty() && list.find(suffix + ' ') != std::string_view::npos;
}

// Removes the last suffix from a path, and returns it.
std::string take_suffix(std::string& path) {
  const size_t dot = path.find_last_of("./ ");
  if (dot == std::string::npos || path[dot] != '.') return "";
  std::string suffix = lower_case(path.substr(dot));
  path.erase(dot);
  return suffix;
}

template <class... Pieces>
[[noreturn]] void refuse_suffix(const std::string& path, const std::string& suffix,
                                const Pieces&... instead) {
  fail(MPIMGR_ERR_ARGUMENT, path, ": the suffix ", suffix, " names a format that this call does not write; ",
       instead...);
}

OutputForm form_by_suffix(const std::string& path, bool sparse) {
  std::string rest = path, suffix = take_suffix(rest), compression;
  OutputForm form;
  if (is_among(".gz .bz2 .xz ", suffix)) {
    form.packing = suffix == ".gz" ? Packing::gzip : suffix == ".bz2" ? Packing::bzip2 : Packing::xz;
    compression = std::exchange(suffix, take_suffix(rest));
  }
  const bool is_binary = is_among(".petsc .npz .npy ", suffix);
  if (is_among(foreign_suffixes, suffix) || is_among(hdf5_suffixes, suffix) ||
      is_among(".gz .bz2 .xz ", suffix) || (is_binary && !compression.empty()) ||
      (sparse && is_among(".npy .csv .tsv ", suffix))) {
    refuse_suffix(path, suffix + compression,
                  sparse ? "write a sparse matrix as .npz, .petsc or .mtx"
                         : "write vectors as .npy, .npz, .petsc, .mtx, .txt, .csv or .tsv",
                  ", and add .gz, .bz2 or .xz to compress a text");
  }
  if (suffix == ".petsc") return {Format::petsc};
  if (suffix == ".npz") return {Format::npz, Packing::zip};
  if (suffix == ".npy") return {Format::npy};
  if (sparse || !is_among(".txt .csv .tsv ", suffix)) return form;
  return {Format::table, form.packing, suffix == ".txt" ? ' ' : suffix == ".csv" ? ',' : '\t'};
}

}  // namespace

OutputForm form_for_matrix(const std::string& path) { return form_by_suffix(path, true); }
OutputForm form_for_vectors(const std::string& path) { return form_by_suffix(path, false); }

void require_npy_suffix(const std::string& path) {
  std::string rest = path;
  const std::string suffix = take_suffix(rest);
  if (suffix == ".npy") return;
  if (is_among(own_suffixes, suffix) || is_among(hdf5_suffixes, suffix) || is_among(foreign_suffixes, suffix))
    refuse_suffix(path, suffix, "it writes NumPy's .npy, and saving a checkpoint writes .vtkhdf or .h5");
}

void require_hdf5_suffix(const std::string& path) {
  std::string rest = path;
  const std::string suffix = take_suffix(rest);
  if (is_among(own_suffixes, suffix) || is_among(foreign_suffixes, suffix))
    refuse_suffix(path, suffix, "a checkpoint is .vtkhdf, .hdf, .h5 or .hdf5");
}

}  // namespace mpimgr::core::io
