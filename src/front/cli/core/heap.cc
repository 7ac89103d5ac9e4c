#include "front/cli/core/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace lakepact::cli {

void TuneHeap() {
#ifdef __GLIBC__
  constexpr int kHugePage = 2 << 20;
  constexpr int kReserved = 32 * kHugePage;
  ::mallopt(M_MXFAST, 0);
  ::mallopt(M_MMAP_THRESHOLD, 2 * kHugePage);
  ::mallopt(M_TOP_PAD, kReserved);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kReserved);
  auto* begin = static_cast<char*>(::sbrk(0)) + kHugePage / 2;
  begin += kHugePage - reinterpret_cast<uintptr_t>(begin) % kHugePage;
  // Makes the heap grow now, so that there is a range to advise on.
  void* volatile growth = std::malloc(kHugePage / 4);
  std::free(growth);
  const auto* const end = static_cast<const char*>(::sbrk(0));
  if (end > begin) ::madvise(begin, end - begin, MADV_HUGEPAGE);
#endif
}

}  // namespace lakepact::cli
