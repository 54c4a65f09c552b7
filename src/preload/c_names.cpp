// The functions that take the place of the host MPI's.
#include <mpi.h>

#include "preload/accelerated.hpp"

namespace tacit::collectives {
namespace {

template <class... Arguments>
[[gnu::always_inline]] inline int serve(Collective collective, Outcome (*attempt)(Session&, Arguments...),
                                        int (*host)(Arguments...), Arguments... arguments) {
  Session* session = Session::current();
  if (session == nullptr) return host(arguments...);
  Tally* tally = session->tally();
  if (tally == nullptr) return attempt(*session, arguments...).accelerated ? MPI_SUCCESS : host(arguments...);

  const auto start = std::chrono::steady_clock::now();
  const Outcome outcome = attempt(*session, arguments...);
  const int status = outcome.accelerated ? MPI_SUCCESS : host(arguments...);
  tally->add(collective, outcome, std::chrono::steady_clock::now() - start);
  return status;
}

int begin_session(int status) {
  if (status == MPI_SUCCESS) Session::begin();
  return status;
}

}  // namespace
}  // namespace tacit::collectives

using namespace tacit::collectives;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names for them
int MPI_Init(int* argc, char*** argv) { return begin_session(PMPI_Init(argc, argv)); }

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return begin_session(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize() {
  Session::end();
  return PMPI_Finalize();
}

int MPI_Barrier(MPI_Comm comm) { return serve(Collective::barrier, try_barrier, PMPI_Barrier, comm); }

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve(Collective::broadcast, try_broadcast, PMPI_Bcast, buffer, count, type, root, comm);
}

int MPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return serve(Collective::reduce, try_reduce, PMPI_Reduce, send, receive, count, type, op, root, comm);
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return serve(Collective::allreduce, try_allreduce, PMPI_Allreduce, send, receive, count, type, op, comm);
}

int MPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int count, MPI_Datatype type,
                  MPI_Comm comm) {
  return serve(Collective::allgather, try_allgather, PMPI_Allgather, send, send_count, send_type, receive, count, type,
               comm);
}

int MPI_Allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int* counts,
                   const int* displacements, MPI_Datatype type, MPI_Comm comm) {
  return serve(Collective::allgatherv, try_allgatherv, PMPI_Allgatherv, send, send_count, send_type, receive, counts,
               displacements, type, comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
