#include "check/rules/row_set.h"

namespace lakepact::rules {

std::string RowSet::Serialize() const {
  std::string bytes(roaring64_bitmap_portable_size_in_bytes(positions_.get()), '\0');
  roaring64_bitmap_portable_serialize(positions_.get(), bytes.data());
  return bytes;
}

void RowSet::AddSerialized(std::string_view bytes) {
  const std::shared_ptr<roaring64_bitmap_t> more(
      roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
      roaring64_bitmap_free);
  if (!more) throw Error(codes::kInternal, "a set of rows cannot be decoded");
  roaring64_bitmap_or_inplace(positions_.get(), more.get());
}

}  // namespace lakepact::rules
