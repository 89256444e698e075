#pragma once

#include <chrono>
#include <cstddef>

/// The limits on what a client may send. docs/http-api.md lists them.
namespace laneway::limits {

inline constexpr std::size_t nameBytes = 512;
inline constexpr std::size_t transactionIdBytes = 65535;
/// A longer error text is cut, since refusing the ack would only repeat the failure.
inline constexpr std::size_t errorBytes = 65536;
inline constexpr std::size_t itemsPerRequest = 100'000;
inline constexpr std::size_t headers = 64;
/// As JSON, for a message's headers and for a filter on them.
inline constexpr std::size_t headerBytes = 8192;
/// For a delayed message, and for the wait that an ack asks for.
inline constexpr std::chrono::days longestDelay{90};
inline constexpr int jsonNesting = 512;
/// Values in a request body, not counting those inside payloads.
inline constexpr std::size_t jsonValues = 40 * itemsPerRequest;

} // namespace laneway::limits
