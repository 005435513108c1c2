#include "tenure/spec/proofs/scenario.h"

#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace tenure::proofs {
namespace {

// By the name of the step. Each {label} is the value last shown under that label.
const std::map<std::string, std::string>& Lines() {
  static const std::map<std::string, std::string> kLines = {
      {"in Load: loads", "load {found} {slot}\n"},
      {"in LoadWeak: loads", "load w {slot}\nget {found} w\ndrop w\n"},
      {"in Store: stores", "store {slot} {value}\n"},
      {"in Exchange: exchanges", "swap {found} {slot} {value}\n"},
      {"in CompareExchange: compares and exchanges",
       "load {found} {slot}\ncas {slot} {expected} {value}\n"},
      {"in Copy: stores", "copy {source} {slot} 1\n"},
      {"in Fill: stores", "fill {slot} 1 {value}\n"},
      {"a root is dropped", "drop {object}\n"},
      {"young pause", "gc young\n"},
      {"eager reclaim", "gc young\n"},
      {"a full collection aborts the cycle", "gc full\n"},
      {"Concurrent Start", "mark started\n"},
      {"Remark", "mark remarked\nmark idle\n"},
  };
  return kLines;
}

class Writer {
 public:
  Writer(const MarkingModel& model, const Interpretation& initial) : m_(model), initial_(initial) {
    for (size_t i = 0; i < m_.SearchSize(m_.slot); ++i) {
      const Term s = Model::Element(m_.slot, i);
      Terms& slots = slots_[initial.IndexOf(m_.owner(s))];
      slot_names_.push_back(absl::StrCat(Name(initial, m_.owner(s)), ".", slots.size()));
      slots.push_back(s);
    }
  }

  void BuildInitialHeap() {
    Terms objects;
    for (size_t i = 0; i < m_.SearchSize(m_.value); ++i) {
      const Term v = Model::Element(m_.value, i);
      if (initial_.IndexOf(m_.allocated(v)) == 1) objects.push_back(v);
    }
    for (const Term& v : objects) Allocate(initial_, v);
    for (const Term& v : objects) {
      for (const Term& s : slots_[initial_.IndexOf(v)])
        Initialise(s, Name(initial_, m_.contents(s)));
    }
    text_ += "gc full\n";
    for (const Term& v : objects) {
      if (initial_.IndexOf(m_.root(v)) == 0)
        absl::StrAppend(&text_, "drop ", Name(initial_, v), "\n");
    }
  }

  void Add(const Execution::Event& event) {
    for (const auto& [label, term] : event.step->shown()) {
      shown_["{" + label + "}"] = Name(event.before, term);
    }
    if (event.step->name() == "allocates") {
      const Term& object = event.step->shown().front().term;
      Allocate(event.before, object);
      for (const Term& s : slots_[event.before.IndexOf(object)]) {
        if (initial_.IndexOf(m_.is_weak(s)) == 1) Initialise(s, shown_["{referent}"]);
      }
    }
    if (shown_["{found}"] == "null") shown_["{found}"] = "nothing";
    if (const auto line = Lines().find(event.step->name()); line != Lines().end()) {
      text_ += absl::StrReplaceAll(line->second, shown_);
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string Name(const Interpretation& state, const Term& term) const {
    const size_t index = state.IndexOf(term);
    if (z3::eq(term.get_sort(), m_.slot)) return slot_names_[index];
    return index == 0 ? "null" : absl::StrCat("v", index);
  }

  void Allocate(const Interpretation& state, const Term& v) {
    absl::StrAppendFormat(&text_, "new %s refs=%d\n", Name(state, v),
                          slots_[state.IndexOf(v)].size());
  }

  // A weak slot becomes a slot that holds a weak reference of its own.
  void Initialise(const Term& s, const std::string& value) {
    if (initial_.IndexOf(m_.is_weak(s)) == 1) {
      absl::StrAppendFormat(&text_, "weak w %s\nstore %s w\ndrop w\n", value, Name(initial_, s));
    } else if (value != "null") {
      absl::StrAppendFormat(&text_, "store %s %s\n", Name(initial_, s), value);
    }
  }

  const MarkingModel& m_;
  const Interpretation& initial_;
  std::map<size_t, Terms> slots_;  // By owner.
  std::vector<std::string> slot_names_;
  std::map<std::string, std::string> shown_;
  std::string text_;
};

}  // namespace

std::string ToScenario(const MarkingModel& model, const Execution& execution) {
  Writer writer(model, execution.events.front().before);
  writer.BuildInitialHeap();
  for (const Execution::Event& event : execution.events) writer.Add(event);
  return absl::StrCat("# Found by Z3: an execution that violates ", execution.violated, ".\n",
                      writer.text(), "# End of the scenario.\n");
}

}  // namespace tenure::proofs
