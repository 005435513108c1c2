#include "tenure/ref/outside.h"

#include <algorithm>
#include <cstring>

#include "tenure/ref/require.h"

namespace tenure::ref {
namespace {

std::vector<uint64_t> AlignedWords(std::span<const std::byte> range, size_t width) {
  std::vector<uint64_t> words;
  for (size_t at = 0; at + width <= range.size(); ++at) {
    if (reinterpret_cast<uintptr_t>(&range[at]) % width != 0) continue;
    std::memcpy(&words.emplace_back(), &range[at], width);
  }
  return words;
}

}  // namespace

Outside::Outside(Objects& objects, RootSet& roots, Monitor& monitor)
    : objects_(objects), graph_(objects.graph()), monitor_(monitor) {
  strong_roots_ = Resolve(roots.GatherStrong());
  std::vector<std::vector<Word>> held;
  for (const Word object : graph_.objects()) {
    if (!objects_.LayoutOf(object).has_hooks) continue;
    holders_.push_back(object);
    held.push_back(Resolve(objects_.HeldBy(object)));
  }
  for (size_t i = 0; i < holders_.size(); ++i) {
    const Word node = graph_.Add(ObjectKind::kPlain, held[i].size());
    Require(node != 0, "no memory is left to collect with");
    std::ranges::copy(held[i], graph_.SlotsOf(node).begin());
    graph_.SlotsOf(holders_[i]).back() = node;
  }
}

Outside::~Outside() {
  if (holders_.empty()) return;
  for (const Word holder : holders_) graph_.SlotsOf(holder).back() = 0;
  size_t seen = 0;
  graph_.Sweep([&](Word /*object*/) { return ++seen > object_count_; });
}

std::vector<Word> Outside::Resolve(Reported reported) {
  std::vector<Word>& words = reported.words;
  for (const Word word : words) objects_.RequireValue(word);
  const auto found = [&](Word object) {
    words.push_back(object);
    monitor_.Count(Event::kAmbiguousRoot);
  };
  for (const std::span<const std::byte> range : reported.ambiguous) {
    for (const Word word : AlignedWords(range, objects_.format().bytes)) {
      if (graph_.Contains(word)) found(word);
    }
    for (const uintptr_t address : AlignedWords(range, sizeof(void*))) {
      if (const Word object = ObjectAround(address)) found(object);
    }
  }
  return std::move(words);
}

Word Outside::ObjectAround(uintptr_t address) {
  if (by_address_.empty()) {
    for (const Word object : graph_.objects()) {
      by_address_.emplace_back(reinterpret_cast<uintptr_t>(graph_.ExtraBytesOf(object)), object);
    }
    std::ranges::sort(by_address_);
  }
  const auto above = std::ranges::upper_bound(by_address_, std::pair(address, ~Word{0}));
  if (above == by_address_.begin()) return 0;
  const auto [start, object] = *std::prev(above);
  return address - start < objects_.SizeOf(object) ? object : 0;
}

}  // namespace tenure::ref
