#include "api/auth/authenticator.h"

#include "auth/token.h"

namespace laneway {
namespace {

constexpr std::size_t cacheBytes = std::size_t(16) << 20;

/// A token that names no key may be any key's. Keys that were configured have no names.
bool mayHaveSigned(const Key &key, const Token &token, bool isNamed)
{
    return key.family() == token.algorithm->family
           && (!isNamed || token.keyId.empty() || key.id() == token.keyId);
}

bool hasKeyFor(const std::vector<Key> &keys, const Token &token, bool areNamed)
{
    return std::ranges::any_of(keys,
                               [&](const Key &key) { return mayHaveSigned(key, token, areNamed); });
}

bool isSignedBy(const std::vector<Key> &keys, const Token &token, bool areNamed)
{
    return std::ranges::any_of(keys, [&](const Key &key) {
        return mayHaveSigned(key, token, areNamed)
               && key.verifies(*token.algorithm, token.signedText, token.signature);
    });
}

} // namespace

Authenticator::Authenticator(const AuthOptions &options)
    : m_options(options), m_verified(cacheBytes)
{
}

Result<> Authenticator::start()
{
    if (!m_options.publicKeyPem.empty()) {
        Result<std::vector<Key>> keys = Key::fromPublicPem(m_options.publicKeyPem);
        if (!keys)
            return Error::invalid("the public key must be " + keys.error().message);
        m_ownKeys = std::move(*keys);
    } else if (!m_options.jwksUrl.empty()) {
        m_keySet.emplace(m_options).start();
    }
    if (!m_options.secret.empty())
        m_ownKeys.push_back(Key::fromSecret(m_options.secret));
    return Done{};
}

QCoro::Task<Result<IdentityPtr>> Authenticator::identify(std::string token)
{
    Result<IdentityPtr> identity = recall(token);
    if (!*identity)
        identity = co_await verify(token);
    if (!identity)
        co_return identity;
    const auto now = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
    if (const Result<> holds = checkTimes(**identity, now, m_options.clockSkew); !holds)
        co_return holds.error();
    co_return identity;
}

IdentityPtr Authenticator::recall(const std::string &token)
{
    const std::lock_guard lock(m_mutex);
    const Verified *verified = m_verified.find(token);
    if (verified == nullptr || (verified->keySet && verified->keySet != m_keySet->keys()))
        return nullptr;
    return verified->identity;
}

QCoro::Task<Result<IdentityPtr>> Authenticator::verify(const std::string &text)
{
    const Result<Token> token = Token::parse(text, m_options.algorithm);
    if (!token)
        co_return token.error();

    Keys keySet;
    const bool usesKeySet = m_keySet && token->algorithm->family != Algorithm::Family::Hmac;
    if (usesKeySet) {
        keySet = m_keySet->keys();
        if (!hasKeyFor(*keySet, *token, true))
            keySet = co_await m_keySet->refetch();
    }
    const std::vector<Key> &keys = usesKeySet ? *keySet : m_ownKeys;
    if (!hasKeyFor(keys, *token, usesKeySet))
        co_return Error::invalid(usesKeySet ? "Unknown key ID" : "Unsupported token algorithm");
    if (!isSignedBy(keys, *token, usesKeySet))
        co_return Error::invalid("Invalid token signature");

    Result<Identity> claimed = token->identity(m_options);
    if (!claimed)
        co_return claimed.error();
    IdentityPtr identity = std::make_shared<const Identity>(std::move(*claimed));
    const std::lock_guard lock(m_mutex);
    // The cache holds the text twice, and the identity is smaller than it.
    m_verified.put(text, {identity, keySet}, sizeof(Identity) + 3 * text.size());
    co_return identity;
}

} // namespace laneway
