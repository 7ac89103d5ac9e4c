#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sources/files/files.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::source {

using Strings = std::vector<std::string>;
using ::testing::ElementsAre;
using testing::Fails;
using ::testing::IsEmpty;

/// Every row of a scan on three threads, in order: its values joined by `|`, with `~` for null and
/// `-` for an absent column, or `!` and the text of a malformed row. Fails the test if the row
/// numbers have a gap or an overlap.
Strings ReadRows(Source& source, const Strings& columns);

std::string Gzip(std::string_view bytes);
std::string Zstd(std::string_view bytes);

class SourceTest : public ::testing::Test {
 protected:
  std::string Write(std::string_view name, std::string_view bytes) const;
  std::unique_ptr<Source> Open(std::string_view name, std::string_view bytes) const;
  Strings Rows(std::string_view name, std::string_view bytes, const Strings& columns) const;

  testing::TempDir dir;
};

}  // namespace lakepact::source
