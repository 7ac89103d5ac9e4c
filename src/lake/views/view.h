#pragma once

// A view shows a Paimon table to the readers of another table format. It is a function of the
// table's committed state, so publishing it can race, and can be repeated after any failure.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/datum.h"

namespace lakepact::publish {

class Audit;

/// What a publication does beyond bringing the view up to the table's newest snapshot.
struct Publication {
  /// Drops the untagged snapshots below this one.
  std::optional<int64_t> first_kept;
  /// Deletes at once all that no listed snapshot needs, even if a running reader may.
  bool erases = false;
  /// If false, no catalog is told, and so nothing is deleted that its entry may still need.
  bool registers = true;
};

/// What a view shows now.
struct ViewState {
  /// What a reader opens, as an absolute path. Nullopt if the view is yet to be made.
  std::optional<std::string> location;
  /// The Paimon snapshot, or 0 without a `location`.
  int64_t snapshot_id = 0;
  /// The table has a later snapshot or schema, or another commit under that id.
  bool is_behind = false;
};

/// What a table's views have outside its folder.
struct Withdrawn {
  std::vector<std::string> folders;
  std::vector<FileInfo> files;
  std::vector<std::string> catalog_entries;
};

/// Takes the path and the partition of a data file.
using FileFilter = std::function<bool(const std::string&, std::span<const Datum>)>;

/// One kind of view. It holds no state, and does nothing for a table whose options do not ask for
/// it. Except for `State`, each `store` has an absolute root.
class View {
 public:
  virtual ~View() = default;

  /// As the format is called in a sentence.
  virtual std::string_view title() const = 0;

  /// Checks its own among a table's options. Throws Error with kInvalidArgument or kUnsupported.
  virtual void ValidateOptions(const paimon::Options& options) const = 0;
  /// Checks that its readers would read these columns rightly, and that its location is free.
  virtual void ValidateTable(const paimon::Store& store, std::span<const DataField> fields,
                             const paimon::Options& options) const = 0;
  /// Checks that it can show the table's live files under `schema`.
  virtual void ValidateFiles(const paimon::Store& store,
                             const paimon::TableSchema& schema) const = 0;

  /// Returns the view's location, or nullopt if the table has no such view or no snapshot. Throws
  /// as `publish::Publish` does.
  virtual std::optional<std::string> Publish(const paimon::Store& store,
                                             const Publication& publication) const = 0;
  /// Writes the view afresh, with no file of the present one, and tells no catalog.
  virtual void Rebuild(const paimon::Store& store) const = 0;

  /// Removes its catalog entry and then its files, and adds them to `withdrawn`. Leaves alone what
  /// is another table's. The table need not exist. A `dry_run` removes nothing.
  virtual void Withdraw(const paimon::Store& store, const paimon::Options& options, bool dry_run,
                        Withdrawn& withdrawn) const = 0;

  /// Nullopt if the table has no such view.
  virtual std::optional<ViewState> State(const paimon::Store& store) const = 0;
  /// Tells `audit` of each way in which the view differs from the table, and writes nothing.
  virtual void Verify(Audit& audit, const paimon::TableSchema& schema) const = 0;

  /// The bare names of the data files that its readers can reach. Expiry spares them.
  virtual std::set<std::string> DataFileNames(const paimon::Store& store) const = 0;
  /// Its snapshots that still name a removed file which `counts`, in a partition where they have no
  /// live file. A purge must drop them, since a partition is a value.
  virtual std::set<int64_t> SnapshotsWithEmptiedPartitions(const paimon::Store& store,
                                                           const FileFilter& counts) const = 0;
};

/// Every kind of view, in the order of publication.
std::span<const View* const> AllViews();

/// `View::Withdraw` for every kind of view.
Withdrawn WithdrawViews(const paimon::Store& store, const paimon::Options& options, bool dry_run);

}  // namespace lakepact::publish
