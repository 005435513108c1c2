#include "props/scenario/syntax.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace tenure::props {
namespace {

// Stored files hold these spellings: add to them, and never change one. A choice lists its words
// in the order of their enum.
std::vector<Syntax> Spellings() {
  using enum OpKind;
  return {
      {kNew, "new RESULT [refs=N] [bytes=SIZE] [records=N] [record-refs=N] [record-bytes=SIZE]"},
      {kMake,
       "make|try-make RESULT plain|immovable|destructor|traced|immovable-traced [refs=N] "
       "[bytes=SIZE]",
       Feature::kRuntimeServices},
      {kClone, "clone RESULT OBJECT"},
      {kChurn, "churn SIZE"},
      {kSample, "sample SIZE"},
      {kSet, "set RESULT VALUE"},
      {kDrop, "drop NAME"},
      {kImmediate, "immediate RESULT N [tag=N]", Feature::kImmediates},
      {kLookalike, "lookalike RESULT OBJECT [tag=N]", Feature::kImmediates},
      {kHold, "hold NAME handle|local|source|pinning-source|range"},
      {kStore, "store OBJECT.I VALUE"},
      {kLoad, "load RESULT OBJECT.I"},
      {kSwap, "swap RESULT OBJECT.I VALUE"},
      {kCas, "cas OBJECT.I VALUE VALUE"},
      {kCopy, "copy OBJECT.I OBJECT.I N"},
      {kFill, "fill OBJECT.I N VALUE"},
      {kRead, "read OBJECT"},
      {kRewrite, "rewrite OBJECT"},
      {kHash, "hash OBJECT"},
      {kBits, "bits OBJECT N"},
      {kReference, "soft|weak|phantom RESULT VALUE [queue=N] [refs=N] [bytes=SIZE]",
       Feature::kReferences},
      {kEphemeron, "ephemeron RESULT VALUE VALUE [queue=N] [refs=N] [bytes=SIZE]",
       Feature::kEphemerons},
      {kGet, "get RESULT OBJECT"},
      {kKey, "key RESULT OBJECT", Feature::kEphemerons},
      {kDequeue, "dequeue RESULT N", Feature::kQueues},
      {kFinalizer, "finalizer OBJECT", Feature::kFinalizers},
      {kRevive, "revive RESULT", Feature::kFinalizers},
      {kPin, "pin NEW_PIN OBJECT", Feature::kPins},
      {kPinLoad, "pin-load RESULT PIN", Feature::kPins},
      {kUnpin, "unpin PIN", Feature::kPins},
      {kWeakHandle, "weak-handle NEW_HANDLE VALUE", Feature::kWeakHandles},
      {kWeakEntry, "weak-entry NEW_HANDLE VALUE", Feature::kRuntimeServices},
      {kWeakLoad, "weak-load RESULT HANDLE", Feature::kWeakHandles},
      {kWeakRelease, "weak-release HANDLE", Feature::kWeakHandles},
      {kThread, "thread N", Feature::kThreads},
      {kDetach, "detach", Feature::kThreads},
      {kTogether, "together [seed=N]", Feature::kThreads},
      {kRepeat, "repeat N"},
      {kEnd, "end"},
      {kPoll, "poll"},
      {kGc, "gc young|mixed|full"},
      {kMark, "mark started|traced|remarked|rebuilt|idle"},
      {kMarkStep, "mark step N"},
      {kMarkRelease, "mark release"},
      {kRefine, "refine N"},
      {kInjectCopyFailure, "inject copy-failure every=N"},
      {kInjectOff, "inject off"},
      {kListen, "listen [old-threshold=SIZE]"},
      {kInspect, "inspect"},
      {kWalk, "walk", Feature::kRuntimeServices},
      {kExternal, "external add|remove SIZE", Feature::kRuntimeServices},
      {kExpectNull, "expect null NAME"},
      {kExpectObject, "expect object NAME"},
      {kExpectSame, "expect same VALUE VALUE"},
      {kExpectCleared, "expect cleared OBJECT"},
      {kExpectUncleared, "expect uncleared OBJECT"},
      {kExpectUsedBelow, "expect used < SIZE", Feature::kLimits},
      {kExpectOom,
       "expect oom new RESULT [refs=N] [bytes=SIZE] [records=N] [record-refs=N] "
       "[record-bytes=SIZE]",
       Feature::kLimits},
  };
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const auto piece : absl::StrSplit(absl::string_view(text.data(), text.size()), separator)) {
    pieces.emplace_back(piece.data(), piece.size());
  }
  return pieces;
}

Term Compile(std::string_view word) {
  using enum Term::Type;
  if (const size_t equals = word.find('='); equals != std::string_view::npos) {
    const size_t start = word.starts_with('[') ? 1 : 0;
    return {.type = kField, .words = {word.substr(start, equals - start)}, .optional = start == 1};
  }
  if (word == "N" || word == "SIZE") return {.type = kNumber};
  if (word.ends_with(".I")) return {.type = kPlace};
  if (absl::ascii_isupper(word[0])) {
    return {.type = kName,
            .space = word.ends_with("PIN")      ? Namespace::kPin
                     : word.ends_with("HANDLE") ? Namespace::kWeakHandle
                                                : Namespace::kRoot,
            .assigned = word == "RESULT" || word.starts_with("NEW_"),
            .nullable = word == "VALUE"};
  }
  return {.type = kWord, .words = Split(word, '|')};
}

std::vector<Syntax> CompileAll() {
  std::vector<Syntax> all = Spellings();
  for (Syntax& syntax : all) {
    uint8_t names = 0;
    uint8_t numbers = 0;
    for (const std::string_view word : Split(syntax.form, ' ')) {
      Term term = Compile(word);
      term.is_size = word.find("SIZE") != word.npos;
      if (term.has_name()) term.name = names++;
      if (term.has_number()) term.number = numbers++;
      syntax.terms.push_back(std::move(term));
    }
  }
  std::ranges::sort(all, {}, &Syntax::kind);
  return all;
}

}  // namespace

std::span<const Syntax> AllSyntax() {
  static const auto& all = *new std::vector<Syntax>(CompileAll());
  return all;
}

const Syntax& SyntaxOf(OpKind kind) { return AllSyntax()[static_cast<size_t>(kind)]; }

}  // namespace tenure::props
