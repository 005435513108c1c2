#include "props/scheduler/store_buffers.h"

#include <algorithm>
#include <cstring>

namespace tenure::props {

void StoreBuffers::Delay(uint32_t thread, const void* address, size_t bytes, bool ordered,
                         uint64_t steps) {
  if (entries_.size() == kMostEntries) CommitAddress(entries_.front().address);
  Entry entry = {address, 0, now_ + steps, thread, static_cast<uint32_t>(bytes)};
  std::memcpy(&entry.replaced, address, bytes);
  for (const Entry& earlier : entries_) {
    if (earlier.address == address || (ordered && earlier.thread == thread)) {
      entry.due = std::max(entry.due, earlier.due);
    }
  }
  next_due_ = std::min(next_due_, entry.due);
  entries_.push_back(entry);
}

// It sees the last store of its own, or else the last that is committed.
const void* StoreBuffers::Read(uint32_t thread, const void* address, size_t bytes) const {
  const Entry* first_unseen = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.address != address || entry.bytes != bytes) continue;
    if (entry.thread == thread) {
      first_unseen = nullptr;
    } else if (first_unseen == nullptr) {
      first_unseen = &entry;
    }
  }
  return first_unseen == nullptr ? address : &first_unseen->replaced;
}

void StoreBuffers::CommitThread(uint32_t thread) {
  for (auto own = entries_.begin(); own != entries_.end(); ++own) {
    if (own->thread != thread) continue;
    for (auto earlier = entries_.begin(); earlier != own; ++earlier) {
      if (earlier->address == own->address && earlier->thread != thread) {
        now_ = std::max(now_, earlier->due);
      }
    }
  }
  std::erase_if(entries_, [&](const Entry& entry) { return entry.thread == thread; });
  CommitDue();
}

void StoreBuffers::CommitAddress(const void* address) {
  for (const Entry& entry : entries_) {
    if (entry.address == address) now_ = std::max(now_, entry.due);
  }
  CommitDue();
}

void StoreBuffers::CommitDue() {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.due <= now_; });
  next_due_ = UINT64_MAX;
  for (const Entry& entry : entries_) next_due_ = std::min(next_due_, entry.due);
}

}  // namespace tenure::props
