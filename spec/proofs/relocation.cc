#include "tenure/spec/proofs/relocation.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "tenure/spec/colours.h"

namespace tenure::proofs {

// Turns one operation into steps, as the shipped text runs. A register is written once in an
// operation, so a word is a term over registers, and a test is a branch of the step before.
class RelocationModel::Machine {
 public:
  // The program's values are never stale; arithmetic_test has the bits.
  struct Terms {
    Term address;
    Term stale = False();
    bool coloured = false;
  };
  using Word = const Terms*;  // The barriers pass words by value.
  struct Slot {};

  Machine(RelocationModel& model, std::string name)
      : m_(model),
        name_(std::move(name)),
        first_(m_.NewThreadStep("calls " + name_, kIdle)),
        open_{{&first_, True()}} {}

  Slot TakeSlot() {
    first_.Set(m_.target_, first_.Pick("slot", m_.slot_));
    return {};
  }
  Word TakeHeld(const std::string& name, const Term& into) {
    Assign(first_, into, first_.Pick(name, m_.address_));
    first_.Require(m_.held_(m_.self, into));
    return NewWord({into});
  }
  Word TakeFromSet() {
    Assign(first_, m_.loaded_, first_.Pick("object", m_.address_));
    first_.Set(m_.loaded_stale_, True());
    first_.Require(m_.in_set_(m_.loaded_));
    return NewWord({m_.loaded_});
  }
  // Ends the operation. The thread holds the result from then on.
  void Return(Word result = nullptr) {
    if (result != nullptr) {
      Step& step = Next("returns");
      step.Show("value", result->address);
      step.Set(m_.held_(m_.self, Plain(result)), True());
    }
    if (miscoloured_) m_.Assert(first_, "OnlySlotsHoldColoursIn" + name_, False());
    LeadTo(kIdle);
    for (auto& [step, branches] : branches_) m_.Go(*step, branches);
  }

  template <class Body>
  void If(const Term& condition, const Body& body) {
    Either(condition, body, [] {});
  }
  template <class Then, class Otherwise>
  Word Choose(const Term& condition, const Then& then, const Otherwise& otherwise) {
    std::vector<Word> arms;
    Either(condition, [&] { arms.push_back(then()); }, [&] { arms.push_back(otherwise()); });
    return NewWord({ite(condition, Plain(arms[0]), Plain(arms[1]))});
  }

  static Term IsStale(Word word) { return word->stale; }
  Word Colour(Word value) { return NewWord({Plain(value), False(), true}); }
  Word Uncolour(Word word) { return NewWord({word->address}); }

  Word Load(Slot /*slot*/, std::memory_order /*order*/) {
    return Read(Next("loads"), m_.loaded_, m_.loaded_stale_);
  }
  void Store(Slot /*slot*/, Word word, std::memory_order /*order*/) {
    Write(Next("stores"), word, True());
  }
  Word Exchange(Slot /*slot*/, Word word, std::memory_order /*order*/) {
    Step& step = Next("exchanges");
    Word found = Read(step, m_.found_, m_.found_stale_);
    Write(step, word, True());
    return found;
  }
  Word CompareExchange(Slot /*slot*/, Word expected, Word desired, std::memory_order /*order*/) {
    Step& step = Next(healing_ ? "tries to heal" : "compares and sets");
    const Term equal = step.Pick("equal", Bool());
    step.Require(equal == (m_.contents_(m_.target_) == Coloured(expected) &&
                           m_.stale_(m_.target_) == expected->stale));
    Word found = expected;
    if (!healing_) {
      found = Read(step, m_.found_, m_.found_stale_);
      m_.Assert(step, "CompareAndSetSeesThroughColours",
                equal == (m_.meaning_(m_.target_) == m_.identity_(m_.expected_)));
    }
    Write(step, desired, equal);
    return found;
  }
  Word HealSlowly(Slot slot, Word word) {
    healing_ = true;
    Word healed = colour::Heal(*this, slot, word);
    healing_ = false;
    return healed;
  }

  Term IsInRelocationSet(Word from) { return m_.in_set_(Plain(from)); }
  Term TryClaim(Word from) {
    Step& step = Next("tries to claim");
    Assign(step, m_.won_,
           m_.fault_ == Fault::kClaimIsNotAtomic ? !m_.forwarded_(from->address)
                                                 : !m_.claimed_(from->address));
    step.Show("won", m_.won_);
    step.Set(m_.claimed_(Plain(from)), True());
    step.Set(m_.owns_(m_.self, from->address), m_.won_);
    return m_.won_;
  }
  // Any copy may fail.
  Word Copy(Word from) {
    Step& step = Next("copies");
    Assign(step, m_.copy_, step.Pick("to", m_.address_));
    step.Require(m_.copy_ == from->address || m_.IsVacant(m_.copy_));
    step.Set(m_.reserved_(m_.self, m_.copy_), m_.copy_ != from->address);
    return NewWord({m_.copy_});
  }
  // The old place may be used again at once, which is sooner than it really is.
  void Forward(Word from, Word to, std::memory_order /*order*/) {
    Step& step = Next("forwards");
    step.Set(m_.identity_(to->address), m_.former_(from->address));
    step.Set(m_.current_(from->address), False());
    for (const Term& cell : {m_.current_(to->address), m_.forwarded_(from->address),
                             m_.forwardee_(from->address, to->address)}) {
      step.Set(cell, True());
    }
    step.Set(m_.owns_(m_.self, from->address), False());
    step.Set(m_.reserved_(m_.self, to->address), False());
  }
  Word AwaitForwardee(Word from, std::memory_order /*order*/) {
    Step& step = Next("reads the entry");
    Assign(step, m_.moved_, step.Pick("forwardee", m_.address_));
    step.Require(m_.forwardee_(from->address, m_.moved_));
    return NewWord({m_.moved_});
  }

 private:
  // A step that is still to be given a successor, for when the condition holds.
  using Exit = std::pair<Step*, Term>;

  Word NewWord(Terms terms) { return &words_.emplace_back(std::move(terms)); }

  // The address in a word that must have no colour, and in one that must have one.
  Term Plain(Word word) {
    miscoloured_ |= word->coloured;
    return word->address;
  }
  Term Coloured(Word word) {
    miscoloured_ |= !word->coloured;
    return word->address;
  }

  void LeadTo(Location location) {
    for (const auto& [step, condition] : open_) {
      auto known = std::ranges::find(branches_, step, &decltype(branches_)::value_type::first);
      if (known == branches_.end()) known = branches_.insert(known, {step, {}});
      known->second.push_back({condition, location});
    }
  }

  Step& Next(const std::string& what) {
    const Location location = m_.NewLocation(m_.CandidateFacts());
    LeadTo(location);
    Step& step = m_.NewThreadStep("in " + name_ + ": " + what, location);
    open_ = {{&step, True()}};
    return step;
  }

  void Either(const Term& condition, const std::function<void()>& then,
              const std::function<void()>& otherwise) {
    const std::vector<Exit> before = open_;
    std::vector<Exit> after;
    for (const bool holds : {true, false}) {
      open_ = before;
      for (Exit& exit : open_) exit.second = exit.second && (holds ? condition : !condition);
      holds ? then() : otherwise();
      after.insert(after.end(), open_.begin(), open_.end());
    }
    open_ = after;
  }

  void Assign(Step& step, const Term& into, const Term& value) {
    if (!written_.insert(into.id()).second) {
      throw std::logic_error("the proof has no second register like " + into.to_string());
    }
    step.Set(into, value);
  }

  Word Read(Step& step, const Term& address, const Term& stale) {
    Assign(step, address, m_.contents_(m_.target_));
    Assign(step, stale, m_.stale_(m_.target_));
    step.Show("found", address);
    return NewWord({address, stale, true});
  }

  // Healing is not the program's doing, so the slot must go on meaning the same.
  void Write(Step& step, Word word, const Term& happens) {
    const auto set = [&](const Symbol& symbol, const Term& value) {
      step.Set(symbol(m_.target_), ite(happens, value, symbol(m_.target_)));
    };
    if (!healing_) set(m_.meaning_, m_.identity_(m_.value_));
    set(m_.contents_, Coloured(word));
    set(m_.stale_, word->stale);
  }

  RelocationModel& m_;
  const std::string name_;
  Step& first_;
  std::vector<Exit> open_;
  std::vector<std::pair<Step*, std::vector<Branch>>> branches_;
  std::deque<Terms> words_;
  std::set<unsigned> written_;
  bool healing_ = false;
  bool miscoloured_ = false;
};

RelocationModel::RelocationModel(Fault fault) : Model("thread", 2), fault_(fault) {
  // Searches start with two objects and two vacant addresses.
  for (size_t i = 0; i < SearchSize(address_); ++i) {
    const Term a = Element(address_, i);
    const bool is_object = i < 2;
    SearchHint(identity_(a) == Element(object_, is_object ? i : 0));
    SearchHint(is_object ? current_(a) : !current_(a));
  }
  AddOperations();
  AddCollector();
  AddInvariants();
}

std::vector<Named> RelocationModel::CandidateFacts() const {
  const auto exactly = [&](const Symbol& relation, const Term& one, const Term& when) {
    return ForAll({address_},
                  [&](const Term& a) { return relation(self, a) == (when && a == one); });
  };
  const Term may_have_moved = loaded_stale_ && in_set_(loaded_);
  return {
      {"the value is usable", IsUsable(value_)},
      {"the expected value is usable", IsUsable(expected_)},
      {"what it found is usable", IsUsable(found_)},
      {"what it loaded is stale", loaded_stale_},
      {"what it loaded is in the set", in_set_(loaded_)},
      {"what it loaded is usable unless it may have moved", may_have_moved || IsUsable(loaded_)},
      {"it knows where that went", implies(may_have_moved, forwardee_(loaded_, moved_))},
      {"the slot is good, or as it was loaded",
       implies(stale_(target_), loaded_stale_ && contents_(target_) == loaded_)},
      {"the slot is good", !stale_(target_)},
      {"it has no claim", exactly(owns_, loaded_, False())},
      {"it has one claim", exactly(owns_, loaded_, True())},
      {"it has no space", exactly(reserved_, copy_, False())},
      {"it has space if it copied", exactly(reserved_, copy_, copy_ != loaded_)},
  };
}

void RelocationModel::AddOperations() {
  // The model is sequentially consistent.
  constexpr std::memory_order kOrder = std::memory_order_seq_cst;
  Machine load(*this, "Load");
  load.Return(colour::Load(load, load.TakeSlot(), kOrder));

  Machine store(*this, "Store");
  const Machine::Slot slot = store.TakeSlot();
  colour::Store(store, slot, store.TakeHeld("value", value_), kOrder);
  store.Return();

  Machine exchange(*this, "Exchange");
  exchange.TakeSlot();
  exchange.Return(colour::Exchange(exchange, slot, exchange.TakeHeld("value", value_), kOrder));

  Machine cas(*this, "CompareExchange");
  cas.TakeSlot();
  const Machine::Word expected = cas.TakeHeld("expected", expected_);
  cas.Return(colour::CompareExchange(cas, slot, expected, cas.TakeHeld("value", value_), kOrder));

  Machine worker(*this, "Relocate");
  colour::Relocate(worker, worker.TakeFromSet());
  worker.Return();
}

void RelocationModel::AddCollector() {
  const Term no_slot_is_stale = ForAll({slot_}, [&](const Term& s) { return !stale_(s); });

  Step& allocates = NewThreadStep("allocates", kIdle);
  const Term place = allocates.Pick("address", address_);
  const Term object = allocates.Pick("object", object_);
  allocates.Require(IsVacant(place) && ForAll({address_}, [&](const Term& a) {
                      return !current_(a) || identity_(a) != object;
                    }));
  allocates.Set(identity_(place), object);
  allocates.Set(current_(place), True());
  allocates.Set(held_(self, place), True());
  Go(allocates, kIdle);

  // That marking reaches every slot that can be used is RemarkMarksAllLive.
  Step& end = NewPause("Mark End");
  end.Require(ForAll({address_}, [&](const Term& a) { return !IsPending(a); }));
  if (fault_ != Fault::kTablesGoBeforeAllIsHealed) end.Require(no_slot_is_stale);
  for (const Symbol& set : {in_set_, claimed_, forwarded_, forwardee_}) end.Clear(set);

  // A root is like a slot that is loaded before the threads go on.
  Step& start = NewPause("Relocate Start");
  const Symbol chosen = start.Pick("set", {address_}, Bool());
  start.Show(chosen);
  start.Require(no_slot_is_stale && ForAll({address_}, [&](const Term& a) { return !in_set_(a); }));
  start.SetAll(in_set_, [&](const Term& a) { return chosen(a) && current_(a); });
  start.SetAll(former_, [&](const Term& a) { return identity_(a); });
  start.SetAll(stale_, [&](const Term& /*s*/) { return True(); });
  if (fault_ == Fault::kRootsAreNotRelocated) return;
  start.SetAll(held_, [&](const Term& t, const Term& a) { return held_(t, a) && !in_set_(a); });
}

void RelocationModel::AddInvariants() {
  const Term one_version = ForAll({address_, address_}, [&](const Term& a, const Term& b) {
    return implies(current_(a) && current_(b) && identity_(a) == identity_(b), a == b);
  });
  const Term nothing_stale = ForAll({thread, address_}, [&](const Term& t, const Term& a) {
    return implies(held_(t, a), IsUsable(a));
  });
  const Term same_meaning = ForAll({slot_}, [&](const Term& s) {
    const Term a = contents_(s);
    return ite(stale_(s) && in_set_(a), former_(a) == meaning_(s),
               IsUsable(a) && identity_(a) == meaning_(s));
  });
  const Term pending_stays = ForAll({address_}, [&](const Term& a) {
    return implies(IsPending(a), current_(a) && identity_(a) == former_(a));
  });
  // Any heap in which no object has been claimed yet.
  Initially(one_version && nothing_stale && same_meaning && pending_stays);
  Safety("OneVersionOfEachObject", one_version);
  Safety("MutatorsHoldNothingStale", nothing_stale);
  Safety("HealingKeepsNewerStores", same_meaning);
  Invariant("PendingObjectsStay", pending_stays);

  Invariant("ForwardeeIsTheObject", ForAll({address_, address_}, [&](const Term& a, const Term& b) {
              return implies(forwardee_(a, b),
                             forwarded_(a) && IsUsable(b) && identity_(b) == former_(a)) &&
                     implies(forwarded_(a), claimed_(a)) && implies(claimed_(a), in_set_(a));
            }));
  Invariant("ClaimsAndSpaceHaveOneOwner",
            ForAll({thread, thread, address_}, [&](const Term& t, const Term& u, const Term& a) {
              return implies((owns_(t, a) && owns_(u, a)) || (reserved_(t, a) && reserved_(u, a)),
                             t == u) &&
                     implies(owns_(t, a), busy(t) && claimed_(a) && !forwarded_(a)) &&
                     implies(reserved_(t, a), busy(t) && !current_(a));
            }));

  Witness("a thread is after an object that another has claimed",
          Exists({thread, thread}, [&](const Term& t, const Term& u) {
            return t != u && busy(t) && owns_(u, loaded_.decl()(t));
          }));
  Witness("a stale word refers to an old place that is in use again",
          Exists({slot_}, [&](const Term& s) {
            const Term a = contents_(s);
            return stale_(s) && in_set_(a) && current_(a) && identity_(a) != former_(a);
          }));
}

}  // namespace tenure::proofs
