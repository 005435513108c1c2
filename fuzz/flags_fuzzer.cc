// Any text is refused with a reason, or gives options that survive being written as flags, and that
// resolve to a heap which can be laid out.

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "fuzz/command_line.h"
#include "tenure/spec/options.h"

namespace tenure::fuzz {
namespace {

void Require(bool holds, const char* otherwise) {
  if (!holds) Fatal(otherwise);
}

void CheckRoundTrip(const Options& options) {
  const Result<Options> again = Options::Parse(options.ToFlags());
  if (!again.ok()) Fatal("the written flags do not parse: " + again.error().message);
  Require(again.value() == options, "the written flags give other options");
}

void CheckResolved(const Options& o, SlotFormat format) {
  Require(std::has_single_bit(o.region_bytes), "the region size is not a power of two");
  for (const uint64_t bytes : {o.min_heap_bytes, o.initial_heap_bytes, o.max_heap_bytes}) {
    Require(bytes > 0 && bytes % o.region_bytes == 0, "a heap size is not of whole regions");
  }
  Require(o.min_heap_bytes <= o.initial_heap_bytes && o.initial_heap_bytes <= o.max_heap_bytes,
          "the heap sizes are out of order");
  Require(o.max_heap_bytes <= format.reach(), "the slots do not reach the whole heap");
  Require(o.tlab_bytes <= o.region_bytes / 2, "a TLAB would be humongous");
  Require(o.parallel_threads > 0 && o.concurrent_threads > 0, "there are no workers");
  const Result<Options> again = o.Resolve(format);
  if (!again.ok()) Fatal("resolved options are refused: " + again.error().message);
  Require(again.value() == o, "resolving again changes the options");
  CheckRoundTrip(o);
}

void Check(std::string_view text) {
  const Result<Options> parsed = Options::Parse(text);
  if (!parsed.ok()) return Require(!parsed.error().message.empty(), "an error gives no reason");
  CheckRoundTrip(parsed.value());
  for (const SlotFormat format : {Narrow<>::kFormat, Narrow<2>::kFormat, Wide<>::kFormat}) {
    const Result<Options> resolved = parsed.value().Resolve(format);
    if (resolved.ok()) CheckResolved(resolved.value(), format);
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  ReadCommandLine(*argv, "Parses any text as heap flags, resolves them and writes them back.\n",
                  {});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  AwaitFuzzersOwnThread();
  Check({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace tenure::fuzz
