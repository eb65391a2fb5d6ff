#pragma once

#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <mpimgr/cereal.hpp>

#include "fixture.hpp"

// It cannot be copied, and cannot be saved if it is labelled "secret".
struct Mesh {
  std::map<std::string, Ints> groups;
  std::unique_ptr<int> level;

  template <class Archive>
  void serialize(Archive& archive) {
    if (groups.contains("secret")) throw std::runtime_error("this mesh is secret");
    archive(groups, level);
  }
  bool operator==(const Mesh& other) const { return groups == other.groups && *level == *other.level; }
};

inline Mesh mesh_of(int rank) {
  return {{{text_of(rank), ints_of(rank)}, {"x", {}}}, std::make_unique<int>(rank)};
}
inline std::vector<Strings> nested_of(int rank) { return {series(rank, text_of), {}, {"", "end"}}; }

template <class T>
void check_object_calls(const mpimgr::Comm& world, T (*make)(int)) {
  const int rank = world.rank(), size = world.size(), root = size - 1;
  const int next = (rank + 1) % size, previous = (rank + root) % size;
  const mpimgr::Request sending = world.isend(make(rank), next);
  EXPECT_TRUE(world.recv<T>(previous) == make(previous));
  EXPECT_TRUE(world.sendrecv(make(rank), next, previous) == make(previous));
  T object = make(rank);
  world.bcast(object, root);
  EXPECT_TRUE(object == make(root));
  EXPECT_TRUE(world.scatter(series(rank == root ? size : 0, make), root) == make(rank));
  EXPECT_TRUE(world.gather(make(rank), root) == series(rank == root ? size : 0, make));
  EXPECT_TRUE(world.allgather(make(rank)) == series(size, make));

  const std::vector<T> two = world.scatter_evenly(series(2 * size, make), root);
  EXPECT_TRUE(two.size() == 2 && two[1] == make(2 * rank + 1));
  EXPECT_TRUE(world.allgatherv(two).values == series(2 * size, make));
  const auto gathered = world.gatherv(std::span(two).first(rank == 0 ? 2 : 0), root);
  EXPECT_TRUE(gathered.values == series(rank == root ? 2 : 0, make));
  EXPECT_EQ(std::ssize(gathered.counts), rank == root ? size : 0);
}

TEST_F(Cpp, NestedVectorsGoThroughEveryObjectCall) { check_object_calls(world, nested_of); }
TEST_F(Cpp, CerealObjectsGoThroughEveryObjectCall) { check_object_calls(world, mesh_of); }

TEST_F(Cpp, AnObjectThatOneRankCannotSaveFailsTheCallOnAll) {
  Mesh mesh = mesh_of(rank);
  if (rank == root) mesh.groups["secret"];
  EXPECT_ERROR(ArgumentError, "this mesh is secret", world.bcast(mesh, root));
  EXPECT_ERROR(ArgumentError, "this mesh is secret", world.allgather(mesh));
  EXPECT_EQ(world.allreduce(rank, mpimgr::sum), triangle);
}

TEST_F(Cpp, BytesOfAnotherTypeAreAMismatch) {
  std::vector<Strings> nested;
  Mesh mesh;
  for (const std::string& bytes : {std::string("abc"), std::string(64, '\xff')}) {
    EXPECT_ERROR(MismatchError, "not an object of the type", world.sendrecv(bytes, next, nested, previous));
    EXPECT_ERROR(MismatchError, "not an object of the type", world.sendrecv(bytes, next, mesh, previous));
  }
}
