#pragma once

// Users always write `metadata.iceberg.*`. A table whose view hides superseded rows
// stores those options as `lakepact.iceberg.*`, because Java Paimon's publisher would drop the
// view's delete files.

#include <string_view>

#include "schemas/paimon/options.h"

namespace lakepact::publish {

inline constexpr std::string_view kUserPrefix = "metadata.iceberg.";
inline constexpr std::string_view kOwnPrefix = "lakepact.iceberg.";
/// `commit`, the default, or `compaction` for Java Paimon's rule. Its name is never changed.
inline constexpr std::string_view kFreshnessKey = "lakepact.iceberg.freshness";
inline constexpr std::string_view kManifestCodecKey = "metadata.iceberg.manifest-compression";
inline constexpr std::string_view kClientClassKey = "metadata.iceberg.hive-client-class";
/// With `hive-catalog`, how Java Paimon spells `glue-catalog`.
inline constexpr std::string_view kGlueClientClass =
    "com.amazonaws.glue.catalog.metastore.AWSCatalogMetastoreClient";

/// What a table stores for the options that a user gave. Other options pass unchanged, and so does
/// what is in stored form already. Throws Error with kInvalidArgument for a bad freshness.
paimon::Options ToStoredOptions(const paimon::Options& given, bool has_primary_key);

/// The reverse, for comparing with or adding to what a user gives. A key table that Java's rule
/// publishes gains `lakepact.iceberg.freshness=compaction`, so that it keeps that rule when stored.
paimon::Options ToUserOptions(const paimon::Options& stored, bool has_primary_key);

/// For a new table or view: names deflate unless `options` name a codec. Paimon's default is
/// Snappy, which PyIceberg reads only with an optional package.
void ChooseManifestCodec(paimon::Options& options);

/// The view's options, of either form, that a table's quarantine starts with.
paimon::Options QuarantineOptions(const paimon::Options& stored);

/// Whether options in either form ask for an Iceberg view.
bool HasView(const paimon::Options& options);

}  // namespace lakepact::publish
