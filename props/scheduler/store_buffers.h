// Stores that their own thread can see, and the others not yet.
//
// A store is written to memory at once, and its buffer entry keeps the value that it replaced.
// Until the entry is due, another thread's atomic load is given that value. So the buffers never
// write to memory, and a thread's plain accesses, or its freeing the memory, need no care. Another
// thread may make a plain access only after a release that follows the store, and by then the entry
// is gone.
//
// An entry is due no sooner than those that it must follow: earlier stores to its address, and if
// it is ordered, all earlier stores of its thread. Time alone therefore commits them in a legal
// order.

#ifndef TENURE_PROPS_SCHEDULER_STORE_BUFFERS_H_
#define TENURE_PROPS_SCHEDULER_STORE_BUFFERS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tenure::props {

class StoreBuffers {
 public:
  bool empty() const { return entries_.empty(); }

  // One step of time.
  void Tick() {
    if (++now_ >= next_due_) CommitDue();
  }

  // Comes just before the store is written.
  void Delay(uint32_t thread, const void* address, size_t bytes, bool ordered, uint64_t steps);
  // Where `thread` finds the value at `address`. Good until the next call.
  const void* Read(uint32_t thread, const void* address, size_t bytes) const;

  // Each commits those stores, and whatever they must follow.
  void CommitThread(uint32_t thread);
  void CommitAddress(const void* address);
  void CommitAll() { entries_.clear(); }

 private:
  struct Entry {
    const void* address;
    uint64_t replaced;
    uint64_t due;
    uint32_t thread;
    uint32_t bytes;
  };

  static constexpr size_t kMostEntries = 32;

  void CommitDue();

  std::vector<Entry> entries_;  // Of all threads, oldest first.
  uint64_t now_ = 0;
  uint64_t next_due_ = UINT64_MAX;  // No entry is due before this.
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_SCHEDULER_STORE_BUFFERS_H_
