#ifndef TENURE_FAST_ROOTS_NATIVE_OBJECTS_H_
#define TENURE_FAST_ROOTS_NATIVE_OBJECTS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "tenure/fast/regions/space.h"
#include "tenure/fast/roots/root_sink.h"

namespace tenure::fast::inline TENURE_BUILD {

// The objects whose layouts have NativeHooks, and the destructors that are due.
class NativeObjects {
 public:
  explicit NativeObjects(Space& space) : space_(space) {}

  void AddLayout(const Layout& layout, uint32_t fixed_bytes, WordHooks hooks);
  // By the mutator that has just allocated it.
  void Add(Offset object, LayoutId layout);

  // In a pause. Calls begin(object) and then its `trace` hook, for each object that has one.
  void Trace(RootSink& sink, const std::function<void(Offset)>& begin) const;
  // In a pause. `resolve` gives where an object is now, or 0, which makes its destructor due. If
  // `young_only`, no old object has moved or died.
  void Sweep(const std::function<Offset(Offset)>& resolve, bool young_only);
  // In a pause. `visit` may rewrite each.
  void ForEach(const std::function<void(Offset&)>& visit);

  // Acquire: pairs with the release in RunDestructors.
  bool HasDueDestructors() const { return any_due_.Load(kAcquire); }
  // From outside the heap. Returns once all that were due have run, on whichever thread.
  void RunDestructors();

 private:
  struct Type {
    uint64_t bytes_offset;
    uint32_t bytes;
    WordHooks hooks;
  };
  struct Entry {
    Offset object;
    const Type* type;
  };
  struct Due {
    std::vector<const Type*> types;
    std::vector<uint64_t> words;  // Each one's fixed bytes, rounded up.
  };

  std::span<const std::byte> BytesOf(const Entry& entry) const {
    return {space_.objects().Address(entry.object + entry.type->bytes_offset), entry.type->bytes};
  }
  void MakeDue(const Entry& entry);

  Space& space_;
  Mutex running_mutex_;  // Taken before mutex_.
  Mutex mutex_;
  std::map<LayoutId, Type> types_;
  // Those that are traced, and of the rest, those that may be young and those that are old.
  std::vector<Entry> traced_;
  std::vector<Entry> young_;
  std::vector<Entry> old_;
  Due due_;
  Atomic<bool> any_due_;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_ROOTS_NATIVE_OBJECTS_H_
