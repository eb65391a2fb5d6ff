// The C++ forms of stencils, ghost particles and checkpoints. The Python package's checks have the many
// cases.
#pragma once

#include "support/allocation_failures.hpp"
#include "whole_field_tests.hpp"

namespace {

struct Atom {
  int32_t id;
  std::array<double, 2> position;
  bool operator==(const Atom&) const = default;
};
MPIMGR_STRUCT(Atom, id, position);

class Checkpoints : public WholeFields {
 protected:
  void SetUp() override {
    path.replace_extension(".vtkhdf");
    if (std::string_view(mpimgr::library_info().features).find("hdf5") == std::string_view::npos)
      GTEST_SKIP() << "the build has no HDF5";
  }
};

TEST_F(OnWorld, AStencilIsSolvedForAPaddedField) {
  const mpimgr::Domain domain(world, {8});
  const auto a = domain.stencil_matrix({{-1}, {0}, {1}}, std::array{-1.0, 2.0, -1.0});
  mpimgr::Solver solver(a, {.tolerance = 1e-12});
  std::vector<double> x(domain.padded_size());
  EXPECT_GT(domain.solve(solver, std::vector<double>(x.size(), 2), x).iterations, 0);
  for (int64_t i = domain.start()[0]; i < domain.start()[0] + domain.count()[0]; ++i)
    EXPECT_NEAR(x[domain.index(i)], double((i + 1) * (8 - i)), 1e-9);
}

TEST_F(OnWorld, AtomsMoveInPlaceAndFindTheirGhosts) {
  const int next = (world.rank() + 1) % world.size();
  std::vector<Atom> atoms(1 + world.rank(), {next, {next + 0.5, 0}});
  std::vector<int32_t> destinations(atoms.size(), MPIMGR_NO_RANK);
  destinations.back() = next;
  mpimgr::Migration(world, destinations).in_place(atoms);
  ASSERT_EQ(atoms, (std::vector<Atom>{{world.rank(), {world.rank() + 0.5, 0}}}));

  const mpimgr::Members positions(atoms, &Atom::position);
  auto [plan, ghosts] = mpimgr::Exchange::from_points(world, positions, 1, {double(world.size()), 0});
  std::ranges::sort(ghosts);
  EXPECT_EQ(ghosts, (std::vector<std::array<double, 2>>{{world.rank() - 0.5, 0}, {world.rank() + 1.5, 0}}));
  EXPECT_EQ(mpimgr::balance_points(world, positions), std::vector{world.rank()});
}

TEST_F(OnWorld, AFailedAllocationForGhostsOrAStencilFailsAllAndLeaksNothing) {
  if (world.size() > 2) GTEST_SKIP() << "it is slow on more than 2 ranks";
  const double point = world.rank(), period = world.size();
  const int32_t offset = 1;
  const mpimgr::Domain domain(world, {4});
  allocations::expect_each_may_fail(world.handle(), [&] {
    mpimgr_exchange* plan = nullptr;
    const mpimgr_status status =
        mpimgr_exchange_from_points(world.handle(), 1, &point, 1, 0, 1, &period, &plan);
    return status == MPIMGR_OK ? mpimgr_exchange_free(&plan) : status;
  });
  allocations::expect_each_may_fail(world.handle(), [&] {
    mpimgr_matrix* a = nullptr;
    const mpimgr_status status =
        mpimgr_domain_stencil_matrix(domain.handle(), &offset, 1, &point, 1, MPIMGR_FLOAT64, nullptr, &a);
    return status == MPIMGR_OK ? mpimgr_matrix_free(&a) : status;
  });
}

TEST_F(Checkpoints, AGridsFieldsAndNumbersAreRestored) {
  const Grid grid{{5, 4}, {}};
  const mpimgr::Domain cells(world, grid.shape), faces(world, {6, 4}, {.like = &cells});
  const std::vector<int64_t> p = numbered(cells_of(cells, grid), false);
  const std::vector<std::array<float, 2>> u(faces.padded_size(), {1, 2});
  cells.save(path, {{"p", p}, {"u", u, {faces.handle()}}}, {{"step", 7}, {"time", 0.25}}, {1, 2});
  std::vector<int64_t> found(p.size(), untouched);
  EXPECT_EQ(cells.load(path, {{"p", found}}), (mpimgr::NamedNumbers{{"step", 7}, {"time", 0.25}}));
  EXPECT_EQ(found, p);
  EXPECT_THROW(cells.load(path, {{"u", found}}), mpimgr::FormatError);
}

TEST_F(Checkpoints, TheNodesOfAMeshAreRestoredIntoStructs) {
  const std::vector<Atom> atoms{{world.rank(), {1, 2}}, {-1, {3, 4}}};
  const std::array types{MPIMGR_CELL_LINE};
  const std::array<int64_t, 2> corners{0, 1};
  const std::array length{2.8};
  for (const bool as_mesh : {false, true}) {
    const mpimgr::Members positions(atoms, &Atom::position);
    const mpimgr::NamedField<> ids("id", mpimgr::Members(atoms, &Atom::id));
    as_mesh ? mpimgr::save_mesh(world, path, positions, {types, corners},
                                {ids, {"length", length, {.on_cells = true}}})
            : mpimgr::save_points(world, path, positions, {ids});
    std::vector<Atom> found(mpimgr::count_points(world, path));
    mpimgr::load_points(world, path, mpimgr::Members(found, &Atom::position),
                        {{"id", mpimgr::Members(found, &Atom::id)}});
    EXPECT_EQ(found, atoms);
  }
}

TEST_F(Checkpoints, AFailedAllocationFailsAllAndLeaksNothing) {
  if (world.size() != 2) GTEST_SKIP() << "it is slow, and runs on 2 ranks";
  const mpimgr::Domain domain(world, {4});
  std::vector<double> p(domain.padded_size());
  const auto state = mpimgr::detail::state_of<void>(world, "test", {{"p", p}}, {{"step", 1}});
  allocations::expect_each_may_fail(world.handle(), [&] {
    return mpimgr_domain_save(domain.handle(), path.c_str(), state.get(), nullptr, nullptr);
  });
  allocations::expect_each_may_fail(
      world.handle(), [&] { return mpimgr_domain_load(domain.handle(), path.c_str(), state.get()); });
}

}  // namespace
