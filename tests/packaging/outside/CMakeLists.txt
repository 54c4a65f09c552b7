# A project of someone else's, which uses an installed Tacit. LIBRARIES says which of the two.
cmake_minimum_required(VERSION 3.25)
project(Outside LANGUAGES C)
find_package(Tacit 0.1 REQUIRED COMPONENTS ${LIBRARIES})

if(tridiagonal IN_LIST LIBRARIES)
  add_executable(tridiagonal tridiagonal.c)
  target_link_libraries(tridiagonal PRIVATE Tacit::tridiagonal)
endif()

if(collectives IN_LIST LIBRARIES)
  find_package(MPI REQUIRED)
  add_executable(collectives collectives.c)
  target_link_libraries(collectives PRIVATE Tacit::collectives MPI::MPI_C)
endif()
