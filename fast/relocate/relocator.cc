#include "tenure/fast/relocate/relocator.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tenure::fast::inline TENURE_BUILD {

// Runs spec/colours.h on real memory, for one thread.
class Relocator::Machine {
 public:
  using Word = uint64_t;
  using Slot = Offset;

  // Without a buffer, it takes just what each copy needs.
  Machine(Relocator& relocator, uint64_t buffer_bytes)
      : relocator_(relocator), objects_(relocator.objects_), buffer_bytes_(buffer_bytes) {}
  ~Machine() { relocator_.allocator_.ReturnFromCopies(buffer_); }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  static void If(bool condition, auto body) {
    if (condition) body();
  }
  static Word Choose(bool condition, auto then, auto otherwise) {
    return condition ? then() : otherwise();
  }

  // Only references come this far.
  Word Colour(Word value) const { return value | relocator_.good_; }
  static Word Uncolour(Word word) { return word & ~colour::kBoth; }
  void CompareExchange(Slot slot, Word expected, Word desired, std::memory_order order) const {
    objects_.At<Word>(slot).CompareExchange(expected, desired, order);
  }

  bool IsInRelocationSet(Word from) const { return relocator_.TableOf(from) != nullptr; }
  bool TryClaim(Word from) const {
    const AtomicRef<Offset> entry = EntryOf(from);
    Offset expected = Forwarding::kUnclaimed;
    return entry.Load(kRelaxed) == expected &&
           entry.CompareExchange(expected, Forwarding::kClaimed, kRelaxed);
  }
  Word Copy(Word from) {
    const uint64_t size = objects_.SizeOf(objects_.Header(from));
    const Offset to = IsTimeToFail() ? 0 : Allocate(size);
    if (to == 0) [[unlikely]] {
      relocator_.TableOf(from)->kept.Store(true, kRelaxed);
      return from;
    }
    std::memcpy(objects_.Address(to), objects_.Address(from), size);
    relocator_.space_.bitmap().Unmark(from);
    copied_bytes_ += size;
    return to;
  }
  void Forward(Word from, Word to, std::memory_order order) const {
    EntryOf(from).Store(to, order);
  }
  Word AwaitForwardee(Word from, std::memory_order order) const {
    const AtomicRef<Offset> entry = EntryOf(from);
    Offset to = entry.Load(order);
    if (to == Forwarding::kClaimed) [[unlikely]] {
      SpinUntil([&] { return (to = entry.Load(order)) != Forwarding::kClaimed; });
    }
    return to;
  }

  uint64_t copied_bytes() const { return copied_bytes_; }

 private:
  AtomicRef<Offset> EntryOf(Offset from) const { return relocator_.TableOf(from)->EntryOf(from); }

  bool IsTimeToFail() const {
    const uint64_t every = relocator_.failure_every_.Load(kRelaxed);
    return every != 0 && (relocator_.copies_.FetchAdd(1, kRelaxed) + 1) % every == 0;
  }

  // 0 if there is no room.
  Offset Allocate(uint64_t size) {
    Allocator& allocator = relocator_.allocator_;
    if (size > buffer_.end - buffer_.begin) [[unlikely]] {
      if (size > buffer_bytes_ / 8) return allocator.CarveForCopies(size, size).begin;
      allocator.ReturnFromCopies(buffer_);
      buffer_ = allocator.CarveForCopies(size, buffer_bytes_);
      if (buffer_.begin == 0) return 0;
    }
    return std::exchange(buffer_.begin, buffer_.begin + size);
  }

  Relocator& relocator_;
  const Objects& objects_;
  const uint64_t buffer_bytes_;
  Window buffer_ = {0, 0};
  uint64_t copied_bytes_ = 0;
};

Relocator::Relocator(Space& space, World& world, Allocator& allocator)
    : space_(space),
      objects_(space.objects()),
      world_(world),
      allocator_(allocator),
      tables_(space.index_limit()),
      failure_every_(space.options().copy_failure_every) {
  world_.SetGoodColour(good_);
}

void Relocator::Forget() {
  started_ = false;
  for (const Region& region : space_.regions()) tables_[region.index].reset();
}

void Relocator::Add(const Region& region) {
  tables_[region.index] = std::make_unique<Forwarding>(space_, region);
  tasks_.push_back({&space_.region(region.index)});
}

void Relocator::Start(const Roots& roots, ReferenceProcessor& references) {
  for (const Offset object : roots.pinned()) {
    if (TableOf(object) == nullptr) continue;
    tables_[space_.RegionOf(object).index].reset();
    space_.events().Add(Event::kPinnedRegionKept);
  }
  std::erase_if(tasks_, [&](const Task& task) { return tables_[task.region->index] == nullptr; });
  std::ranges::reverse(tasks_);
  for (const Task& task : tasks_) task.region->parsable_bottom.Store(task.region->top, kRelaxed);
  started_ = true;
  good_ ^= colour::kBoth;
  world_.SetGoodColour(good_);

  Machine machine(*this, space_.region_bytes() / 8);
  const auto relocate = [&](Offset& object) {
    if (machine.IsInRelocationSet(object)) object = colour::Relocate(machine, object);
  };
  for (uint64_t* root : roots.all_cells()) relocate(*root);
  roots.WriteBack();
  references.ForEachWeakRoot(relocate);
}

std::optional<Relocator::Task> Relocator::Take() {
  const Lock lock(mutex_);
  if (tasks_.empty()) return std::nullopt;
  const Task task = tasks_.back();
  tasks_.pop_back();
  return task;
}

bool Relocator::Run(Gang& gang, uint32_t workers, Budget& budget) {
  gang.Run(workers, [&](uint32_t /*worker*/) {
    Machine machine(*this, space_.region_bytes() / 8);
    while (!budget.Exhausted()) {
      std::optional<Task> task = Take();
      if (!task) break;
      if (Relocate(machine, *task, budget)) continue;
      const Lock lock(mutex_);
      tasks_.push_back(*task);
    }
    // On the fake clock a byte takes a nanosecond.
    space_.clock().Charge(machine.copied_bytes());
  });
  return tasks_.empty();
}

bool Relocator::Relocate(Machine& machine, Task& task, Budget& budget) {
  constexpr uint64_t kCardsAhead = 16;
  const Forwarding& table = *tables_[task.region->index];
  for (; task.next_card < table.card_count(); ++task.next_card) {
    if (task.next_card + kCardsAhead < table.card_count()) {
      table.ForEachOn(task.next_card + kCardsAhead,
                      [&](Offset object) { objects_.Prefetch(object); });
    }
    uint64_t objects = 0;
    table.ForEachOn(task.next_card, [&](Offset object) {
      colour::Relocate(machine, object);
      ++objects;
    });
    if (objects == 0) continue;
    budget.Spend(objects);
    if (budget.Exhausted()) {
      ++task.next_card;
      return false;
    }
  }
  const bool kept = table.kept.Load(kRelaxed);
  if (!kept) allocator_.Free(*task.region);
  space_.events().Add(kept ? Event::kEvacuationFailure : Event::kRegionRelocated);
  return true;
}

void Relocator::Finish(Gang& gang) {
  if (!started_) {
    tasks_.clear();
    return Forget();
  }
  Budget budget;
  Run(gang, gang.WorkersFor(tasks_.size() * space_.region_bytes() / 4), budget);
}

uint64_t Relocator::Heal(Offset slot, uint64_t word) {
  Machine machine(*this, 0);
  const uint64_t healed = colour::Heal(machine, slot, word);
  if (machine.copied_bytes() != 0) space_.events().Add(Event::kRelocatedByMutator);
  return healed;
}

bool Relocator::IsWellColoured(uint64_t word, bool marked_since) const {
  if (objects_.Decode(word) == 0) return true;
  const uint64_t colours = word & colour::kBoth;
  return colours == good_ || (colours == (good_ ^ colour::kBoth) && started_ && !marked_since);
}

Offset Relocator::PeekForwardee(Offset object) const {
  Forwarding* table = TableOf(object);
  const Offset to = table == nullptr ? 0 : table->EntryOf(object).Load(kAcquire);
  return to > Forwarding::kClaimed ? to : object;
}

uint64_t Relocator::Peek(uint64_t word) const {
  const uint64_t plain = colour::Uncolour(word, objects_.format().immediate_mask);
  return IsStale(word) ? PeekForwardee(plain) : plain;
}

// A region that was freed and is used again has a table, but nothing below its parsable bottom.
bool Relocator::IsPending(Offset object) const {
  return started_ && !tasks_.empty() && TableOf(object) != nullptr &&
         object < space_.RegionOf(object).parsable_bottom.Load(kRelaxed) &&
         TableOf(object)->EntryOf(object).Load(kRelaxed) == Forwarding::kUnclaimed;
}

}  // namespace tenure::fast::inline TENURE_BUILD
