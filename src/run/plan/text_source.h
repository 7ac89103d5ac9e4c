#pragma once

// Joins what a contract says about its files to the readers of those files.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "sources/connectors/connectors.h"

namespace lakepact::app {

/// The files that the asset names, beside `contract_file`; none if it names none. Inline data gets
/// a location that only `OpenAsDeclared` knows. A URL, a path that leaves the folder and a format
/// that cannot be read are findings.
std::vector<std::string> DeclaredFiles(const contract::Asset& asset, std::string_view contract_file,
                                       Diagnostics& findings);

/// Opens what a connector carries in the dialect of an asset that has been `Described`. Null, with
/// a finding, if a setting cannot be honoured or if a file's columns break `fieldsMatch`. Scans add
/// their warnings to `findings`, which must outlive them.
std::unique_ptr<source::Source> OpenAsDeclared(FileSystem& fs, const contract::Asset& asset,
                                               const source::Connector& connector,
                                               source::Request request, Diagnostics& findings);
/// The same for locations that are known to be files.
std::unique_ptr<source::Source> OpenAsDeclared(FileSystem& fs, const contract::Asset& asset,
                                               const std::vector<std::string>& locations,
                                               int64_t memory_limit, Diagnostics& findings);

}  // namespace lakepact::app
