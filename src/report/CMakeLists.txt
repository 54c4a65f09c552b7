find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

# The style sheet and the script are compiled in, so that every page can carry them.
foreach(asset page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
endforeach()

set(sources
  axis.cpp chart.cpp colour_map.cpp csv_reader.cpp curve_sections.cpp field_pictures.cpp field_section.cpp frame.cpp
  html.cpp json_file.cpp page.cpp performance_section.cpp png.cpp report.cpp run_page.cpp scan_page.cpp
  slice_reader.cpp thinned_curve.cpp timeline.cpp)

tacit_layer(report
  SOURCES ${sources}
  USES io
  PRIVATE hdf5::hdf5 nlohmann_json::nlohmann_json)
target_include_directories(tacit_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tacit_report SYSTEM PRIVATE ${STB_INCLUDE_DIR})

# This code runs once and mostly joins strings, so it is built for a short build: lightly optimised, and as one unit,
# which takes a third of the time.
target_compile_options(tacit_report PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(tacit_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Never built. It puts each file into compile_commands.json, for clang-tidy and editors.
add_library(tacit_report_files OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(tacit_report_files PRIVATE tacit_settings tacit_io hdf5::hdf5 nlohmann_json::nlohmann_json)
target_include_directories(tacit_report_files PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tacit_report_files SYSTEM PRIVATE ${STB_INCLUDE_DIR})
