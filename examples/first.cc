// Builds a list in a heap far smaller than all that is allocated, and counts what is kept.

#include <iostream>

#include "tenure/fast/g1/heap.h"

using Heap = tenure::G1Heap<>;

int main() {
  const auto heap = Heap::Create(tenure::Options::Parse("-Xmx8m").value()).value();
  const tenure::Layout node = heap->RegisterLayout({.slots = 1, .bytes = 100}).value();
  Heap::Mutator m(*heap);

  tenure::Local list(m);  // A root until the end of its scope.
  for (int i = 0; i < 1'000'000; ++i) {
    const Heap::Value head = m.Allocate(node);  // May collect, and move the list.
    if (head.is_null()) return 1;
    if (i % 1000 != 0) continue;
    m.Store(head, 0, list);  // The barriers are inline.
    list = head;
  }

  int length = 0;
  for (Heap::Value at = list; !at.is_null(); at = m.Load(at, 0)) ++length;
  std::cout << length << " nodes are left\n";
}
