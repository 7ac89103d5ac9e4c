#pragma once

#include <string>
#include <string_view>

namespace lakepact::io {

/// `directory/name`, with one slash between them.
std::string Join(std::string_view directory, std::string_view name);

/// All before the last slash: "/" at the root, "" for a bare name.
std::string_view Parent(std::string_view path);

/// All after the last slash.
std::string_view BaseName(std::string_view path);

/// The `s3` of `s3://bucket/key`; empty for a local path, with or without `file:`.
std::string_view RemoteScheme(std::string_view path);

/// `path` without its `file:` scheme, if it has one.
std::string_view StripFileScheme(std::string_view path);

/// A local path made absolute and normal, with no scheme or trailing slash. Remote paths only
/// lose their trailing slashes.
std::string Absolute(std::string_view path);

/// The form in which table metadata stores a location: `file:///abs` for a local path.
std::string ToUri(std::string_view path);

}  // namespace lakepact::io
