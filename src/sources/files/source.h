#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/batch.h"
#include "formats/input/input.h"

namespace lakepact::source {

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

/// Rows that can be read more than once, with the same numbering each time.
class Source {
 public:
  virtual ~Source() = default;

  /// Do not call while a scan is running.
  virtual const std::vector<Input>& inputs() const = 0;
  /// Starts a pass over `columns`, matched by name. The source must outlive the scan.
  virtual std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) = 0;
  /// A digest of the inputs' bytes, whatever their names and order.
  virtual std::string Fingerprint() = 0;
};

}  // namespace lakepact::source
