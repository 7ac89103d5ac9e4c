#pragma once

// What `table mask` does to stored values.

#include <arrow/type_fwd.h>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "check/cast/caster.h"
#include "front/tables/past_masks.h"
#include "front/tables/renamed_keys.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/upkeep/masked_files.h"

namespace lakepact::app {

/// The masking of one field.
struct FieldEdit {
  std::string path;
  /// The child at each level below the top-level column.
  std::vector<int> steps;
  table::StoredMask mask;
  bool is_text = false;
  /// Some values may have been through `mask`, and some may be encrypted.
  bool may_be_masked = false;
  bool may_be_encrypted = false;
  /// Those that `partial` may have had.
  std::set<std::string> formats;
  /// A value that no key opens is no error.
  bool spares_foreign_tokens = false;
  /// The field has no mask, and only the tokens that were copied into it change their key.
  bool spares_real_values = false;
};

/// Whether `partial` can give `value` under `format`.
bool FitsFormat(std::string_view value, std::string_view format);

/// For the files that the table `name` has written under `written`. `masking` is as `PlanMasking`
/// gives it. The edit throws Error with kCannotDecrypt or kMaskConflict.
upkeep::FileEdit EditOfTable(const paimon::TableSchema& masking, const PastMasks& past,
                             const paimon::TableSchema& written, const std::string& name);

/// Gives quarantined rows the text that a run under the new masks would have left. Thread-safe.
class QuarantineEdit {
 public:
  using Rows = upkeep::FileEdit::Rows;

  /// With `may_be_done`, the rows may have been through this very masking. `past` must outlive it.
  QuarantineEdit(const paimon::TableSchema& masking, const PastMasks& past, bool may_be_done);

  /// As `upkeep::FileEdit::apply`. `renamed` has the columns that have another name by now.
  Rows Apply(const Rows& rows, const std::map<std::string, std::string>& renamed = {}) const;

  /// For the files that a quarantine table has written under `written`. Valid as long as this is.
  upkeep::FileEdit For(const paimon::TableSchema& written, const paimon::TableSchema& newest) const;

 private:
  struct Column {
    std::vector<FieldEdit> edits;
    /// For a column that is not text.
    std::optional<cast::Caster> caster;
    std::optional<RenamedKeys> renamed;
  };

  std::deque<contract::Field> fields_;
  /// By every name that the quarantine has had for them.
  std::map<std::string, Column> columns_;
};

}  // namespace lakepact::app
