// What the fragments in the manual take as given.

#ifndef TENURE_TESTS_DOCS_CONTEXT_H_
#define TENURE_TESTS_DOCS_CONTEXT_H_

#ifdef __cplusplus

#include <unistd.h>

#include <cstring>
#include <iostream>
#include <map>
#include <thread>
#include <vector>

#include "tenure/fast/choose.h"

using Heap = tenure::G1Heap<>;

extern tenure::Options options;
extern std::unique_ptr<Heap> heap;
extern Heap::Mutator m;
extern std::thread worker;
extern std::function<void()> first_mutator, second_mutator;
extern std::map<std::string, Heap::Value> interned;

template <class AnyHeap>
int RunProgram(const tenure::Options& options);

#else

#include "tenure/c/inline.h"

extern tenure_heap* heap;
extern tenure_mutator* m;

#endif

#endif  // TENURE_TESTS_DOCS_CONTEXT_H_
