! Makes each collective once, through whichever binding is defined: MPIF, MPI or MPI_F08.
program collectives
#if defined(MPI_F08)
  use mpi_f08
#elif defined(MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF)
  include 'mpif.h'
#endif
#if defined(MPI_F08)
  type(MPI_Datatype) :: absolute
  type(MPI_Comm) :: copy
#else
  integer :: absolute, copy
#endif
  integer :: rank, ranks, error, provided, n
  integer, volatile :: message
  integer, allocatable :: gathered(:)
  integer(kind=MPI_ADDRESS_KIND) :: address(1)
  double precision :: total
  logical :: mine, everyone

#if defined(MPI)
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
#else
  call MPI_Init(error)
#endif
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)

  error = -1
  call MPI_Barrier(MPI_COMM_WORLD, error)
  if (error /= MPI_SUCCESS) error stop 'barrier'

  message = 10 + rank
  call MPI_Get_address(message, address(1), error)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, error)
  call MPI_Type_commit(absolute, error)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, error)
  if (message /= 11) error stop 'broadcast'
  call MPI_Type_free(absolute, error)

  mine = rank /= 1
  everyone = .true.
  call MPI_Reduce(mine, everyone, 1, MPI_LOGICAL, MPI_LAND, 0, MPI_COMM_WORLD, error)
  if (everyone .neqv. rank /= 0) error stop 'reduce'

  total = rank
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (total /= ranks * (ranks - 1) / 2) error stop 'allreduce'

  allocate (gathered(0:ranks - 1))
  gathered = rank
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
  if (any(gathered /= [(n, n=0, ranks - 1)])) error stop 'allgather'

  call MPI_Allgatherv(rank, 1, MPI_INTEGER, gathered, [(1, n=1, ranks)], [(ranks - n, n=1, ranks)], MPI_INTEGER, &
                      MPI_COMM_WORLD, error)
  if (any(gathered /= [(ranks - n, n=1, ranks)])) error stop 'allgatherv'

  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_free(copy, error)
  if (copy /= MPI_COMM_NULL) error stop 'free'

#if defined(MPI_F08)
  call MPI_Finalize()
#else
  call MPI_Finalize(error)
#endif
end program
