#pragma once

#include <arrow/type_fwd.h>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::app {

/// Turns a query's result into text, piece by piece.
class RowPrinter {
 public:
  enum class Format { kTable, kCsv, kJsonLines };
  /// Takes whole lines. Returns false if nobody reads them any more.
  using Sink = std::function<bool(std::string_view)>;

  /// With `for_terminal`, control characters are escaped in every format.
  static std::unique_ptr<RowPrinter> Make(Format format, bool for_terminal, Sink sink);

  virtual ~RowPrinter() = default;
  virtual void Start(const std::vector<std::string>& names) = 0;
  /// Returns false once the sink has.
  virtual bool Add(const arrow::RecordBatch& batch) = 0;
  virtual void Finish() = 0;
};

}  // namespace lakepact::app
