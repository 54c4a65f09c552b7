# The style sheet and the script are compiled in, so that every page can carry them.
foreach(asset page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
endforeach()

set(sources
  axis.cpp chart.cpp colour_map.cpp csv_reader.cpp curve_sections.cpp field_pictures.cpp field_section.cpp frame.cpp
  html.cpp json_file.cpp page.cpp performance_section.cpp png.cpp report.cpp run_page.cpp scan_page.cpp
  colour_scale.cpp cross_section.cpp map_section.cpp refined_file.cpp slice_reader.cpp stored_array.cpp
  thinned_curve.cpp timeline.cpp verdict_section.cpp
  camera.cpp cell_facets.cpp cuts.cpp facets.cpp mask.cpp shaded_view.cpp subject.cpp surface_section.cpp)

tacit_layer(report
  COLD_SOURCES ${sources}
  USES io
  PRIVATE hdf5::hdf5 nlohmann_json::nlohmann_json PNG::PNG)
target_include_directories(tacit_report_cold SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
