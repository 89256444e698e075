#include "auth/samesecret.h"

#include <openssl/crypto.h>

namespace laneway {

bool isSameSecret(std::string_view given, std::string_view secret)
{
    const bool isAsLong = given.size() == secret.size();
    const std::string_view compared = isAsLong ? secret : given;
    return !secret.empty() && CRYPTO_memcmp(given.data(), compared.data(), given.size()) == 0
           && isAsLong;
}

} // namespace laneway
