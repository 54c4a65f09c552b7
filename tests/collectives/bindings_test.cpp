// Other ways to spell the same calls, which the ranks of one collective may mix. At least two ranks.
#include <numeric>

#include "collectives/ranks.hpp"

#ifdef OPEN_MPI
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
// The common blocks as compilers other than gfortran spell them. test_fortran has gfortran's.
int mpi_fortran_in_place, mpi_fortran_in_place__, MPI_FORTRAN_IN_PLACE;
int mpi_fortran_bottom, mpi_fortran_bottom__, MPI_FORTRAN_BOTTOM;
void mpi_allgather(void* send, const MPI_Fint* send_count, const MPI_Fint* send_type, void* receive,
                   const MPI_Fint* count, const MPI_Fint* type, const MPI_Fint* comm, MPI_Fint* error);
decltype(mpi_allgather) mpi_allgather__, MPI_ALLGATHER;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
#endif

namespace tacit::collectives {
namespace {

[[maybe_unused]] std::vector<int> all_ranks() {
  std::vector<int> ranks(world_size());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

#ifdef OPEN_MPI

TEST(Bindings, FortransSentinelsAreKnownInEverySpelling) {
  for (const auto& [allgather, in_place, bottom] :
       {std::tuple(&mpi_allgather, &mpi_fortran_in_place, &mpi_fortran_bottom),
        std::tuple(&mpi_allgather__, &mpi_fortran_in_place__, &mpi_fortran_bottom__),
        std::tuple(&MPI_ALLGATHER, &MPI_FORTRAN_IN_PLACE, &MPI_FORTRAN_BOTTOM)}) {
    std::vector<int> all(world_size(), world_rank());
    MPI_Aint address = 0;
    MPI_Get_address(all.data(), &address);
    MPI_Datatype absolute = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    const MPI_Fint one = 1;
    const MPI_Fint integer = MPI_Type_c2f(MPI_INT);
    const MPI_Fint type = MPI_Type_c2f(absolute);
    const MPI_Fint world = MPI_Comm_c2f(MPI_COMM_WORLD);
    allgather(in_place, &one, &integer, bottom, &one, &type, &world, nullptr);
    EXPECT_EQ(all, all_ranks());
    MPI_Type_free(&absolute);
  }
}

#endif
#if MPI_VERSION >= 4

TEST(Bindings, OneRankMayUseTheLargeCountCalls) {
  MPI_Comm world = MPI_COMM_WORLD;
  const HostCalls host_calls(world);
  const int rank = world_rank();
  const int size = world_size();
  const auto call = [&](auto large, auto usual, auto... arguments) {
    rank == 0 ? large(arguments..., world) : usual(arguments..., world);
  };
  int value = 7 + rank;
  call(MPI_Bcast_c, MPI_Bcast, &value, 1, MPI_INT, 1);
  EXPECT_EQ(value, 8);
  call(MPI_Allreduce_c, MPI_Allreduce, &rank, &value, 1, MPI_INT, MPI_MAX);
  EXPECT_EQ(value, size - 1);
  call(MPI_Reduce_c, MPI_Reduce, &size, &value, 1, MPI_INT, MPI_SUM, 0);
  EXPECT_EQ(value, rank == 0 ? size * size : size - 1);
  std::vector<int> all(size, -1);
  call(MPI_Allgather_c, MPI_Allgather, &rank, 1, MPI_INT, all.data(), 1, MPI_INT);
  const std::vector<int> ranks = all_ranks();
  EXPECT_EQ(all, ranks);

  all.assign(size, -1);
  if (rank == 0) {
    MPI_Allgatherv_c(&rank, 1, MPI_INT, all.data(), std::vector<MPI_Count>(size, 1).data(),
                     std::vector<MPI_Aint>(ranks.begin(), ranks.end()).data(), MPI_INT, world);
  } else {
    MPI_Allgatherv(&rank, 1, MPI_INT, all.data(), std::vector(size, 1).data(), ranks.data(), MPI_INT, world);
  }
  EXPECT_EQ(all, ranks);
  EXPECT_EQ(host_calls.count, 0);
}

TEST(Bindings, TypesMayBeMadeWithLargeCounts) {
  std::array<MPI_Datatype, 4> types{};
  const std::array<MPI_Count, 2> backwards{1, 0};
  MPI_Type_contiguous_c(2, MPI_INT, types.data());
  MPI_Type_dup(types[0], &types[1]);
  MPI_Type_create_indexed_block_c(2, 1, backwards.data(), MPI_INT, &types[2]);
  MPI_Type_contiguous_c(1, types[2], &types[3]);
  for (std::size_t n = 0; n < types.size(); ++n) {
    MPI_Type_commit(&types[n]);
    std::array data{1, 2};
    if (world_rank() == 0) {
      MPI_Bcast(data.data(), 2, MPI_INT, 0, MPI_COMM_WORLD);
    } else {
      data = {};
      MPI_Bcast(data.data(), 1, types[n], 0, MPI_COMM_WORLD);
      EXPECT_EQ(data, n < 2 ? (std::array{1, 2}) : (std::array{2, 1}));
    }
    MPI_Type_free(&types[n]);
  }
}

#endif

}  // namespace
}  // namespace tacit::collectives
