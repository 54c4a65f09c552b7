#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "collectives/tuning.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace tacit {
namespace {

CLI::App& add_command(CLI::App& app, Command& command, Command::Kind kind, const std::string& name,
                      const std::string& help) {
  return *app.add_subcommand(name, help)->callback([&command, kind] { command.kind = kind; });
}

void add_device_option(CLI::App& app, Command& command) {
  const auto choose = [&](const std::string& word) {
    if (word != "auto") command.device = word == "gpu" ? DeviceChoice::gpu : DeviceChoice::cpu;
  };
  app.add_option_function<std::string>("--device", choose, "Where to compute (default: auto, a GPU if there is one)")
      ->type_name("DEVICE")
      ->transform(CLI::IsMember({"auto", "cpu", "gpu"}, CLI::ignore_case));
}

void add_threads_option(CLI::App& app, Command& command) {
  app.add_option("--threads", command.threads, "Threads for each rank (default: its share of the cores)")
      ->check(CLI::Range(1, 1024));
}

void add_case_options(CLI::App& app, Command& command) {
  CaseSource& source = command.source;
  app.add_option_function<std::string>(
         "CASE", [&](const std::string& path) { source.path = path; }, "The case file (TOML)")
      ->required();
  app.add_option("--set", source.overrides, "Change a key of the case, such as time.end=10; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_device_option(app, command);
}

void add_run_options(CLI::App& app, Command& command) {
  add_case_options(app, command);
  RunOptions& run = command.run;
  app.add_option_function<std::string>(
         "--output", [&](const std::string& path) { run.output = path; },
         "The folder for the results (default: the case's name with .out)")
      ->type_name("DIR");
  add_threads_option(app, command);
  CLI::Option* resume =
      app.add_flag("--resume", run.resume, "Go on from the last checkpoint, or start if there is none");
  app.add_flag("--force", run.force, "Replace the results in the output folder")->excludes(resume);
  app.add_option("--start-from", run.start_from, "Start a flow from the last snapshot of another run, on any grid")
      ->type_name("DIR")
      ->check(CLI::ExistingPath.description(""));
  app.add_flag("--trace", run.trace, "Write trace.json, a timeline of the first steps for Perfetto");
  app.add_flag("--quiet", run.quiet, "Print no description and no progress");
}

CLI::App& add_benchmark(CLI::App& bench, Command& command, const std::string& name, const std::string& help) {
  CLI::App& benchmark = *bench.add_subcommand(name, help)->callback([&command, name] { command.benchmark = name; });
  for (CLI::Option* option : bench.get_options()) {
    if (option != bench.get_help_ptr()) benchmark.excludes(option);
  }
  return benchmark;
}

void add_machine_options(CLI::App& app, Command& command) {
  add_device_option(app, command);
  add_threads_option(app, command);
  app.add_option("--megabytes", command.machine.megabytes, "Data for each thread (default: 300) or GPU (2000)")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--seconds", command.machine.seconds, "How long to step each solver (default: 2)")
      ->check(CLI::Range(0, 3600));
}

void add_collective_options(CLI::App& app, bench::CollectiveOptions& options) {
  const auto& names = collectives::collective_names;
  app.add_option("--only", options.only, "The collectives to measure (default: all)")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())));
  app.add_option("--sizes", options.sizes, "Message sizes, with commas between (default: 8 B to 4 MiB)")
      ->type_name("BYTES")
      ->delimiter(',');
  app.add_option("--rounds", options.rounds, "How often to time each (default: 9)")->check(CLI::Range(1, 10'000));
  app.add_flag("--fixed-root", options.fixed_root, "Keep rank 0 as the root, which otherwise moves on with each call");
  app.add_option("--output", options.output, "The folder for the results (default: bench-collectives.out)")
      ->type_name("DIR");
  app.add_option("--save-tuning", options.tuning_file, "Write a file that tells the library where to step aside")
      ->type_name("FILE");
}

void add_gkv_options(CLI::App& app, Command& command) {
  app.add_option("NAMELIST", command.namelist, "GKV's input file")->required();
  const auto size = [&](const char* name, Index& value, int least, const char* help) {
    return app.add_option(name, value, help)->check(CLI::Range(least, 1 << 14));
  };
  const auto parity = [](int remainder, const char* problem) {
    return CLI::Validator(
        [=](const std::string& digits) { return (digits.back() - '0') % 2 == remainder ? "" : digits + problem; }, "");
  };
  flux_tube::GkvGrid& grid = command.gkv_grid;
  size("--kx-modes", grid.kx_modes, 1, "GKV's 2 nx + 1; needed for a nonlinear run")
      ->check(parity(1, " is even; give GKV's 2 nx + 1"));
  size("--ky-modes", grid.ky_modes, 2, "GKV's global_ny + 1 (default: 13)");
  size("--z-points", grid.z_points, 6, "GKV's 2 global_nz (default: chosen by the run)");
  size("--vpar-points", grid.vpar_points, 6, "GKV's 2 global_nv (default: chosen by the run)")
      ->check(parity(0, " is odd; give GKV's 2 global_nv"));
  size("--mu-points", grid.mu_points, 4, "GKV's global_nm + 1 (default: chosen by the run)");
}

/// A command that is handed over to a function of the Python package.
CLI::App& add_python_command(CLI::App& app, Command& command, const std::string& name, const std::string& function,
                             const std::string& help) {
  return *app.add_subcommand(name, help)->callback([&command, function] {
    command.kind = Command::Kind::python;
    command.python.function = function;
  });
}

/// If the option is given, the function gets its text as the argument `keyword`.
CLI::Option* add_python_option(CLI::App& app, Command& command, const std::string& name, const std::string& keyword,
                               const std::string& help) {
  return app.add_option_function<std::string>(
      name, [&command, keyword](const std::string& value) { command.python.arguments[keyword] = value; }, help);
}

void add_movie_options(CLI::App& app, Command& command) {
  const auto add = [&](const char* name, const char* keyword, const char* value, const char* help) {
    return add_python_option(app, command, name, keyword, help)->type_name(value);
  };
  add("DIR", "folder", "TEXT", "The folder of a run")->required();
  add("--field", "field", "NAME", "An array, or a component such as velocity_x (default: the report's first)");
  CLI::Option* slice = add("--slice", "slice", "NAME", "Film a [[slice]] of the case in place of the snapshots");
  add("--plane", "plane", "AXIS=VALUE", "Where to cut snapshots in 3D (default: across z, through the bodies)")
      ->excludes(slice);
  add("--range", "limits", "MIN,MAX", "The ends of the colour scale (default: chosen for all frames)");
  add("--fps", "fps", "INT", "Frames in a second (default: 24, or fewer for a short film)")->check(CLI::Range(1, 240));
  add("--output", "output", "FILE", "An .mp4, .webm or .gif file (default: FIELD.mp4 in the run's folder)");
}

void add_imports(CLI::App& from, Command& command) {
  from.require_subcommand(1);
  add_gkv_options(add_command(from, command, Command::Kind::import, "gkv", "From a namelist of GKV"), command);
  for (const char* code : {"GS2", "stella", "GENE", "CGYRO", "GX"}) {
    const std::string name = lower_case(code);
    CLI::App& other = add_python_command(from, command, name, "pyro.imports:command",
                                         fmt::format("From an input of {}, through pyrokinetics", code));
    other.preparse_callback([&command, name](std::size_t) { command.python.arguments["code"] = name; });
    add_python_option(other, command, "FILE", "file", fmt::format("{}'s input file", code))->required();
  }
}

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::string problem = word.empty() ? "a command is missing" : printable(word) + " is not a command";
  throw InputError(
      fmt::format("{}; use {}, or see `tacit --help`", problem, nearest_word(word, names).value_or(one_of(names))));
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  using Kind = Command::Kind;
  Command command;
  CLI::App app("Tacit: kinetic simulation, with communication hidden behind computation", "tacit");
  app.set_version_flag("--version", "tacit " TACIT_VERSION);
  app.require_subcommand(1);
  app.footer(
      "To begin: tacit init cylinder && tacit run cylinder.toml\n"
      "Exit status: 0 finished, 1 failed while running, 2 bad command or case, 3 stopped with a checkpoint");

  CLI::App& run = add_command(app, command, Kind::run, "run", "Run a case; under mpirun, on several ranks");
  add_run_options(run, command);
  CLI::App& check =
      add_command(app, command, Kind::check, "check", "Check a case, and print its size and derived numbers");
  add_case_options(check, command);
  check.add_option("--ranks", command.ranks, "Plan for so many ranks")->check(CLI::Range(1, 1 << 20));
  check.add_option("--voxels", command.voxel_file, "Write the bodies' cells as a field file, such as voxels.hdf")
      ->type_name("FILE");
  CLI::App& scan = add_command(app, command, Kind::scan, "scan",
                               "Run a case for each combination of values, and gather the results");
  add_run_options(scan, command);
  scan.add_option("--vary", command.variations, "A key and its values; may be repeated")
      ->type_name("KEY=V1,V2,...")
      ->allow_extra_args(false)
      ->required();
  add_run_options(add_command(app, command, Kind::converge, "converge",
                              "Run a case on three grids, and give its results error bars"),
                  command);
  CLI::App& report =
      add_command(app, command, Kind::report, "report", "Write report.html again, also while the run goes on");
  report.add_option("DIR", command.folder, "The folder of a run or a scan")->required();
  add_movie_options(add_python_command(app, command, "movie", "movies:command", "Make a video of a field or a slice"),
                    command);
  CLI::App& init = add_command(app, command, Kind::init, "init", "List the examples, or copy one out");
  init.add_option("EXAMPLE", command.example, "Its name");
  init.add_option("DIR", command.folder, "Where to put it (default: here)");
  add_imports(*app.add_subcommand("import", "Print the case that matches another program's input"), command);
  add_command(app, command, Kind::schema, "schema", "Print the JSON Schema of case files, for editors");
  CLI::App& bench = add_command(app, command, Kind::bench, "bench", "Measure what this machine and network deliver");
  add_machine_options(*bench.require_subcommand(0, 1), command);
  add_collective_options(add_benchmark(bench, command, "collectives", "Time MPI's collectives beside Tacit's"),
                         command.collectives);
  add_command(app, command, Kind::info, "info", "Print the version, instruction set, MPI and devices");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    return {.text = fmt::format("{}\n", version.what())};
  } catch (const CLI::Success&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) refuse_command(app, argc > 1 ? argv[1] : "");
    throw InputError(fmt::format("{}; see `tacit {} --help`", printable(error.what(), 400),
                                 app.get_subcommands().front()->get_name()));
  }
  if (command.run.output.empty()) command.run.output = command.source.path.stem().string() + ".out";
  return command;
}

}  // namespace tacit
