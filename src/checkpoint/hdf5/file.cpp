// HDF5's calls on a file that all ranks have opened are collective. Each is the first thing in its
// together(), so that no rank can fail before it and leave the others waiting.
#include "checkpoint/hdf5/file.hpp"

#include "checkpoint/hdf5/calls.hpp"
#include "io/one_file.hpp"
#include "parallel_io/rank_team.hpp"
#include "parallel_io/shared_draft.hpp"

namespace mpimgr::core {
namespace {

using Hdf5Extents = std::array<hsize_t, H5S_MAX_RANK>;

Hdf5Extents as_extents(const std::vector<int64_t>& numbers) {
  Hdf5Extents extents{};
  std::ranges::copy(numbers, extents.begin());
  return extents;
}

int64_t bytes_of_extents(const std::vector<int64_t>& extents, io::NumberType number) {
  int64_t bytes = number.size;
  for (const int64_t extent : extents) bytes = checked_multiply(bytes, extent, "the file's size");
  return bytes;
}

// What a collective read or write of this rank's box needs.
struct Hdf5Transfer {
  Hdf5Transfer(const Hdf5Use& hdf5, const Hdf5Array& array)
      : in_file(hdf5.own(
            H5Screate_simple(static_cast<int>(array.shape.size()), as_extents(array.shape).data(), nullptr))),
        in_memory(hdf5.own(
            H5Screate_simple(static_cast<int>(array.count.size()), as_extents(array.count).data(), nullptr))),
        options(hdf5.own(H5Pcreate(H5P_DATASET_XFER))),
        is_empty(bytes_of_extents(array.shape, array.number) == 0) {
    hdf5.check(H5Pset_dxpl_mpio(options, H5FD_MPIO_COLLECTIVE));
    if (bytes_of_extents(array.count, array.number) == 0) {
      hdf5.check(H5Sselect_none(in_file));
      hdf5.check(H5Sselect_none(in_memory));
    } else {
      hdf5.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, as_extents(array.start).data(), nullptr,
                                     as_extents(array.count).data(), nullptr));
    }
  }

  Hdf5Id in_file, in_memory, options;
  bool is_empty;  // On all ranks.
};

Hdf5Id access_by_all(const Hdf5Use& hdf5, Comm& comm) {
  Hdf5Id access;
  together(comm, [&] { access = hdf5.own(H5Pcreate(H5P_FILE_ACCESS)); });
  MPI_Info hints = MPI_INFO_NULL;
  together(comm, [&] {
    // ROMIO merges boxes that interleave in the file in a buffer of this size, faster while that stays in the
    // cache.
    if (MPI_Info_create(&hints) == MPI_SUCCESS) MPI_Info_set(hints, "cb_buffer_size", "4194304");
    const herr_t result = H5Pset_fapl_mpio(access, comm.native(), hints);
    if (hints != MPI_INFO_NULL) MPI_Info_free(&hints);
    hdf5.check(result);
  });
  return access;
}

void write_hdf5_array(const Hdf5Use& hdf5, Comm& comm, hid_t file, const Hdf5Array& array, Bytes& staged) {
  std::optional<Hdf5Transfer> transfer;
  Hdf5Id creation, dataset;
  together(comm, [&] {
    transfer.emplace(hdf5, array);
    creation = hdf5.own(H5Pcreate(H5P_DATASET_CREATE));
    hdf5.check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    // Without the time, the same state gives the same file.
    hdf5.check(H5Pset_obj_track_times(creation, false));
    const int64_t bytes = bytes_of_extents(array.count, array.number);
    if (bytes >= staged.size()) staged = Bytes(bytes + 1);
    if (bytes > 0) array.fill(staged.data());
  });
  const hid_t type = hdf5_type_of(array.number);
  together(comm, [&] {
    dataset = hdf5.own(
        H5Dcreate2(file, array.name.c_str(), type, transfer->in_file, H5P_DEFAULT, creation, H5P_DEFAULT));
  });
  if (transfer->is_empty) return;
  together(comm, [&] {
    hdf5.check(
        H5Dwrite(dataset, type, transfer->in_memory, transfer->in_file, transfer->options, staged.data()));
  });
}

void write_hdf5_attribute(const Hdf5Use& hdf5, Comm& comm, hid_t file, const Hdf5Attribute& attribute) {
  Hdf5Id type, space, made;
  const void* values = nullptr;
  together(comm, [&] {
    if (!attribute.letters.empty()) {
      values = attribute.letters.data();
      type = hdf5.own(H5Tcopy(H5T_C_S1));
      hdf5.check(H5Tset_size(type, attribute.letters.size()));
      hdf5.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
      space = hdf5.own(H5Screate(H5S_SCALAR));
      return;
    }
    const bool whole = attribute.reals.empty();
    const hsize_t length = attribute.integers.size() + attribute.reals.size();
    values = whole ? static_cast<const void*>(attribute.integers.data()) : attribute.reals.data();
    type = hdf5.own(H5Tcopy(whole ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
    space = hdf5.own(H5Screate_simple(1, &length, nullptr));
  });
  together(comm, [&] {
    made = hdf5.own(H5Acreate_by_name(file, attribute.owner.c_str(), attribute.name.c_str(), type, space,
                                      H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  });
  together(comm, [&] { hdf5.check(H5Awrite(made, type, values)); });
}

class SerialIndex final : public Hdf5Index {
 public:
  SerialIndex(const Hdf5Use& hdf5, const std::string& path) : hdf5_(hdf5) {
    const Hdf5Id access = hdf5.own(H5Pcreate(H5P_FILE_ACCESS));
    // Cluster file systems often have no locks, and a file is never changed where it lies.
    hdf5.check(H5Pset_file_locking(access, false, true));
    file_ = Hdf5Id(hdf5.check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), MPIMGR_ERR_FORMAT,
                              "expected a checkpoint, but the file is cut off, damaged or not HDF5"));
  }

  std::vector<std::string> list(const std::string& group) const override {
    std::vector<std::string> names;
    if (!has(group)) return names;
    H5G_info_t info{};
    sound(H5Gget_info_by_name(file_, group.c_str(), &info, H5P_DEFAULT));
    for (hsize_t k = 0; k < info.nlinks; ++k) {
      const auto fetch = [&](char* name, size_t room) {
        return sound(
            H5Lget_name_by_idx(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, k, name, room, H5P_DEFAULT));
      };
      std::string& name = names.emplace_back(fetch(nullptr, 0), '\0');
      fetch(name.data(), name.size() + 1);
    }
    return names;
  }

  std::optional<Hdf5Array> find(const std::string& name) const override {
    using enum io::NumberType::Kind;
    if (!has(name)) return std::nullopt;
    const Hdf5Id object(sound(H5Oopen(file_, name.c_str(), H5P_DEFAULT)));
    if (H5Iget_type(object) != H5I_DATASET) return std::nullopt;
    const Hdf5Id type(sound(H5Dget_type(object))), space(sound(H5Dget_space(object)));
    const H5T_class_t kind = H5Tget_class(type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT) return std::nullopt;
    Hdf5Extents extents{};
    const int axes = sound(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    const io::NumberType number{kind == H5T_FLOAT                   ? real
                                : H5Tget_sign(type) == H5T_SGN_NONE ? natural
                                                                    : integer,
                                static_cast<int64_t>(H5Tget_size(type))};
    return Hdf5Array{name, number, {extents.begin(), extents.begin() + axes}, {}, {}};
  }

  std::vector<int64_t> integers(const std::string& owner, const char* attribute) const override {
    if (!has(owner) || sound(H5Aexists_by_name(file_, owner.c_str(), attribute, H5P_DEFAULT)) == 0) return {};
    const Hdf5Id found(sound(H5Aopen_by_name(file_, owner.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT)));
    std::vector<int64_t> values(sound(H5Sget_simple_extent_npoints(Hdf5Id(sound(H5Aget_space(found))))));
    sound(H5Aread(found, H5T_NATIVE_INT64, values.data()));
    return values;
  }

  void read(const std::string& name, io::NumberType number, void* values) const override {
    const Hdf5Id dataset(sound(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
    sound(H5Dread(dataset, hdf5_type_of(number), H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }

 private:
  // It is an error to HDF5 if a group on the way is missing.
  bool has(const std::string& name) const { return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0; }
  template <class Result>
  Result sound(Result result) const {
    return hdf5_.check(result, MPIMGR_ERR_FORMAT, "the file is damaged");
  }

  const Hdf5Use& hdf5_;
  Hdf5Id file_;
};

class ParallelReader final : public Hdf5Reader {
 public:
  ParallelReader(Comm& comm, const char* path) : comm_(comm), plain_(path, 0, "VTKHDF"), hdf5_(path) {}

  void inspect(FunctionRef<void(const Hdf5Index&)> inspect) override {
    together(comm_, [&] {
      if (comm_.rank() == 0) inspect(SerialIndex(hdf5_, plain_.path()));
    });
  }

  std::vector<Bytes> read(std::span<const Hdf5Array> arrays) override {
    RankTeam ranks(comm_);
    io::require_one_file(ranks, plain_);
    std::vector<Bytes> boxes;
    std::vector<Hdf5Transfer> transfers;
    std::string name;
    together(comm_, [&] {
      name = name_for_mpi(plain_.path(), plain_.descriptor());
      for (const Hdf5Array& array : arrays) {
        boxes.emplace_back(bytes_of_extents(array.count, array.number) + 1);
        transfers.emplace_back(hdf5_, array);
      }
    });
    const Hdf5Id access = access_by_all(hdf5_, comm_);
    Hdf5Id file;
    together(comm_, [&] { file = hdf5_.own(H5Fopen(name.c_str(), H5F_ACC_RDONLY, access)); });
    together(comm_, [&] { plain_.require_unchanged(); });
    for (size_t k = 0; k < arrays.size(); ++k) {
      const Hdf5Transfer& transfer = transfers[k];
      if (transfer.is_empty) continue;
      Hdf5Id dataset;
      together(comm_, [&] { dataset = hdf5_.own(H5Dopen2(file, arrays[k].name.c_str(), H5P_DEFAULT)); });
      together(comm_, [&] {
        hdf5_.check(H5Dread(dataset, hdf5_type_of(arrays[k].number), transfer.in_memory, transfer.in_file,
                            transfer.options, boxes[k].data()));
      });
    }
    return boxes;
  }

 private:
  Comm& comm_;
  io::PlainFile plain_;
  Hdf5Use hdf5_;
};

}  // namespace

void write_hdf5(Comm& comm, const char* path, const Hdf5Contents& contents) {
  constexpr int64_t bytes_of_an_entry = 1 << 12;  // More than HDF5's own records take.
  int64_t size = 4 * bytes_of_an_entry;
  together(comm, [&] {
    for (const Hdf5Array& array : contents.arrays)
      size = checked_add(size, bytes_of_extents(array.shape, array.number) + bytes_of_an_entry,
                         "the file's size");
  });
  SharedDraft draft(comm);
  draft.create(path, size);
  std::optional<Hdf5Use> in_use;
  together(comm, [&] { in_use.emplace(draft.path()); });
  const Hdf5Use& hdf5 = *in_use;
  const Hdf5Id access = access_by_all(hdf5, comm);
  Hdf5Id file;
  together(comm,
           [&] { file = hdf5.own(H5Fcreate(draft.name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)); });
  for (const std::string& group : contents.groups)
    together(comm, [&] { hdf5.own(H5Gcreate2(file, group.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)); });
  Bytes staged;
  for (const Hdf5Array& array : contents.arrays) {
    write_hdf5_array(hdf5, comm, file, array, staged);
    draft.start_sync();
  }
  for (const Hdf5Attribute& attribute : contents.attributes)
    write_hdf5_attribute(hdf5, comm, file, attribute);
  together(comm, [&] { hdf5.check(H5Fclose(file.release())); });
  draft.sync();
  draft.commit();
}

std::unique_ptr<Hdf5Reader> open_hdf5(Comm& comm, const char* path) {
  std::unique_ptr<Hdf5Reader> reader;
  together(comm, [&] {
    require(path != nullptr, "path is NULL");
    reader = std::make_unique<ParallelReader>(comm, path);
  });
  return reader;
}

}  // namespace mpimgr::core
