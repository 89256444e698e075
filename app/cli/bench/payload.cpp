#include "cli/bench/payload.h"

#include <array>
#include <random>
#include <vector>

namespace laneway::bench {
namespace {

constexpr std::string_view opening = R"({"stamp":")";
constexpr std::string_view stampKey = R"("stamp":)";

// A stamp is three hexadecimal numbers of fixed width.
constexpr std::size_t partitionDigits = 6;
constexpr std::size_t sequenceDigits = 10;
constexpr std::size_t timeDigits = 16;
constexpr std::size_t stampDigits = partitionDigits + sequenceDigits + timeDigits;

/// Enough that an order does not come round again within a compressor's reach.
constexpr std::size_t orderCount = 4096;

void writeHex(char *digits, std::size_t count, std::uint64_t number)
{
#pragma GCC unroll 16
    for (; count > 0; number >>= 4)
        digits[--count] = "0123456789abcdef"[number & 15];
}

/// Without std::from_chars, which would be the load generator's largest cost after JSON.
bool readHex(std::string_view digits, auto &number)
{
    static constexpr auto values = [] {
        std::array<std::uint8_t, 256> table{};
        table.fill(16);
        for (std::uint8_t value = 0; value < 16; ++value)
            table[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
        return table;
    }();
    unsigned seen = 0;
    number = 0;
    for (const unsigned char digit : digits) {
        seen |= values[digit];
        number = number << 4 | values[digit];
    }
    return seen < 16;
}

/// The part of a payload that follows the stamp's digits.
std::string makeOrder(std::mt19937_64 &random)
{
    constexpr std::string_view base64 =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
    constexpr std::string_view closing = R"("})";
    constexpr std::array statuses{"placed", "paid", "packed", "shipped"};

    std::string order = R"(","customer":"c-)" + std::to_string(100'000 + random() % 900'000);
    order.append(R"(","status":")").append(statuses[random() % statuses.size()]);
    order += R"(","currency":"EUR","total":)" + std::to_string(100 + random() % 50'000);
    order += R"(,"items":[{"sku":"SKU-)" + std::to_string(1000 + random() % 9000);
    order += R"(","quantity":)" + std::to_string(1 + random() % 9);
    order += R"(}],"paymentToken":")";
    while (opening.size() + stampDigits + order.size() + closing.size() < payloadBytes)
        order += base64[random() % base64.size()];
    return order.append(closing);
}

const std::string &orderFor(const Stamp &stamp)
{
    static const std::vector<std::string> orders = [] {
        std::mt19937_64 random(1);
        std::vector<std::string> made(orderCount);
        for (std::string &order : made)
            order = makeOrder(random);
        return made;
    }();
    return orders[(stamp.partition * std::size_t(1021) + stamp.sequence) % orderCount];
}

std::array<char, stampDigits> digitsOf(const Stamp &stamp)
{
    std::array<char, stampDigits> digits{};
    writeHex(&digits[0], partitionDigits, stamp.partition);
    writeHex(&digits[partitionDigits], sequenceDigits, stamp.sequence);
    writeHex(&digits[partitionDigits + sequenceDigits], timeDigits, std::uint64_t(stamp.sentAtNs));
    return digits;
}

Stamp parseDigits(std::string_view digits)
{
    Stamp stamp;
    const bool isValid =
        digits.size() == stampDigits && readHex(digits.substr(0, partitionDigits), stamp.partition)
        && readHex(digits.substr(partitionDigits, sequenceDigits), stamp.sequence)
        && readHex(digits.substr(partitionDigits + sequenceDigits), stamp.sentAtNs);
    return isValid ? stamp : Stamp();
}

} // namespace

void appendPayload(std::string &text, const Stamp &stamp)
{
    text.append(opening).append(digitsOf(stamp).data(), stampDigits).append(orderFor(stamp));
}

void appendTransactionId(std::string &text, const Stamp &stamp)
{
    text.append("order-").append(digitsOf(stamp).data(), partitionDigits + sequenceDigits);
}

Stamp readStamp(std::string_view payload)
{
    const std::size_t key = payload.find(stampKey);
    if (key == std::string_view::npos)
        return {};
    const std::size_t quote = payload.find('"', key + stampKey.size());
    if (quote == std::string_view::npos)
        return {};
    return parseDigits(payload.substr(quote + 1, stampDigits));
}

Stamp readStampIfIntact(std::string_view payload)
{
    if (payload.size() != payloadBytes || !payload.starts_with(opening))
        return {};
    const Stamp stamp = parseDigits(payload.substr(opening.size(), stampDigits));
    return payload.ends_with(orderFor(stamp)) ? stamp : Stamp();
}

} // namespace laneway::bench
