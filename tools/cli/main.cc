// The `tenure` command: its arguments.

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "props/stress/stress.h"
#include "tools/cli/common.h"
#include "tools/report/report.h"

namespace tenure::cli {
namespace {

constexpr uint64_t kMostJobs = 256;
constexpr absl::Duration kLongest = absl::Hours(100'000);

// CLI11's own conversion takes -1 for a large number, and 010 for eight.
template <class Number>
CLI::Option* AddNumber(CLI::App& command, const std::string& name, Number& number, uint64_t least,
                       uint64_t most, const std::string& help) {
  const auto read = [=, &number](const std::string& text) {
    uint64_t value = 0;
    if (!absl::SimpleAtoi(text, &value) || value < least || value > most) {
      throw CLI::ValidationError(
          name, absl::StrFormat("'%s' is not a whole number from %d to %d", text, least, most));
    }
    number = value;
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

template <class Time>
CLI::Option* AddTime(CLI::App& command, Time& time) {
  const auto read = [&time](const std::string& text) {
    absl::Duration value;
    if (!absl::ParseDuration(text, &value) || value <= absl::ZeroDuration() || value > kLongest) {
      throw CLI::ValidationError("--time", "'" + text + "' is not a time such as 30s, 10m or 8h");
    }
    time = absl::ToChronoNanoseconds(value);
  };
  return command
      .add_option_function<std::string>("--time", read,
                                        "How long to run, such as 10m. Default: 30s")
      ->type_name("TIME");
}

void AddList(CLI::App& command, const std::string& name, std::vector<std::string>& chosen,
             const std::vector<std::string>& values, const std::string& help) {
  command.add_option(name, chosen, help)
      ->check(CLI::IsMember(values))
      ->delimiter(',')
      ->allow_extra_args(false);
}

// After the options that it excludes.
void AddPlugin(CLI::App& command, PluginChoice& plugin,
               std::initializer_list<const char*> excluded) {
  CLI::Option* file =
      command.add_option("--plugin", plugin.file, "Another collector, as a shared library")
          ->type_name("LIB");
  file->check([](const std::string& name) { return name.empty() ? "needs a file" : ""; });
  for (const char* name : excluded) file->excludes(name);
  command
      .add_option_function<std::string>(
          "--plugin-options", [&plugin](const std::string& options) { plugin.options = options; },
          "Given to the plug-in in place of its own option sets")
      ->needs(file);
}

void AddSelection(CLI::App& command, Selection& selection, const std::string& default_slots) {
  command.add_option("--collector", selection.collector, "Default: g1")
      ->check(CLI::IsMember({"g1", "parallel", "serial", "z", "ref"}));
  AddList(command, "--build", selection.builds, {"production", "checked"},
          "Only the checked build has assertions. Default: both");
  AddList(command, "--slots", selection.slots, {"narrow", "wide", "tagged", "nan-boxed"},
          "Slot formats. Default: " + default_slots);
  AddPlugin(command, selection.plugin, {"--collector", "--build", "--slots"});
  command.add_flag("--no-verify", selection.no_verify, "Leave the collector's own verifier off");
}

CLI::App* AddCheck(CLI::App& app, CheckArguments& arguments) {
  CLI::App& check = *app.add_subcommand(
      "check", "Run generated scenarios on a collector and on the reference model side by side");
  AddSelection(check, arguments.selection, "all");
  CLI::Option* time = AddTime(check, arguments.time);
  AddNumber(check, "--cases", arguments.cases, 1, UINT64_MAX, "Run this many cases instead")
      ->excludes(time);
  AddNumber(check, "--seed", arguments.seed, 0, UINT64_MAX,
            "Decides the cases. Default: a new one");
  AddNumber(check, "--jobs", arguments.jobs, 1, kMostJobs, "Processes. Default: one for each CPU");
  AddList(check, "--threads", arguments.threads, {kThreadings.begin(), kThreadings.end()},
          "Cases on one thread, on several under the seeded scheduler, or on several that the "
          "system schedules. Default: all");
  check.get_option("--plugin")->excludes("--threads");
  check.add_option("--out", arguments.out, "Where to save a failure. Default: here")
      ->type_name("DIR");
  check.add_flag("--json", arguments.json, "Print the summary as JSON");
  return &check;
}

CLI::App* AddReplay(CLI::App& app, ReplayArguments& arguments) {
  CLI::App& replay = *app.add_subcommand(
      "replay", "Run .gc files on a collector and on the reference model side by side");
  replay.add_option("FILE", arguments.files, "Scenario files")->required();
  AddSelection(replay, arguments.selection, "one of each width");
  replay.add_flag("--events", arguments.events, "List the collector events that each run reached");
  CLI::Option* shrink = replay.add_flag("--shrink", arguments.shrink,
                                        "Shrink a file that fails into NAME.shrunk.gc beside it");
  replay.add_flag("--in-process", arguments.in_process, "Start no child process, for a debugger")
      ->excludes(shrink);
  replay
      .add_option_function<std::string>(
          "--html", [&](const std::string& file) { arguments.html = file; },
          "Write a page that steps through the file: a run that fails, or else the last")
      ->type_name("FILE");
  return &replay;
}

CLI::App* AddReport(CLI::App& app, report::Request& request) {
  CLI::App& command = *app.add_subcommand("report", "Summarise GC logs, Tenure's or HotSpot's");
  command.add_option("LOG", request.logs, "Written by -Xlog:gc or -Xlog:gc*")->required();
  command
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& file) { request.html = file; },
          "Also write a page with charts")
      ->type_name("FILE");
  command
      .add_option_function<double>(
          "--goal", [&](double goal) { request.goal_ms = goal; },
          "The pause goal of a log that states none. Default: 200")
      ->type_name("MS");
  return &command;
}

ExitStatus PrintReport(const report::Request& request) {
  const Result<std::string> text = report::Report(request);
  if (!text.ok()) return Refuse(text.error().message);
  absl::PrintF("%s", text.value());
  return kAllHeld;
}

void AddStress(CLI::App& app, StressArguments& arguments) {
  CLI::App& stress = *app.add_subcommand(
      "stress", "Let real threads mutate a self-checking graph while the collector runs freely");
  stress.add_option("--collector", arguments.collector, "Default: g1")
      ->check(CLI::IsMember({"g1", "parallel", "serial", "z"}));
  AddNumber(stress, "--threads", arguments.threads, 1, props::kMaxStressThreads,
            "Mutators. Default: 8");
  AddTime(stress, arguments.time);
  AddNumber(stress, "--seed", arguments.seed, 0, UINT64_MAX, "Default: a new one");
  stress.add_option("--flag", arguments.flags, "A heap flag for every round: --flag=-Xmx64m")
      ->allow_extra_args(false);
  stress.add_flag(
      "--scheduled", arguments.scheduled,
      "Run the checked build under the seeded scheduler, so that a run replays exactly");
  AddPlugin(stress, arguments.plugin, {"--collector", "--flag", "--scheduled"});
}

int Main(int argc, char** argv) {
  CLI::App app("Checks garbage collectors, and shows what they did.", "tenure");
  app.footer("Exit status: 0 if all held, 1 for a violation, 2 for bad input.");
  app.set_version_flag("--version", "tenure " TENURE_VERSION);
  app.require_subcommand(0, 1);
  CheckArguments check;
  ReplayArguments replay;
  StressArguments stress = {.time = kDefaultTime};
  const CLI::App* check_command = AddCheck(app, check);
  const CLI::App* replay_command = AddReplay(app, replay);
  AddStress(app, stress);
  report::Request report;
  const CLI::App* report_command = AddReport(app, report);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllHeld : kBadInput;
  }
  if (app.get_subcommands().empty()) return Refuse("a subcommand is needed\n\n" + app.help());

  // `bazel run` starts a program elsewhere than the user is.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::error_code error;
    std::filesystem::current_path(folder, error);
    if (error) return Refuse(absl::StrFormat("cannot enter %s: %s", folder, error.message()));
  }
  if (check_command->parsed()) return Check(check);
  if (report_command->parsed()) return PrintReport(report);
  return replay_command->parsed() ? Replay(replay) : Stress(stress);
}

}  // namespace
}  // namespace tenure::cli

int main(int argc, char** argv) { return tenure::cli::Main(argc, argv); }
