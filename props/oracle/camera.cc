#include "props/oracle/camera.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace tenure::props {
namespace {

constexpr size_t kMostObjects = 80;

struct Link {
  Word target;
  std::string label;
  bool weak = false;
};

std::vector<Link> RootsOf(const Model& model) {
  std::vector<Link> roots;
  for (Name name = 1; name < model.names.size(); ++name) {
    roots.push_back({model.roots[name], model.names[name]});
    roots.push_back({model.pins[name].object, "pin " + model.names[name]});
    roots.push_back({model.weak_handles[name], "weak " + model.names[name], true});
  }
  for (const auto& [number, queue] : model.queues) {
    for (const Word reference : queue) roots.push_back({reference, absl::StrCat("queue ", number)});
  }
  for (const Word object : model.graph.objects()) {
    const ref::Finalizer finalizer = model.graph.FinalizerOf(object);
    if (finalizer == ref::Finalizer::kRegistered) roots.push_back({object, "finalizer", true});
    if (finalizer == ref::Finalizer::kDue) roots.push_back({object, "finalizer due"});
  }
  std::erase_if(roots, [](const Link& root) { return !ref::IsObject(root.target); });
  return roots;
}

// One for each object that it refers to.
std::vector<Link> LinksOf(const Model& model, Word object) {
  const std::span<const Word> slots = model.graph.SlotsOf(object);
  const size_t first = slots.size() - model.FieldsOf(object).size();
  absl::flat_hash_set<Word> seen;
  std::vector<Link> links;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (!ref::IsObject(slots[slot]) || (slot >= first && !seen.insert(slots[slot]).second))
      continue;
    const char* role = slot == kEphemeronValueSlot   ? "value"
                       : first > kEphemeronValueSlot ? "key"
                                                     : "referent";
    links.push_back({slots[slot], slot < first ? role : absl::StrCat(slot - first), slot < first});
  }
  return links;
}

// Breadth first; then the end of the lost object's path; then garbage that no pause has seen yet.
std::vector<Word> Choose(const Model& model, const std::vector<Link>& roots) {
  std::vector<Word> order;
  absl::flat_hash_map<Word, Word> parents;
  const auto reach = [&](Word object, Word parent) {
    if (ref::IsObject(object) && parents.emplace(object, parent).second) order.push_back(object);
  };
  for (const Link& root : roots) reach(root.target, 0);
  for (size_t next = 0; next < order.size() && (order.size() < kMostObjects || model.lost != 0);
       ++next) {
    for (const Word target : model.graph.SlotsOf(order[next])) reach(target, order[next]);
  }
  order.resize(std::min(order.size(), kMostObjects));
  for (Word at = model.lost; at != 0 && order.size() < 2 * kMostObjects; at = parents[at]) {
    if (std::ranges::count(order, at) == 0) order.push_back(at);
  }
  for (const Word object : model.graph.objects()) {
    if (order.size() >= kMostObjects) break;
    reach(object, 0);
  }
  return order;
}

}  // namespace

void Photograph(const Model& model, const View* view, absl::FunctionRef<bool(Word)> word_is_known,
                Frame& frame) {
  const std::vector<Link> roots = RootsOf(model);
  const std::vector<Word> chosen = Choose(model, roots);
  const absl::flat_hash_set<Word> shown(chosen.begin(), chosen.end());
  const auto edges_of = [&](const std::vector<Link>& links) {
    std::vector<Frame::Edge> edges;
    for (const Link& link : links) {
      if (shown.contains(link.target))
        edges.push_back({model.RecordOf(link.target).number, link.label, link.weak});
    }
    return edges;
  };
  frame.roots = edges_of(roots);
  frame.objects_left_out = model.graph.objects().size() - chosen.size();
  frame.lost = model.lost == 0 ? 0 : model.RecordOf(model.lost).number;

  std::vector<RawWord> located;
  for (const Word object : chosen) {
    const Record& record = model.RecordOf(object);
    Frame::Object& drawn = frame.objects.emplace_back(Frame::Object{
        record.number, record.line, model.graph.KindOf(object), edges_of(LinksOf(model, object))});
    const bool locatable = view != nullptr && object != model.lost && word_is_known(object);
    if (const auto sighting = locatable ? view->Find(model.RawOf(object)) : std::nullopt) {
      drawn.offset = sighting->offset;
      drawn.size = sighting->size;
      located.push_back(sighting->word);
    }
  }
  if (view != nullptr) frame.heap = view->Draw(located);
  auto mark = frame.heap.marks.begin();
  for (Frame::Object& drawn : frame.objects) {
    if (drawn.offset && mark != frame.heap.marks.end()) drawn.mark = *mark++;
  }
}

}  // namespace tenure::props
