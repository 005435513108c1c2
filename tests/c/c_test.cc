// The C interface, where the plug-in that is built on it does not go.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>

#include "tenure/c/tenure.h"

namespace {

using testing::HasSubstr;

std::string ErrorOf(const char* flags, uint32_t format) {
  tenure_error error = {};
  tenure_heap* heap = tenure_heap_create(flags, format, &error);
  tenure_heap_destroy(heap);
  return error.message;
}

TEST(C, SaysWhyAHeapCannotBeMade) {
  EXPECT_EQ(ErrorOf(nullptr, TENURE_NARROW), "");
  EXPECT_EQ(ErrorOf("-XX:+UseZGC", TENURE_WIDE), "");
  EXPECT_THAT(ErrorOf("-Xmx1", TENURE_NARROW), HasSubstr("MaxHeapSize"));
  EXPECT_THAT(ErrorOf("", 9), HasSubstr("not a slot format"));
  EXPECT_THAT(ErrorOf("-XX:+UseZGC", TENURE_NARROW), HasSubstr("wide"));
  EXPECT_THAT(ErrorOf("-XX:+UseG1GC", TENURE_WIDE | TENURE_COLOURED), HasSubstr("only for Z"));
  EXPECT_THAT(ErrorOf("-XX:+UseZGC", TENURE_WIDE | TENURE_INLINED), HasSubstr("TENURE_COLOURED"));
  EXPECT_THAT(ErrorOf("", TENURE_INLINED), HasSubstr("TENURE_CHECKED"));
  EXPECT_EQ(ErrorOf(std::string(1000, 'x').c_str(), 0).size(), sizeof(tenure_error::message) - 1);
  EXPECT_EQ(tenure_heap_create("nonsense", 0, nullptr), nullptr);
}

class EachFormat : public testing::TestWithParam<uint32_t> {
 protected:
  void TearDown() override {
    tenure_detach(m_);
    tenure_heap_destroy(heap_);
  }

  const tenure_layout* Register(const tenure_shape& shape) {
    return tenure_register_layout(heap_, &shape, nullptr);
  }
  tenure_value New() { return tenure_allocate(m_, pair_, 0); }
  int CountLive() {
    int count = 0;
    tenure_for_each_live_object(
        m_, [](void* counter, tenure_value) { ++*static_cast<int*>(counter); }, &count);
    return count;
  }

  tenure_heap* const heap_ =
      tenure_heap_create("-Xmx4m -XX:+StressSafepoints", GetParam(), nullptr);
  tenure_mutator* const m_ = tenure_attach(heap_);
  const tenure_layout* const pair_ = Register({.slots = 2});
};
INSTANTIATE_TEST_SUITE_P(C, EachFormat,
                         testing::Values(0, 1, 2, 3, 4, 5, 6, 7, TENURE_NAN_BOXED,
                                         TENURE_WIDE | TENURE_COLOURED));

TEST_P(EachFormat, ObjectsKeepTheirContents) {
  const tenure_layout* records =
      Register({.slots = 1, .bytes = 4, .element_slots = 1, .element_bytes = 8});
  tenure_local array;
  tenure_push_local(m_, &array, tenure_allocate(m_, records, 3));
  tenure_handle* other = tenure_new_handle(m_, New());
  const uint32_t hash = tenure_identity_hash(m_, array.value);
  const size_t last_bytes = records->tail_bytes_offset + 2 * records->stride;
  std::memcpy(tenure_payload(m_, array.value, last_bytes), "last", 5);
  tenure_set_runtime_bits(m_, array.value, 5);
  tenure_fill(m_, tenure_get_handle(m_, other), 0, 2, array.value);
  EXPECT_EQ(tenure_exchange(m_, array.value, records->tail_slot, array.value), 0);
  EXPECT_EQ(tenure_compare_exchange(m_, array.value, records->first_slot, 0, array.value), 0);
  tenure_leave(m_);
  tenure_enter(m_);
  EXPECT_EQ(tenure_identity_hash(m_, array.value), hash);
  EXPECT_EQ(tenure_runtime_bits(m_, array.value), 5);
  EXPECT_EQ(tenure_load(m_, tenure_get_handle(m_, other), 1), array.value);

  tenure_set_handle(m_, other, tenure_clone(m_, array.value));
  const tenure_value copy = tenure_get_handle(m_, other);
  EXPECT_EQ(tenure_layout_of(m_, copy), records->id);
  EXPECT_EQ(tenure_length(m_, copy), 3);
  EXPECT_STREQ(static_cast<char*>(tenure_payload(m_, copy, last_bytes)), "last");
  EXPECT_EQ(tenure_load(m_, copy, records->tail_slot), array.value);
  EXPECT_EQ(tenure_load(m_, copy, records->first_slot), array.value);
  tenure_release_handle(m_, other);
  tenure_pop_local(m_, &array);
  EXPECT_EQ(CountLive(), 0);
}

TEST_P(EachFormat, CallbacksReportRootsAndHearOfDeaths) {
  struct Native {
    tenure_value held = 0;
    tenure_value weak = 0;
    tenure_value pinned = 0;
    tenure_value ambiguous = 0;
    int destroyed = 0;
  } native;
  const tenure_layout* fiber =
      Register({.immovable = true,
                .destroy = [](void* n, const void*) { ++static_cast<Native*>(n)->destroyed; },
                .trace =
                    [](void* n, const void*, tenure_visitor* visitor) {
                      tenure_visit(visitor, &static_cast<Native*>(n)->held);
                    },
                .context = &native});
  const uint64_t strong = tenure_add_root_source(
      heap_,
      [](void* n, tenure_visitor* visitor) {
        tenure_visit_pinned(visitor, static_cast<Native*>(n)->pinned);
        tenure_visit_ambiguous(visitor, &static_cast<Native*>(n)->ambiguous, sizeof(tenure_value));
      },
      &native);
  const uint64_t weak = tenure_add_weak_source(
      heap_,
      [](void* n, tenure_sweeper* sweeper) {
        static_cast<Native*>(n)->weak = tenure_whereabouts(sweeper, static_cast<Native*>(n)->weak);
      },
      &native);
  native.pinned = tenure_try_allocate(m_, fiber, 0);
  native.ambiguous = New();
  native.weak = native.held = New();
  EXPECT_GE(CountLive(), 3);
  tenure_keep_alive(m_, native.weak);
  EXPECT_EQ(native.weak, native.held);
  EXPECT_EQ(tenure_layout_of(m_, native.ambiguous), pair_->id);
  tenure_remove_root_source(heap_, strong);
  EXPECT_EQ(CountLive(), 0);
  EXPECT_EQ(native.weak, 0);
  EXPECT_EQ(native.destroyed, 1);
  tenure_remove_root_source(heap_, weak);
}

TEST_P(EachFormat, QueuesAndWeakHandlesTellOfADeath) {
  const uint32_t queue = tenure_new_queue(heap_);
  tenure_pin* pin = tenure_new_pin(m_, New());
  tenure_weak_handle* handle = tenure_new_weak_handle(m_, tenure_get_pin(m_, pin));
  tenure_handle* reference = tenure_new_handle(
      m_,
      tenure_new_reference(m_, Register({.kind = TENURE_WEAK}), tenure_get_pin(m_, pin), queue));
  EXPECT_EQ(tenure_get_weak_handle(m_, handle), tenure_get_pin(m_, pin));
  tenure_release_pin(m_, pin);
  tenure_collect(m_, TENURE_FULL);
  EXPECT_EQ(tenure_get_weak_handle(m_, handle), 0);
  EXPECT_EQ(tenure_take_cleared(m_, queue), tenure_get_handle(m_, reference));
  tenure_release_weak_handle(m_, handle);
}

TEST_P(EachFormat, TheCountersAgreeWithAListenerAndASampler) {
  static uint64_t heard;
  static uint64_t sampled;
  heard = sampled = 0;
  tenure_add_listener(
      heap_, [](void*, const tenure_pause* pause) { heard += pause->nanoseconds; }, nullptr);
  tenure_sample_allocations(
      m_, 1, [](void*, tenure_value, uint64_t size) { sampled = size; }, nullptr);
  for (int i = 0; i < 10; ++i) New();
  tenure_add_external_bytes(m_, 100);
  tenure_remove_external_bytes(heap_, 30);
  tenure_collect(m_, TENURE_FULL);
  const tenure_stats stats = tenure_heap_stats(heap_);
  EXPECT_EQ(stats.pause_nanoseconds, heard);
  EXPECT_GT(stats.pauses, 10);
  EXPECT_EQ(stats.full_collections, 1);
  EXPECT_EQ(stats.external_bytes, 70);
  EXPECT_EQ(sampled, pair_->empty_size);
}

TEST_P(EachFormat, SaysWhyALayoutCannotBeMade) {
  tenure_error error = {};
  for (const tenure_shape& shape : {tenure_shape{.kind = 9}, tenure_shape{.slots = UINT32_MAX}}) {
    EXPECT_EQ(tenure_register_layout(heap_, &shape, &error), nullptr);
  }
  EXPECT_THAT(error.message, HasSubstr("the limit is"));
}

}  // namespace
