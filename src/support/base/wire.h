#pragma once

// Values as bytes for another process of the same build. They are never stored.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact {

namespace distributed {
/// Passing this type makes argument-dependent lookup search this namespace too.
struct WireTag {};
}  // namespace distributed

/// Lets a struct cross. It names all the members, so a new one cannot be forgotten. Write it in the
/// struct's own namespace, or in `distributed` if only a cluster sends the struct.
#define LAKEPACT_WIRE(Type, ...)                                 \
  template <typename Wired>                                      \
    requires std::is_same_v<std::remove_const_t<Wired>, Type>    \
  auto MembersOf(lakepact::distributed::WireTag, Wired& wired) { \
    auto& [__VA_ARGS__] = wired;                                 \
    return std::tie(__VA_ARGS__);                                \
  }                                                              \
  static_assert(true)

namespace wire {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <typename... Arguments, template <typename...> typename Template>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// These mean nothing in another process, where they are empty.
template <typename T>
concept StaysBehind = std::is_pointer_v<T> || kIs<T, std::shared_ptr> || kIs<T, std::function>;
template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Tuple = requires { std::tuple_size<T>::value; };

template <typename T>
void Put(const T& value, std::string& out) {
  if constexpr (Scalar<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    Put(value.size(), out);
    out += value;
  } else if constexpr (kIs<T, std::optional>) {
    Put(value.has_value(), out);
    if (value) Put(*value, out);
  } else if constexpr (Tuple<T>) {
    std::apply([&](const auto&... members) { (Put(members, out), ...); }, value);
  } else if constexpr (std::ranges::range<T>) {
    Put(value.size(), out);
    for (const auto& item : value) Put(item, out);
  } else if constexpr (!StaysBehind<T>) {
    Put(MembersOf(distributed::WireTag(), value), out);
  }
}

inline std::string_view Take(size_t size, std::string_view& in) {
  if (size > in.size()) throw Error(codes::kInternal, "a message from the cluster is cut short");
  return std::exchange(in, in.substr(size)).substr(0, size);
}

template <typename T>
void Get(T& value, std::string_view& in) {
  const auto get = [&]<typename Item>(Item item) {
    Get(item, in);
    return item;
  };
  if constexpr (Scalar<T>) {
    Take(sizeof value, in).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = Take(get(size_t{}), in);
  } else if constexpr (kIs<T, std::optional>) {
    value.reset();
    if (get(false)) Get(value.emplace(), in);
  } else if constexpr (Tuple<T>) {
    std::apply([&](auto&... members) { (Get(members, in), ...); }, value);
  } else if constexpr (std::ranges::range<T>) {
    value.clear();
    for (size_t left = get(size_t{}); left > 0; --left) {
      if constexpr (requires { typename T::mapped_type; }) {
        value.insert(get(std::pair<typename T::key_type, typename T::mapped_type>()));
      } else {
        value.insert(value.end(), get(typename T::value_type()));
      }
    }
  } else if constexpr (!StaysBehind<T>) {
    auto members = MembersOf(distributed::WireTag(), value);
    Get(members, in);
  }
}

}  // namespace wire

template <typename T>
std::string Encode(const T& value) {
  std::string bytes;
  wire::Put(value, bytes);
  return bytes;
}

/// Throws Error with kInternal if `bytes` are not those of a `T`.
template <typename T>
T Decode(std::string_view bytes) {
  T value{};
  wire::Get(value, bytes);
  if (!bytes.empty()) throw Error(codes::kInternal, "a message from the cluster is too long");
  return value;
}

/// The code with this name, which has come from another process. Thread-safe.
Code CodeNamed(std::string_view name);

}  // namespace lakepact
