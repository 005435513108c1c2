// The reference heap on 64-bit words: its parts, and when it collects.

#ifndef TENURE_REF_WORD_HEAP_H_
#define TENURE_REF_WORD_HEAP_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "tenure/ref/inspector.h"
#include "tenure/ref/monitor.h"
#include "tenure/ref/objects.h"
#include "tenure/ref/root_set.h"
#include "tenure/ref/turns.h"
#include "tenure/spec/options.h"

namespace tenure::ref {

class WordHeap {
 public:
  WordHeap(Options resolved, SlotFormat format);
  ~WordHeap();

  const Options& options() const { return options_; }
  Turns& turns() { return turns_; }
  Objects& objects() { return objects_; }
  RootSet& roots() { return roots_; }
  Monitor& monitor() { return monitor_; }
  const Monitor& monitor() const { return monitor_; }
  const Inspector& inspector() const { return inspector_; }
  void SetPauseObserver(PauseObserver observer) { observer_ = std::move(observer); }

  // These are for the thread whose turn it is, and keep the turn throughout. An allocation
  // therefore collects at most twice, however many threads compete for the space.
  Word Allocate(const Layout& layout, uint64_t length);
  Word AllocateWithoutCollecting(const Layout& layout, uint64_t length);
  void Collect(Cause cause);
  void AddExternalBytes(uint64_t bytes);
  uint64_t collections() const { return collections_; }

 private:
  Word TryAllocate(const Layout& layout, uint64_t length, uint64_t limit);
  void Resize();
  void VerifyIfAsked() const;
  Duration Now() const;

  const Options options_;
  Turns turns_;
  Objects objects_;
  RootSet roots_;
  Monitor monitor_;
  const HeapInspector inspector_{objects_, roots_};
  PauseObserver observer_;
  // Held between collections, so that one has memory for its work lists when the system has none.
  std::unique_ptr<std::array<std::byte, kMB>> reserve_;
  uint64_t capacity_;  // The next collection is due when this much is used.
  uint64_t collections_ = 0;
  uint64_t external_floor_ = 0;  // The least seen since external memory last led to a collection.
  Duration fake_time_ = {};
  const std::chrono::steady_clock::time_point created_ = std::chrono::steady_clock::now();
};

}  // namespace tenure::ref

#endif  // TENURE_REF_WORD_HEAP_H_
