// Prints tenure/c/inline_paths.h. The barriers in it are the proved ones, run on a machine that
// prints each step, and the mutator's fields are where this build of the library has them.

#include <cstddef>
#include <functional>

#include "absl/strings/str_format.h"
#include "c/print/machine.h"
#include "tenure/fast/threads/mutator_state.h"
#include "tenure/spec/header.h"

namespace tenure::c {
namespace {

using fast::BarrierState;
using fast::MutatorState;
using fast::Tlab;

void PrintMutator() {
  struct Field {
    const char* declaration;
    size_t offset;
    size_t size;
  };
  constexpr size_t kBarrier = offsetof(MutatorState, barrier);
  constexpr size_t kTlab = offsetof(MutatorState, tlab);
  absl::PrintF("struct tenure_mutator {\n");
  size_t end = 0;
  for (const Field& field : std::initializer_list<Field>{
           {"char* base", offsetof(MutatorState, base), 8},
           {"uint64_t region_words", offsetof(MutatorState, region_words), 8},
           {"tenure_local* locals", offsetof(MutatorState, locals), 8},
           {"uint8_t* cards", kBarrier + offsetof(BarrierState, cards), 8},
           {"uint64_t good_colour", kBarrier + offsetof(BarrierState, good_colour), 8},
           {"uint64_t bad_colour", kBarrier + offsetof(BarrierState, bad_colour), 8},
           {"bool marking", kBarrier + offsetof(BarrierState, marking), 1},
           {"bool poll", offsetof(MutatorState, poll), 1},
           {"uint64_t top", kTlab + offsetof(Tlab, top), 8},
           {"uint64_t limit", kTlab + offsetof(Tlab, limit), 8}}) {
    if (field.offset != end) absl::PrintF("  char reserved%d[%d];\n", end, field.offset - end);
    absl::PrintF("  %s;  // At %d.\n", field.declaration, field.offset);
    end = field.offset + field.size;
  }
  absl::PrintF("};\n");
}

void PrintFunction(const char* signature, const std::function<void(Body&)>& write) {
  Body body;
  write(body);
  const bool uses_base = body.text().find("base + ") != std::string::npos;
  absl::PrintF("\nTENURE_INLINE %s {\n%s%s}\n", signature,
               uses_base ? "  char* const base = m->base;\n" : "", body.text());
}

Expression OffsetOf(const Expression& object) {
  return Decompress(object, Expression("TENURE_SHIFT"));
}

Expression SlotOf(Body& body) {
  return body.Declare("at", OffsetOf(Expression("object")) + header::kBytes +
                                Expression("slot") * Expression("sizeof(tenure_word)"));
}

void Return(Body& body, const Expression& value) { body.Line("return ", value.text(), ";"); }

void PrintBarriers(bool colours) {
  PrintFunction(
      "tenure_value tenure_inline_load(tenure_mutator* m, tenure_value object, size_t slot)",
      [&](Body& body) {
        Machine machine(body, colours);
        Return(body, barrier::Load(machine, SlotOf(body)));
      });
  PrintFunction(
      "void tenure_inline_store(tenure_mutator* m, tenure_value object, size_t slot, tenure_value "
      "value)",
      [&](Body& body) {
        Machine machine(body, colours);
        barrier::Store(machine, Expression("object"), SlotOf(body), Expression("value"));
      });
}

void Bump(Body& body, const Expression& length, const Expression& size, const Expression& header) {
  const Expression object = body.Declare("object", Expression("m->top"));
  const Expression end = body.Declare("end", object + size);
  body.If(Body::Rarely{end > Expression("m->limit")},
          [&] { body.Line("return tenure_allocate(m, layout, ", length.text(), ");"); });
  body.Line("m->top = ", end.text(), ";");
  body.Line("__atomic_store_n(", Body::Pointer("uint64_t", object), ", ", header.text(),
            ", __ATOMIC_RELAXED);");
  const Expression word = body.Declare("word", Compress(object, Expression("TENURE_SHIFT")));
  body.Line("if (", word.text(), " == 0) __builtin_unreachable();");
  Return(body, word);
}

void PrintAllocation() {
  const Expression header("layout->header");
  PrintFunction(
      "tenure_value tenure_inline_allocate_fixed(tenure_mutator* m, const tenure_layout* layout)",
      [&](Body& body) { Bump(body, 0, Expression("layout->empty_size"), header); });
  PrintFunction(
      "tenure_value tenure_inline_allocate(tenure_mutator* m, const tenure_layout* layout, size_t "
      "length)",
      [&](Body& body) {
        const Expression length("length");
        body.If(Body::Rarely{length > header::kMaxLength},
                [&] { body.Line("return tenure_allocate(m, layout, length);"); });
        Bump(body, length,
             ObjectSize(Expression("layout->base_size"), Expression("layout->stride"), length),
             header | header::Make(Expression(0), length));
      });
}

void PrintTheRest() {
  const Expression start = OffsetOf(Expression("object"));
  const Expression header("__atomic_load_n(" + Body::Pointer("uint64_t", start) +
                          ", __ATOMIC_RELAXED)");
  PrintFunction(
      "void* tenure_inline_payload(tenure_mutator* m, tenure_value object, size_t offset)",
      [&](Body& body) {
        body.Line("return ", Body::Pointer("void", start + Expression("offset")), ";");
      });
  PrintFunction("size_t tenure_inline_length(tenure_mutator* m, tenure_value object)",
                [&](Body& body) { Return(body, header::Length::Get(header)); });
  PrintFunction("uint32_t tenure_inline_layout_of(tenure_mutator* m, tenure_value object)",
                [&](Body& body) {
                  body.Line("return (uint32_t)", header::LayoutId::Get(header).text(), ";");
                });
  PrintFunction("void tenure_inline_poll(tenure_mutator* m)", [](Body& body) {
    body.Line("if (TENURE_RARELY(__atomic_load_n(&m->poll, __ATOMIC_RELAXED))) tenure_poll(m);");
  });
  PrintFunction(
      "void tenure_inline_push_local(tenure_mutator* m, tenure_local* local, tenure_value value)",
      [](Body& body) {
        body.Line("local->value = value;");
        body.Line("local->previous = m->locals;");
        body.Line("m->locals = local;");
      });
  PrintFunction("void tenure_inline_pop_local(tenure_mutator* m, tenure_local* local)",
                [](Body& body) { body.Line("m->locals = local->previous;"); });
}

// The convention spares each function that has a store from saving registers for the call.
constexpr const char* kRareLog = R"(
#if defined(__clang__) && __clang_major__ >= 17
static __attribute__((preserve_most, noinline, unused))
#else
static __attribute__((cold, noinline, unused))
#endif
void tenure_rare_log(tenure_mutator* m, tenure_value overwritten) {
  tenure_slow_log(m, overwritten);
}
)";

}  // namespace
}  // namespace tenure::c

int main() {
  absl::PrintF(
      "// Printed by c/print from the templates in spec/. Include tenure/c/inline.h instead.\n\n");
  tenure::c::PrintMutator();
  absl::PrintF("%s\n#if (TENURE_FORMAT) & TENURE_COLOURED\n", tenure::c::kRareLog);
  tenure::c::PrintBarriers(/*colours=*/true);
  absl::PrintF("\n#else\n");
  tenure::c::PrintBarriers(/*colours=*/false);
  absl::PrintF("\n#endif\n");
  tenure::c::PrintAllocation();
  tenure::c::PrintTheRest();
}
