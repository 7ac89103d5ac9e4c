#include "sources/files/taken_files.h"

#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "sources/files/standard_input.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {

std::string LocationOf(const FoundFile& file) {
  if (!file.location.empty()) return file.location;
  return IsStandardInput(file.path) ? StandardInput().location()
                                    : EscapeInvalidUtf8(io::Absolute(file.path));
}

bool IsCopyOf(FileSystem& fs, const FoundFile& file, const TakenFile& taken) {
  return file.size == taken.listed_size() &&
         io::BaseName(file.path) == io::BaseName(taken.location) &&
         FolderColumns::Of(LocationOf(file)).values == FolderColumns::Of(taken.location).values &&
         DigestFile(*fs.Open(file.path)) == taken.digest;
}

}  // namespace lakepact::source
