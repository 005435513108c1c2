#ifndef TENURE_PROPS_GENERATE_CHOICES_H_
#define TENURE_PROPS_GENERATE_CHOICES_H_

#include <bit>
#include <cstdint>
#include <initializer_list>

namespace tenure::props {

// Where a generator's decisions come from: RapidCheck, or the fuzzer's mutator.
class Choices {
 public:
  // `bound` is at least 1.
  virtual uint64_t Below(uint64_t bound) = 0;

  uint64_t Between(uint64_t least, uint64_t most) { return least + Below(most - least + 1); }
  // False when the choices are all 0, so that a plain input makes a plain scenario.
  bool OneIn(uint64_t n) { return Below(n) == n - 1; }
  // From 1 to `most`, with each order of magnitude about as likely as the next.
  uint64_t Magnitude(uint64_t most) { return 1 + Below(most >> Below(std::bit_width(most))); }
  template <class T = uint64_t>
  T Among(std::initializer_list<std::type_identity_t<T>> values) {
    return values.begin()[Below(values.size())];
  }

 protected:
  ~Choices() = default;
};

}  // namespace tenure::props

#endif  // TENURE_PROPS_GENERATE_CHOICES_H_
