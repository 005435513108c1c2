// Atomic operations. Each states its memory order, and in the checked build is a point at which
// a Scheduler may switch threads, or delay a store as far as that order allows.

#ifndef TENURE_FAST_SYNC_ATOMIC_H_
#define TENURE_FAST_SYNC_ATOMIC_H_

#include <atomic>
#include <cstring>

#include "tenure/fast/sync/build.h"
#include "tenure/fast/sync/scheduler.h"

namespace tenure::fast::inline TENURE_BUILD {

inline constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
inline constexpr std::memory_order kAcquire = std::memory_order_acquire;
inline constexpr std::memory_order kRelease = std::memory_order_release;
inline constexpr std::memory_order kAcqRel = std::memory_order_acq_rel;

inline Scheduler* ActiveScheduler() { return kChecked ? Scheduler::Current() : nullptr; }

// Atomic access to a word that is plain memory while one thread owns it: a slot, a header, a card.
template <class T>
class AtomicRef {
 public:
  explicit AtomicRef(T& word) : word_(word) {}

  T Load(std::memory_order order) const {
    if (Scheduler* scheduler = ActiveScheduler()) {
      T value;
      std::memcpy(&value, scheduler->Step(Access::kLoad, &word_, sizeof(T), order), sizeof(T));
      return value;
    }
    return std::atomic_ref<T>(word_).load(order);
  }
  void Store(T value, std::memory_order order) const {
    Step(Access::kStore, order).store(value, order);
  }
  T Exchange(T value, std::memory_order order) const {
    return Modify(order).exchange(value, order);
  }
  // On failure, `expected` becomes what was found.
  bool CompareExchange(T& expected, T desired, std::memory_order order) const {
    return Modify(order).compare_exchange_strong(expected, desired, order);
  }
  T FetchAdd(T value, std::memory_order order) const {
    return Modify(order).fetch_add(value, order);
  }
  T FetchOr(T value, std::memory_order order) const { return Modify(order).fetch_or(value, order); }
  T FetchAnd(T value, std::memory_order order) const {
    return Modify(order).fetch_and(value, order);
  }

 private:
  using Access = Scheduler::Access;

  std::atomic_ref<T> Modify(std::memory_order order) const {
    return Step(Access::kReadModifyWrite, order);
  }
  std::atomic_ref<T> Step(Access access, std::memory_order order) const {
    if (Scheduler* scheduler = ActiveScheduler()) scheduler->Step(access, &word_, sizeof(T), order);
    return std::atomic_ref<T>(word_);
  }

  T& word_;
};

// A word that is only ever accessed atomically.
template <class T>
class Atomic {
 public:
  constexpr Atomic() = default;
  explicit constexpr Atomic(T value) : word_(value) {}
  ~Atomic() = default;
  ~Atomic()
    requires kChecked
  {
    if (Scheduler* scheduler = ActiveScheduler()) scheduler->Forget(&word_);
  }
  Atomic(const Atomic&) = delete;
  Atomic& operator=(const Atomic&) = delete;

  T Load(std::memory_order order) const { return ref().Load(order); }
  void Store(T value, std::memory_order order) { ref().Store(value, order); }
  T Exchange(T value, std::memory_order order) { return ref().Exchange(value, order); }
  bool CompareExchange(T& expected, T desired, std::memory_order order) {
    return ref().CompareExchange(expected, desired, order);
  }
  T FetchAdd(T value, std::memory_order order) { return ref().FetchAdd(value, order); }

 private:
  AtomicRef<T> ref() const { return AtomicRef<T>(word_); }

  mutable T word_ = {};
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_SYNC_ATOMIC_H_
