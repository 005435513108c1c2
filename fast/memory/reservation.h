#ifndef TENURE_FAST_MEMORY_RESERVATION_H_
#define TENURE_FAST_MEMORY_RESERVATION_H_

#include <cstddef>
#include <cstdint>

#include "tenure/fast/sync/build.h"
#include "tenure/spec/result.h"

namespace tenure::fast::inline TENURE_BUILD {

inline constexpr uint64_t kHugePageBytes = uint64_t{2} << 20;

// A range of address space. It reads as zeroes and costs memory only where it has been written.
class Reservation {
 public:
  // Usable at once. For side tables.
  static Result<Reservation> Open(uint64_t bytes);
  // Usable only as far as Extend has been asked. It starts on a huge page, after `guard_bytes` that
  // are never usable.
  static Result<Reservation> Closed(uint64_t bytes, uint64_t guard_bytes);

  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation();

  std::byte* data() const { return data_; }

  // Makes the first `bytes` usable. False if the system refuses.
  [[nodiscard]] bool Extend(uint64_t bytes);
  // Gives back the whole pages in a range. True if the entire range now reads as zeroes.
  bool Discard(uint64_t offset, uint64_t bytes) const;
  void Touch(uint64_t offset, uint64_t bytes) const;
  void PreferHugePages() const;

 private:
  Reservation(void* mapping, uint64_t mapped_bytes, std::byte* data, uint64_t bytes)
      : mapping_(mapping), mapped_bytes_(mapped_bytes), data_(data), bytes_(bytes) {}

  void* mapping_;
  uint64_t mapped_bytes_;
  std::byte* data_;
  uint64_t bytes_;
  uint64_t extent_ = 0;
};

}  // namespace tenure::fast::inline TENURE_BUILD

#endif  // TENURE_FAST_MEMORY_RESERVATION_H_
