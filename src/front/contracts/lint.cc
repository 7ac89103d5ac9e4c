#include "front/contracts/lint.h"

#include "contract/lint/lint.h"
#include "contract/load.h"

namespace lakepact::app {

std::vector<contract::lint::LintedFile> LintFiles(FileSystem& fs,
                                                  std::span<const std::string> paths) {
  std::vector<contract::lint::LintedFile> files;
  for (const std::string& path : paths) {
    contract::lint::LintedFile& file = files.emplace_back(Document{.name = path});
    try {
      file.document = contract::ReadDocument(fs, path);
      file.findings = contract::lint::Lint(file.document, fs);
    } catch (const Error& error) {
      file.readable = false;
      file.findings.Add(error.diagnostic());
    }
  }
  return files;
}

}  // namespace lakepact::app
