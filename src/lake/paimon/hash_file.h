#pragma once

// The files of the hash index. Java's format has no place for a checksum, so lakepact puts one in
// the file's name, which Java does not interpret.

#include <string>
#include <string_view>

#include "lake/paimon/index.h"
#include "lakepact/diagnostic.h"

namespace lakepact::paimon {

/// Describes a file, yet to be written, whose content is `hashes`. Its name is unique.
IndexEntry NewHashIndexEntry(std::string partition, int bucket, std::string_view hashes);

/// A unique name for a file with the same content.
std::string NameForCopy(const IndexEntry& file);

/// False for a file that Java Paimon or an early lakepact wrote.
bool HasChecksum(const IndexEntry& file);

/// Whether the content of `file` is the beginning of `hashes`. False if it has no checksum.
bool IsBeginningOf(const IndexEntry& file, std::string_view hashes);

/// The file's content, even if `ShareHashFiles` has just removed it. Throws Error with kNotFound or
/// kIo, or with kCorrupt if the content is not of the recorded size and checksum.
std::string ReadHashFile(const Store& store, const IndexEntry& file);

/// Says that the hash index at `path` has `problem`, and how to rebuild it.
Error HashIndexError(Code code, std::string_view path, std::string_view problem);

}  // namespace lakepact::paimon
