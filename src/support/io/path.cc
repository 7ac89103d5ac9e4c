#include "support/io/path.h"

#include <filesystem>

namespace lakepact::io {

std::string Join(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (!path.empty() && !path.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::string_view Parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view RemoteScheme(std::string_view path) {
  const size_t end = path.find("://");
  if (end == std::string_view::npos) return {};
  const std::string_view scheme = path.substr(0, end);
  return scheme == "file" || scheme.contains('/') ? std::string_view() : scheme;
}

std::string_view StripFileScheme(std::string_view path) {
  if (path.starts_with("file:///")) return path.substr(7);
  if (path.starts_with("file:/")) return path.substr(5);
  return path;
}

std::string Absolute(std::string_view path) {
  std::string result(path);
  if (RemoteScheme(path).empty()) {
    const std::string_view local = path.empty() ? "." : StripFileScheme(path);
    result = std::filesystem::absolute(local).lexically_normal().string();
  } else if (const size_t key = path.find('/', path.find("://") + 3); key != std::string::npos) {
    const std::filesystem::path rest = std::filesystem::path("/.") += path.substr(key);
    result.replace(key, std::string::npos, rest.lexically_normal().string());
  }
  while (result.size() > 1 && result.ends_with('/')) result.pop_back();
  return result;
}

std::string ToUri(std::string_view path) {
  return (RemoteScheme(path).empty() ? "file://" : "") + Absolute(path);
}

}  // namespace lakepact::io
