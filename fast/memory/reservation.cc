#include "tenure/fast/memory/reservation.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/strings/str_format.h"
#include "tenure/spec/arithmetic.h"

namespace tenure::fast::inline TENURE_BUILD {
namespace {

constexpr uint64_t kHeadroomBytes = uint64_t{32} << 20;

uint64_t PageBytes() { return static_cast<uint64_t>(getpagesize()); }

Result<void*> Map(uint64_t bytes, int protection, int flags) {
  void* mapping = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (mapping != MAP_FAILED) return mapping;
  return Error{absl::StrFormat("cannot reserve %d bytes of address space: %s", bytes,
                               std::generic_category().message(errno))};
}

}  // namespace

Result<Reservation> Reservation::Open(uint64_t bytes) {
  const Result<void*> mapping = Map(bytes, PROT_READ | PROT_WRITE, MAP_NORESERVE);
  if (!mapping.ok()) return mapping.error();
  return Reservation(mapping.value(), bytes, static_cast<std::byte*>(mapping.value()), bytes);
}

Result<Reservation> Reservation::Closed(uint64_t bytes, uint64_t guard_bytes) {
  const uint64_t mapped_bytes = guard_bytes + bytes + kHugePageBytes;
  const Result<void*> mapping = Map(mapped_bytes, PROT_NONE, 0);
  if (!mapping.ok()) return mapping.error();
  const auto start = reinterpret_cast<uint64_t>(mapping.value());
  const uint64_t lead = AlignUp(start + guard_bytes, kHugePageBytes) - start;
  return Reservation(mapping.value(), mapped_bytes, static_cast<std::byte*>(mapping.value()) + lead,
                     bytes);
}

Reservation::Reservation(Reservation&& other) noexcept
    : mapping_(std::exchange(other.mapping_, nullptr)),
      mapped_bytes_(other.mapped_bytes_),
      data_(other.data_),
      bytes_(other.bytes_),
      extent_(other.extent_) {}

Reservation::~Reservation() {
  if (mapping_ != nullptr) munmap(mapping_, mapped_bytes_);
}

// In whole huge pages, since the kernel gives one only if all of it is usable when first touched.
// It never takes the last of what the system will give: collecting needs stacks and tables too.
bool Reservation::Extend(uint64_t bytes) {
  if (bytes <= extent_) return true;
  const uint64_t extent = std::min(AlignUp(bytes, kHugePageBytes), bytes_);
  const Result<Reservation> headroom = Open(kHeadroomBytes + extent / 16);
  if (!headroom.ok() || mprotect(data_ + extent_, extent - extent_, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  extent_ = extent;
  return true;
}

bool Reservation::Discard(uint64_t offset, uint64_t bytes) const {
  const uint64_t begin = AlignUp(offset, PageBytes());
  const uint64_t end = (offset + bytes) & ~(PageBytes() - 1);
  return begin < end && madvise(data_ + begin, end - begin, MADV_DONTNEED) == 0 &&
         end - begin == bytes;
}

void Reservation::Touch(uint64_t offset, uint64_t bytes) const {
  for (uint64_t at = offset; at < offset + bytes; at += PageBytes()) {
    *static_cast<volatile std::byte*>(data_ + at) = std::byte{0};
  }
}

void Reservation::PreferHugePages() const {
  if (bytes_ >= 2 * kHugePageBytes) madvise(data_, bytes_, MADV_HUGEPAGE);
}

}  // namespace tenure::fast::inline TENURE_BUILD
