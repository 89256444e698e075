#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace laneway {

/// The first byte from `at` on that a JSON string cannot simply hold, or `end`: a quote, a
/// backslash, a control byte or one beyond ASCII. Every string of every message passes through it.
[[nodiscard]] inline const char *skipPlainText(const char *at, const char *end)
{
#ifdef __SSE2__
    // NOLINTBEGIN(portability-simd-intrinsics): the loops below serve other processors.
    for (; end - at >= 16; at += 16) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(at));
        // The comparison is signed, so it finds bytes beyond ASCII too.
        const __m128i stops =
            _mm_or_si128(_mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')),
                         _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                      _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
        if (const auto mask = unsigned(_mm_movemask_epi8(stops)))
            return at + std::countr_zero(mask);
    }
    // NOLINTEND(portability-simd-intrinsics)
#endif
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (; std::endian::native == std::endian::little && end - at >= 8; at += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, at, sizeof word);
        // Each term sets the top bit of the first byte of its kind, and of none before it.
        const std::uint64_t stops = word | (word - ones * ' ') | ((word ^ ones * '"') - ones)
                                    | ((word ^ ones * '\\') - ones);
        if (const std::uint64_t mask = stops & ones * 0x80)
            return at + std::countr_zero(mask) / 8;
    }
    while (at != end && static_cast<signed char>(*at) >= ' ' && *at != '"' && *at != '\\')
        ++at;
    return at;
}

[[nodiscard]] inline bool isPlainText(std::string_view text)
{
    return skipPlainText(text.data(), text.data() + text.size()) == text.data() + text.size();
}

} // namespace laneway
