#include "run/cluster/row_hashes.h"

#include <arrow/array/array_base.h>
#include <xxhash.h>

#include "support/base/scramble.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::distributed {

std::vector<uint64_t> HashRows(const std::vector<columnar::ArrayPtr>& columns, int64_t rows) {
  std::vector<uint64_t> hashes(rows);
  for (const columnar::ArrayPtr& column : columns) {
    const columnar::ArrayPtr plain =
        arrow::is_nested(column->type_id()) ? columnar::ToText(column) : columnar::Plain(column);
    if (plain->type_id() == arrow::Type::NA) continue;
    const columnar::ValueBytes values(*plain);
    for (size_t row = 0; row < hashes.size(); ++row) {
      uint64_t& hash = hashes[row];
      hash = plain->IsNull(row)
                 ? Scramble(hash + 1)
                 : XXH3_64bits_withSeed(values[row].data(), values[row].size(), hash);
    }
  }
  return hashes;
}

}  // namespace lakepact::distributed
