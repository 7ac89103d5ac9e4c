#pragma once

#include <cstdint>
#include <string>

namespace lakepact {

/// Thread-safe, and distinct across forked processes.
uint64_t RandomBits();

/// A random (version 4) UUID in its usual lower-case spelling.
std::string NewUuid();

/// Milliseconds since 1970.
int64_t NowMillis();

}  // namespace lakepact
