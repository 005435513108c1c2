#include "tenure/fast/monitor/log.h"

#include <map>

#include "tenure/fast/monitor/unified_log.h"

namespace tenure::fast {
namespace {

std::unique_ptr<logging::UnifiedLog> NewLog(const Options& options, CollectorChoice collector,
                                            std::vector<logging::Output> outputs) {
  if (collector == CollectorChoice::kG1) return NewG1Log(options, std::move(outputs));
  if (collector == CollectorChoice::kZ) return NewZLog(options, std::move(outputs));
  return NewParallelLog(options, std::move(outputs), collector == CollectorChoice::kSerial);
}

}  // namespace

Result<std::unique_ptr<Log>> Log::Open(const Options& options, SlotFormat format,
                                       CollectorChoice collector) {
  // Flags that name the same destination add up.
  std::map<std::string, LogOutput> selections;
  for (const LogOutput& log : options.logs) {
    if (log.level == LogLevel::kOff && !log.phases) continue;
    LogOutput& selection = selections[log.file];
    selection.level = std::max(selection.level, log.level);
    selection.phases |= log.phases;
  }
  std::vector<logging::Output> outputs;
  for (const auto& [file, selection] : selections) {
    Result<std::unique_ptr<LogSink>> sink = LogSink::Open(file);
    if (!sink.ok()) return sink.error();
    outputs.emplace_back(selection, std::move(sink).value());
  }
  std::unique_ptr<logging::UnifiedLog> log = NewLog(options, collector, std::move(outputs));
  if (!selections.empty()) log->WriteOpening(format, collector);
  return std::unique_ptr<Log>(std::move(log));
}

}  // namespace tenure::fast
