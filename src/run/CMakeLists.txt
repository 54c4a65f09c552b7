tacit_layer(run
  SOURCES case_plan.cpp memory.cpp output_folder.cpp progress.cpp run.cpp run_output.cpp run_settings.cpp statistics.cpp
          summary.cpp
  USES comm io
  PUBLIC nlohmann_json::nlohmann_json)
