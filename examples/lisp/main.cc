// lisp [--ref] [HEAP_FLAG...] <PROGRAM

#include <iostream>
#include <string>
#include <vector>

#include "examples/lisp/evaluator.h"
#include "tenure/fast/choose.h"
#include "tenure/ref/heap.h"

namespace {

using Slots = tenure::Narrow<1>;

int Refuse(const tenure::Error& error) {
  std::cerr << "lisp: " << error.message << "\n";
  return 2;
}

template <class Heap>
int Run(const tenure::Options& options) {
  const auto heap = Heap::Create(options);
  if (!heap.ok()) return Refuse(heap.error());
  try {
    lisp::Data<Heap> data(*heap.value());
    lisp::Evaluator<Heap> evaluator(data);
    for (lisp::Reader<Heap> reader(data, std::cin); !reader.AtEnd();)
      evaluator.Evaluate(reader.Read(), {});
    return 0;
  } catch (const lisp::Error& error) {
    std::cout << "error: " << error.what() << "\n";
    return 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> flags(argv + 1, argv + argc);
  const bool on_ref = std::erase(flags, "--ref") > 0;
  const tenure::Result<tenure::Options> parsed = tenure::Options::Parse(flags);
  if (!parsed.ok()) return Refuse(parsed.error());
  const tenure::Options& options = parsed.value();
  if (on_ref) return Run<tenure::RefHeap<Slots>>(options);
  return tenure::WithChosenHeap<Slots>(options, [&]<class Heap>() { return Run<Heap>(options); });
}
