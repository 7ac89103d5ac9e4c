#pragma once

#include <string>
#include <vector>

#include "formats/xlsx/cell_styles.h"
#include "formats/xlsx/package.h"

namespace lakepact::xlsx {

struct Sheet {
  std::string name;
  /// Empty for a sheet without cells, such as a chart.
  std::string part;
  bool is_hidden = false;
};

/// What applies to all sheets.
struct Workbook {
  Package package;
  /// In the order of their tabs.
  std::vector<Sheet> sheets;
  /// Empty if the workbook has no shared strings.
  std::string strings_part;
  std::vector<CellStyle> styles;
  /// Dates count days from 1904, as on early Macs, rather than from 1900.
  bool counts_from_1904 = false;
  /// Its writer asks Excel to calculate all formulas on opening, as libraries that cannot do.
  bool awaits_calculation = false;
};

/// Reads no sheet. Throws Error with kCorrupt, or kUnsupported for a binary workbook.
Workbook ReadWorkbook(Package package);

}  // namespace lakepact::xlsx
