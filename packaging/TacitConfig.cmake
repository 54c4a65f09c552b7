# find_package(Tacit [COMPONENTS tridiagonal collectives]) gives Tacit::tridiagonal and Tacit::collectives,
# or whichever of them is installed here.
foreach(tacit_library tridiagonal collectives)
  include("${CMAKE_CURRENT_LIST_DIR}/${tacit_library}.cmake" OPTIONAL RESULT_VARIABLE Tacit_${tacit_library}_FOUND)
endforeach()

foreach(tacit_library IN LISTS Tacit_FIND_COMPONENTS)
  if(Tacit_FIND_REQUIRED_${tacit_library} AND NOT Tacit_${tacit_library}_FOUND)
    set(Tacit_FOUND FALSE)
    set(Tacit_NOT_FOUND_MESSAGE "This installation of Tacit has no library called ${tacit_library}.")
  endif()
endforeach()
