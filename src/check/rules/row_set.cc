#include "check/rules/row_set.h"

namespace lakepact::rules {

std::string RowSet::Serialize() const {
  std::string bytes(roaring::api::roaring64_bitmap_portable_size_in_bytes(positions_.get()), '\0');
  roaring::api::roaring64_bitmap_portable_serialize(positions_.get(), bytes.data());
  return bytes;
}

void RowSet::AddSerialized(std::string_view bytes) {
  const std::shared_ptr<roaring::api::roaring64_bitmap_t> more(
      roaring::api::roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
      roaring::api::roaring64_bitmap_free);
  if (!more) throw Error(codes::kInternal, "a set of rows cannot be decoded");
  roaring::api::roaring64_bitmap_or_inplace(positions_.get(), more.get());
}

}  // namespace lakepact::rules
