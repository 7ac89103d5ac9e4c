#include "support/temp_dir.h"

#include <filesystem>

#include "support/base/ids.h"

namespace lakepact::testing {

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / ("lakepact-" + NewUuid())) {
  std::filesystem::create_directory(path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lakepact::testing
