#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/input/batch.h"
#include "formats/input/input.h"
#include "formats/input/part.h"
#include "schemas/table/masks.h"

namespace lakepact::source {

struct ReaderNotes;
struct Split;

/// One pass over a source. Thread-safe: each worker takes batches until none is left.
class Scan {
 public:
  virtual ~Scan() = default;

  /// One worker's end of the scan.
  class Reader {
   public:
    virtual ~Reader() = default;
    /// Decodes the next batch on the calling thread; false at the end. It never waits for another
    /// reader's next call. Throws Error with kCorrupt or kIo, naming the file.
    virtual bool Next(Batch& batch) = 0;
  };

  virtual std::unique_ptr<Reader> NewReader() = 0;
  /// The share of the source that has been handed out, from 0 to 1.
  virtual double progress() const = 0;
};

/// What a source can do besides being scanned by this process.
struct Abilities {
  /// It has `MakeSplit`, so other processes can read it.
  bool splits = false;
  /// `Fingerprint` and `Cut` read its inputs, so a cluster leaves them to its executors.
  bool surveys = false;
};

/// A table as it was when a source opened it.
struct TableVersion {
  std::string location;
  /// 0 if it had none.
  int64_t snapshot_id = 0;
  /// Tells that snapshot from any other with its id.
  std::string commit;
};

/// A bounded set of rows that can be read more than once, with the same numbering each time. Rows
/// that only this process reads need the first three methods alone.
class Source {
 public:
  virtual ~Source() = default;

  /// Do not call while a scan is running.
  virtual const std::vector<Input>& inputs() const = 0;
  /// Starts a pass over `columns`, matched by name. The source must outlive the scan.
  virtual std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) = 0;
  /// A digest of the inputs' bytes, whatever their names and order.
  virtual std::string Fingerprint() = 0;

  virtual Abilities abilities() const { return {}; }
  /// Nullopt unless the rows are those of a table.
  virtual std::optional<TableVersion> table_version() const { return std::nullopt; }
  /// The masks that the values already have. Nullopt if the source keeps no record of masks.
  virtual std::optional<table::StoredMasks> HeldMasks() const { return std::nullopt; }
  /// The types that the inputs declare, as one row of typed nulls for each input that has rows.
  /// Null if only the rows tell the types. This source must outlive the result.
  virtual std::unique_ptr<Source> DeclaredTypes() { return nullptr; }
  /// Promises that no scan follows the next, so a source that cannot read its input again need keep
  /// no copy. `Fingerprint` may still be called once that scan has ended.
  virtual void ExpectLastScan() {}

  /// Describes whole inputs, or parts that `Cut` gave, for another process.
  virtual Split MakeSplit(const std::vector<Part>& parts) const;
  /// Cuts an input into parts of about `size` bytes. Empty if it has to be read whole.
  virtual std::vector<Part> Cut(size_t /*input*/, int64_t /*size*/) { return {}; }
  /// Takes in what another process has found in reading a split.
  virtual void Learn(const ReaderNotes& /*notes*/) {}
};

}  // namespace lakepact::source
